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

// checkRun compares a completed real run with the manual, and returns the objects that were deleted.
func (tr trial) checkRun(t *testing.T, run *command) set {
	t.Helper()
	deleted, removed := run.deleted(), run.removed()
	tr.checkKept(t, run, deleted, removed)
	tr.forbid(t, tr.withCollected(tr.due()).without(removed), "a run keeps objects that must be deleted")
	tr.checkNumbers(t, run, removed)

	// An object that someone else had already deleted does not count as deleted by this run.
	remembered := run.remembered(tr.release)
	tr.forbid(t, remembered.without(removed), "the history lists objects that still exist")
	tr.forbid(t, tr.where(func(o *object) bool {
		return removed[o.id()] && !remembered[o.id()] && o.GetDeletionTimestamp() == nil && o.finished()
	}), "the history omits objects that were deleted")
	// withOwner counts the dependents that were deleted with their owner (operating.md).
	if summary := run.summary(); summary.Deleted != len(deleted) || summary.Deleted+summary.WithOwner != len(remembered) {
		t.Errorf("the history has %d, and the summary is %+v", len(remembered), summary)
	}
	return removed
}

// checkKept checks that the run deleted nothing that must be kept. That applies even if it could not do all its work.
func (tr trial) checkKept(t *testing.T, run *command, deleted, removed set) {
	t.Helper()
	early := set{}
	for reason, mayDelete := range map[string]func(*object) bool{
		"superseded": tr.superseded, "quota": tr.quotaMayDelete, "threshold": tr.thresholdMayDelete,
	} {
		deletedEarly := run.logged("deleted", reason)
		maps.Copy(early, deletedEarly)
		tr.forbid(t, tr.where(func(o *object) bool { return deletedEarly[o.id()] && !mayDelete(o) }),
			reason+" deletes objects that must be kept")
	}
	tr.forbid(t, deleted.without(tr.due()).without(early), "a run deletes objects that must be kept")
	tr.forbid(t, tr.where(func(o *object) bool { return removed[o.id()] && tr.protected(o) }),
		"protected objects are deleted")
	tr.forbid(t, deleted.without(run.logged("deleted")), "a run deletes objects without logging them")
	tr.forbid(t, run.logged("deleted").without(removed), "a run logs the deletion of objects that still exist")
}

// checkNumbers checks that the settings that delete early delete just enough objects, or as many as they can.
func (tr trial) checkNumbers(t *testing.T, run *command, removed set) {
	t.Helper()
	left := func(match func(*object) bool) set {
		return tr.where(func(o *object) bool { return !removed[o.id()] && match(o) })
	}
	plain := func(o *object) bool { return len(o.dependents) == 0 && len(o.owners) == 0 }
	tr.forbid(t, left(tr.superseded), "a run keeps superseded Jobs")

	byQuota := run.logged("deleted", "quota")
	for namespace, allowed := range tr.jobsAllowed() {
		jobs := left(func(o *object) bool { return o.job != nil && o.GetNamespace() == namespace })
		deletedEarly := tr.where(func(o *object) bool { return byQuota[o.id()] && o.GetNamespace() == namespace })
		if len(jobs) < allowed && len(deletedEarly.without(tr.where(plain))) == 0 {
			tr.forbid(t, deletedEarly,
				fmt.Sprintf("the quota allows %d Jobs, and deletes these to leave %d", allowed, len(jobs)))
		}
		if len(jobs) > allowed {
			tr.forbid(t, left(func(o *object) bool {
				return jobs[o.id()] && plain(o) && tr.quotaMayDelete(o)
			}), "the quota leaves too many")
		}
	}

	// timing.md, "Deleting before the TTL": it leaves that many finished pods, over all namespaces.
	threshold, deletedEarly := tr.number("pods.threshold"), run.logged("deleted", "threshold")
	pods := left(func(o *object) bool { return o.pod != nil && o.finished() && !tr.outOfScope(o) })
	if len(pods) < threshold-2 || threshold == 0 {
		tr.forbid(t, deletedEarly, fmt.Sprintf("the threshold is %d, and deletes these to leave %d", threshold, len(pods)))
	}
	if len(pods) > threshold && threshold > 0 {
		noise := func(o *object) bool { return o.outcome() != failed && plain(o) && tr.thresholdMayDelete(o) }
		tr.forbid(t, left(noise), "the threshold leaves too many")
	}
	// A failed pod is deleted early only if that many newer ones remain.
	tr.forbid(t, tr.where(func(o *object) bool {
		if !deletedEarly[o.id()] || o.outcome() != failed {
			return false
		}
		newer := slices.DeleteFunc(slices.Collect(maps.Keys(pods)), func(other id) bool {
			return tr.byID[other].outcome() != failed || tr.byID[other].finishTime().Before(o.finishTime())
		})
		return len(newer) < threshold
	}), "the threshold deletes a failed pod although too few newer ones remain")
}

func TestARunAndEveryViewOfIt(t *testing.T) {
	forSeeds(t, 12, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		run := tr.run(t).succeeds()
		removed := tr.checkRun(t, run)
		if len(removed) == 0 {
			t.Error("nothing was deleted, so nothing was tested")
		}

		dry := tr.command(t, nil, tr.flags()...).succeeds()
		dry.wroteNothing()
		tr.same(t, "a dry run", dry.logged("would delete"), run.logged("deleted"))

		rows := tr.explain(t, "-A")
		tr.same(t, "explain", rows.toDelete(), removed)
		tr.checkOverview(t, rows)
		tr.checkExplainOfOne(t, rows)
		tr.checkDiff(t, removed)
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
		tr.checkKept(t, run, run.deleted(), run.removed())
		if got, summary := len(run.deleted()), run.summary(); got != limit || summary.Deleted != limit ||
			summary.Remaining == 0 {
			t.Errorf("%d were deleted with a limit of %d, and the summary is %+v", got, limit, summary)
		}
	})
}

// architecture.md: TTLs and pins work as usual in a namespace that is split into batches.
func TestSmallBatches(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		run := tr.run(t, "--max-objects=40", "--page-size=70").succeeds()
		removed := run.removed()
		tr.checkKept(t, run, run.deleted(), removed)
		tr.forbid(t, tr.withCollected(tr.due()).without(removed), "a run in batches keeps objects that must be deleted")
		if !tr.deletesEarly() {
			tr.same(t, "explain in batches", tr.explain(t, "-A", "--max-objects=40").toDelete(), removed)
		}
	})
}

// operating.md, "Large backlogs": if it can't write a file, a run evaluates the objects that it has in memory, and
// counts the rest as `unjudged`.
func TestNoRoomOnDisk(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		run := tr.run(t, "--max-objects=600", "--spool-size-limit=0").succeeds()
		tr.checkKept(t, run, run.deleted(), run.removed())
		if summary := run.summary(); summary.Unjudged == 0 || summary.Deleted == 0 {
			t.Errorf("want some deleted and some unjudged: %+v", summary)
		}
	})
}
