package reference

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	f "pod-cleanup/internal/dev/fixture"
)

const families = 1200

// A trial is a cluster, settings, and a release that has those.
type trial struct {
	reading
	dice    dice
	release release
	install func(settings, *testing.T) release
}

// drawTrial has the defaults for seed 0. Every third has the settings that delete early, and every fourth the chart.
func drawTrial(t *testing.T, seed int) trial {
	d := newDice(seed)
	tr := trial{reading: reading{cluster: drawCluster(d, families)}, dice: d, install: settings.byHand}
	if seed > 0 {
		tr.settings = drawSettings(d, seed%3 == 2)
	}
	if seed%4 == 1 {
		tr.install = settings.byChart
	}
	tr.release = tr.install(tr.settings, t)
	return tr
}

func (tr trial) run(t *testing.T, flags ...string) *command {
	return tr.command(t, tr.release.environment(), flags...)
}

// checkRun holds a real run that has ended against the manual, and returns what went.
func (tr trial) checkRun(t *testing.T, run *command) set {
	t.Helper()
	deleted, went := run.deleted(), run.went()
	tr.mustStay(t, run, deleted, went)
	tr.forbid(t, tr.withCollected(tr.due()).without(went), "a run leaves what must go")
	tr.checkNumbers(t, run, went)

	// What someone else had deleted is no deletion of ours.
	remembered := run.remembered(tr.release)
	tr.forbid(t, remembered.without(went), "the history names what stays")
	tr.forbid(t, tr.where(func(o *object) bool {
		return went[o.id()] && !remembered[o.id()] && o.GetDeletionTimestamp() == nil && o.finished()
	}), "the history lacks what went")
	// withOwner counts what went with a deleted object (operating.md).
	if summary := run.summary(); summary.Deleted != len(deleted) || summary.Deleted+summary.WithOwner != len(remembered) {
		t.Errorf("the history has %d, and the summary is %+v", len(remembered), summary)
	}
	return went
}

// mustStay is the half that also holds for a run that could not do all its work.
func (tr trial) mustStay(t *testing.T, run *command, deleted, went set) {
	t.Helper()
	early := set{}
	for reason, mayTake := range map[string]func(*object) bool{
		"superseded": tr.superseded, "quota": tr.quotaMayTake, "threshold": tr.thresholdMayTake,
	} {
		taken := run.logged("deleted", reason)
		maps.Copy(early, taken)
		tr.forbid(t, tr.where(func(o *object) bool { return taken[o.id()] && !mayTake(o) }), reason+" takes what must stay")
	}
	tr.forbid(t, deleted.without(tr.due()).without(early), "a run takes what must stay")
	tr.forbid(t, tr.where(func(o *object) bool { return went[o.id()] && tr.protected(o) }), "what is protected goes")
	tr.forbid(t, deleted.without(run.logged("deleted")), "a run deletes with no record")
	tr.forbid(t, run.logged("deleted").without(went), "a run logs the deletion of what stays")
}

// checkNumbers is for the settings that delete early: they take just enough, and no less than they can.
func (tr trial) checkNumbers(t *testing.T, run *command, went set) {
	t.Helper()
	left := func(match func(*object) bool) set {
		return tr.where(func(o *object) bool { return !went[o.id()] && match(o) })
	}
	plain := func(o *object) bool { return len(o.dependents) == 0 && len(o.owners) == 0 }
	tr.forbid(t, left(tr.superseded), "a run leaves what is superseded")

	byQuota := run.logged("deleted", "quota")
	for namespace, allowed := range tr.jobsAllowed() {
		jobs := left(func(o *object) bool { return o.job != nil && o.GetNamespace() == namespace })
		taken := tr.where(func(o *object) bool { return byQuota[o.id()] && o.GetNamespace() == namespace })
		if len(jobs) < allowed && len(taken.without(tr.where(plain))) == 0 {
			tr.forbid(t, taken, fmt.Sprintf("the quota allows %d Jobs, and takes these to leave %d", allowed, len(jobs)))
		}
		if len(jobs) > allowed {
			tr.forbid(t, left(func(o *object) bool {
				return jobs[o.id()] && plain(o) && tr.quotaMayTake(o)
			}), "the quota leaves too many")
		}
	}

	// timing.md, "Deleting before the TTL": it leaves that many finished pods, over all namespaces.
	threshold, taken := tr.number("pods.threshold"), run.logged("deleted", "threshold")
	pods := left(func(o *object) bool { return o.pod != nil && o.finished() && !tr.outOfScope(o) })
	if len(pods) < threshold-2 || threshold == 0 {
		tr.forbid(t, taken, fmt.Sprintf("the threshold is %d, and takes these to leave %d", threshold, len(pods)))
	}
	if len(pods) > threshold && threshold > 0 {
		noise := func(o *object) bool { return o.outcome() != failed && plain(o) && tr.thresholdMayTake(o) }
		tr.forbid(t, left(noise), "the threshold leaves too many")
	}
	// A failed pod is deleted early only if that many newer ones remain.
	tr.forbid(t, tr.where(func(o *object) bool {
		if !taken[o.id()] || o.outcome() != failed {
			return false
		}
		newer := slices.DeleteFunc(slices.Collect(maps.Keys(pods)), func(other id) bool {
			return tr.byID[other].outcome() != failed || tr.byID[other].finishTime().Before(o.finishTime())
		})
		return len(newer) < threshold
	}), "the threshold takes a failure with too few newer ones")
}

func TestARunAndEveryViewOfIt(t *testing.T) {
	forSeeds(t, 12, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		run := tr.run(t).succeeds()
		went := tr.checkRun(t, run)
		if len(went) == 0 {
			t.Error("nothing went, so nothing was tried")
		}

		dry := tr.command(t, nil, tr.flags()...).succeeds()
		dry.wroteNothing()
		tr.same(t, "a dry run", dry.logged("would delete"), run.logged("deleted"))

		rows := tr.explain(t, "-A")
		tr.same(t, "explain", rows.goes(), went)
		tr.checkOverview(t, rows)
		tr.checkExplainOfOne(t, rows)
		tr.checkDiff(t, went)
	})
}

// timing.md, "When a TTL begins": a TTL that is not the pod's own waits for its owner in finishedOwners.
// Few drawn clusters have this case.
func TestAJobsAnnotationWaitsForThePodsOtherOwner(t *testing.T) {
	t.Parallel()
	job := f.Job("a", "j", f.Complete, now.Add(-10*day), f.Annotated(ttlKey, "2d"))
	job.UID = "j"
	running := f.Pod("a", "keeps-the-job", f.Running, now, f.OwnedBy(job))
	evicted := f.Pod("a", "evicted", f.Evicted, now.Add(-10*day), f.OwnedBy(job))
	running.UID, evicted.UID = "running", "evicted"
	all := objects(f.Namespace("a"), job, running, evicted)

	b := builder{dice: newDice(0), namespace: "a", all: &all}
	evicted.OwnerReferences = append(evicted.OwnerReferences, b.addOwner(awaitedKind))
	workflow := all[len(all)-1].(*unstructured.Unstructured)
	workflow.Object["status"] = map[string]any{"phase": "Succeeded", "finishedAt": now.Add(-day).Format(time.RFC3339)}

	r := reading{newCluster(all), settings{values: values{"finishedOwners": awaitedKind}}}
	run := r.command(t, nil, append(r.flags(), "--dry-run=false")...).succeeds()
	r.same(t, "a run", run.deleted(), r.due())
}

// settings.md: a run deletes no more than maxDeletions.
func TestMaxDeletions(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		limit := 1 + tr.dice.IntN(len(tr.due())/3)
		run := tr.run(t, "--max-deletions", fmt.Sprint(limit)).succeeds()
		tr.mustStay(t, run, run.deleted(), run.went())
		if got, summary := len(run.deleted()), run.summary(); got != limit || summary.Deleted != limit ||
			summary.Remaining == 0 {
			t.Errorf("%d went with a limit of %d, and the summary is %+v", got, limit, summary)
		}
	})
}

// architecture.md: TTLs and pins work as usual in a namespace that is split into shares.
func TestSmallShares(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		run := tr.run(t, "--max-objects=40", "--page-size=70").succeeds()
		went := run.went()
		tr.mustStay(t, run, run.deleted(), went)
		tr.forbid(t, tr.withCollected(tr.due()).without(went), "a run in shares leaves what must go")
		if !tr.deletesEarly() {
			tr.same(t, "explain in shares", tr.explain(t, "-A", "--max-objects=40").goes(), went)
		}
	})
}

// operating.md, "Floods": with no file, a run judges what it holds, and counts the rest as unjudged.
func TestNoRoomOnDisk(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		run := tr.run(t, "--max-objects=600", "--spool-size-limit=0").succeeds()
		tr.mustStay(t, run, run.deleted(), run.went())
		if summary := run.summary(); summary.Unjudged == 0 || summary.Deleted == 0 {
			t.Errorf("want some deleted and some unjudged: %+v", summary)
		}
	})
}
