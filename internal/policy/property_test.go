package policy

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still choose other values.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	anyAge = rapid.SampledFrom([]time.Duration{0, 10 * minute, hour, day, year})
	anyTTL = rapid.SampledFrom([]TTL{0, TTL(15 * minute), TTL(hour), TTL(day), Never})
)

func drawCluster(t *rapid.T) (Snapshot, Settings) {
	marks := []Marks{{}, {}, {}, {}, {Keep: true}, {Mistake: "?"}, {TTL: stated(hour)}, {FailedTTL: stated(day)}}
	snapshot := Snapshot{Namespaces: map[string]Namespace{}}
	for _, name := range []string{"a", "b"} {
		snapshot.Namespaces[name] = Namespace{Name: name, Selected: true, Marks: rapid.SampledFrom(marks).Draw(t, "marks")}
	}
	traits := rapid.SliceOfN(rapid.SampledFrom([]edit{
		keep, unreadable, finalizing, deployed, managed, forever, workflow, history, history, unselected, ttl(0), failedTTL(day), in("b"),
		orphaning, under("pod0"), under("pod1"), under("pod2"), under("pod3"), ttl(0), selectedBy(0), workflow,
	}), 0, 2)
	add := func(kind Kind, name string, outcomes []Outcome, edits ...edit) {
		snapshot.Records = append(snapshot.Records, record(kind, name, rapid.SampledFrom(outcomes).Draw(t, "outcome"),
			anyAge.Draw(t, "age"), slices.Concat([]edit{in("a"), rapid.SampledFrom([]edit{idle(0), idle(year), idle(year), in("a")}).Draw(t, "idle")}, edits, traits.Draw(t, "traits"))))
	}
	for i := range rapid.IntRange(0, 6).Draw(t, "jobs") {
		spec := rapid.SliceOfN(rapid.Just(specTTL(hour)), 0, 1).Draw(t, "spec")
		add(Job, fmt.Sprint("job", i), []Outcome{Succeeded, Failed, NotFinished, NotFinished}, spec...)
	}
	for i := range rapid.IntRange(1, 12).Draw(t, "pods") {
		var owner []edit
		if n := rapid.IntRange(-3, 5).Draw(t, "owner"); n >= 0 {
			owner = append(owner, of(fmt.Sprint("job", n)))
		}
		add(Pod, fmt.Sprint("pod", i), []Outcome{Succeeded, Failed, Disrupted, NotFinished, NotFinished}, owner...)
	}
	var settings Settings
	for _, ttl := range ttls(&settings) {
		*ttl = anyTTL.Draw(t, "ttl")
	}
	snapshot.JobQuotas = map[string]int{"a": rapid.IntRange(0, 6).Draw(t, "quota")}
	settings.Jobs.SupersededTTL = anyTTL.Draw(t, "superseded")
	settings.QuotaHeadroom = rapid.SampledFrom([]Percent{0, 50, 100}).Draw(t, "headroom")
	settings.Pods.Threshold = Count(rapid.IntRange(0, 3).Draw(t, "threshold"))
	settings.MaxTTL = rapid.SampledFrom([]TTL{Never, Never, TTL(hour)}).Draw(t, "max")
	if rapid.Bool().Draw(t, "pending") {
		pendingAnHour(&settings)
	}
	settings.Overrides = rapid.SliceOfN(rapid.SampledFrom([]Override{
		hasty, {Namespaces: Globs{"b"}, Changes: []Change{{PodsPendingTTL, "never"}, {JobsPendingTTL, "5m"}, {MaxTTL, "0"}, {FinishedOwners, ""}}},
	}), 0, 2).Draw(t, "overrides")
	awaitWorkflows(&settings)
	snapshot.OwnerEnds = map[OwnerRef]OwnerEnd{}
	for _, owner := range OwnersToRead(snapshot.Records, snapshot.Namespaces, settings) {
		snapshot.OwnerEnds[owner] = rapid.SampledFrom([]OwnerEnd{ended(0), ended(year), {State: NotEnded}, {State: Missing}}).Draw(t, "end")
	}
	return snapshot, settings
}

func ttls(s *Settings) []*TTL {
	return []*TTL{&s.Pods.DisruptedTTL, &s.Pods.SucceededTTL, &s.Pods.FailedTTL, &s.Jobs.SucceededTTL, &s.Jobs.FailedTTL}
}

func TestNothingUnfinishedOrPinnedIsEverDue(t *testing.T) {
	due := 0
	rapid.Check(t, func(t *rapid.T) {
		snapshot, settings := drawCluster(t)
		plan := Decide(snapshot, settings, now)
		due += len(plan.Due)
		for _, v := range plan.Verdicts {
			pinned := v.marks().Keep || snapshot.Namespaces[v.Namespace].Marks.Keep || (v.Job != nil && v.Job.marks().Keep)
			protected := pinned || v.FailsLabelSelector || v.marks().Mistake != ""
			if v.IsDue() && (protected || v.Outcome == NotFinished || v.With != nil) {
				t.Fatalf("%s is due", v.Name)
			}
			if v.With != nil && protected && v.Outcome != NotFinished && v.marks().Finalizers == "" {
				t.Fatalf("%s goes with its owner", v.Name)
			}
		}
	})
	if due == 0 {
		t.Error("nothing was ever due, so nothing was shown")
	}
}

// collect does what the run and then the garbage collector would, and returns what is gone.
func collect(plan *Plan, settings Settings) map[UID]*Record {
	gone := map[UID]*Record{}
	for _, v := range plan.Due {
		gone[v.UID] = v.Record
	}
	for before := -1; before < len(gone); {
		before = len(gone)
		for _, v := range plan.Verdicts {
			taken, left := false, false
			for _, o := range v.Owners {
				owner := gone[o.UID]
				switch {
				// A run doesn't see what an unfinished pod owns. The manual names that limit.
				case owner != nil && owner.Namespace == v.Namespace && (owner.Outcome != NotFinished || (owner.Kind == Pod && owner.Idle != nil && settings.JudgesPending())):
					taken, left = true, left || owner.Propagation == Orphan
				case o.Kind != JobOwner || slices.ContainsFunc(plan.Verdicts, func(j Verdict) bool { return j.UID == o.UID && j.Namespace == v.Namespace }):
					left = true
				}
			}
			if taken && !left {
				gone[v.UID] = v.Record
			}
		}
	}
	return gone
}

func TestNothingReportedAsKeptGoesWithAnOwner(t *testing.T) {
	seen := map[Reason]int{}
	rapid.Check(t, func(t *rapid.T) {
		snapshot, settings := drawCluster(t)
		plan := Decide(snapshot, settings, now)
		gone := collect(plan, settings)
		for _, v := range plan.Verdicts {
			if seen[v.Reason]++; v.IsKept() != (gone[v.UID] == nil) {
				t.Fatalf("%s is %s, and kept is %v", v.Name, v.Reason, v.IsKept())
			}
		}
	})
	if seen[WithOwner] == 0 || seen[HeldByPod] == 0 {
		t.Errorf("too little was shown: %v", seen)
	}
}

func TestWhatHasStartedOrHasAWorkflowThatRunsIsNeverDueByASetting(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		snapshot, settings := drawCluster(t)
		for _, v := range Decide(snapshot, settings, now).Due {
			for _, r := range snapshot.Records {
				itsPod := r.Kind == Pod && r.Namespace == v.Namespace && slices.ContainsFunc(r.Owners, func(o Owner) bool { return o.UID == v.UID && v.Kind == Job })
				if !v.Ended() && (r.UID == v.UID || itsPod) && (r.Idle == nil || (r.Kind == Pod && now.Sub(r.Idle.Since) < 5*minute) || r.marks().Keep) && v.Propagation != Orphan {
					t.Fatalf("%s is due, in spite of %s", v.Name, r.Name)
				}
			}
			for _, o := range v.Owners {
				if o.Name == "flow" && v.Source != FromObject {
					if seen["child"]++; snapshot.OwnerEnds[OwnerRef{v.Namespace, o}].State != OwnerEnded {
						t.Fatalf("%s is due, and its workflow has not ended", v.Name)
					}
				}
			}
			seen[v.Reason.String()+" "+v.Kind.String()]++
		}
	})
	if seen["child"] == 0 || seen["never-started Pod"] == 0 || seen["never-started Job"] == 0 {
		t.Errorf("too little was shown: %v", seen)
	}
}

func TestAnOverrideForEverythingIsTheTopLevel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		snapshot, top := drawCluster(t)
		top.Overrides = nil
		changes := []Change{{PodsFailedTTL, anyTTL.Draw(t, "failed").String()}, {JobsSupersededTTL, "1h"}, {MaxTTL, "1d"}, {JobsPendingTTL, "5m"}, {Owners, "Pod"}}
		entry := top
		entry.Overrides = []Override{{Namespaces: Globs{"*"}, Changes: changes}}
		if diff := cmp.Diff(names(Decide(snapshot, *top.with(changes), now).Due), names(Decide(snapshot, entry, now).Due)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestALongerTTLNeverDeletesSooner(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		snapshot, short := drawCluster(t)
		short.QuotaHeadroom, short.Pods.Threshold = 0, 0 // these take one object where another stays longer
		long := short
		for _, ttl := range ttls(&long) {
			*ttl = max(*ttl, anyTTL.Draw(t, "longer"))
		}
		before, after := Decide(snapshot, short, now), Decide(snapshot, long, now)
		for i, v := range after.Verdicts {
			// A Job's pod is exempt: once its Job is never deleted, it stops waiting for it.
			if (v.Kind == Job || len(v.Owners) == 0) && v.IsDue() && before.Verdicts[i].IsKept() {
				t.Fatalf("%s is due only with the longer TTL", v.Name)
			}
		}
	})
}

func TestEarlyDeletionOnlyAddsAndLeavesStatedTTLs(t *testing.T) {
	taken := map[Reason]int{}
	rapid.Check(t, func(t *rapid.T) {
		snapshot, on := drawCluster(t)
		off := on
		off.Jobs.SupersededTTL, off.QuotaHeadroom, off.Pods.Threshold = Never, 0, 0
		before, after := Decide(snapshot, off, now), Decide(snapshot, on, now)
		for i, v := range after.Verdicts {
			was := before.Verdicts[i]
			if v.IsKept() && !was.IsKept() {
				t.Fatalf("%s was due, and is kept", v.Name)
			}
			if v.IsDue() && !was.IsDue() {
				taken[v.Reason]++
				if was.Source == FromObject || was.Source == FromNamespace || was.Reason == NeverDue ||
					(v.Reason != Superseded && now.Sub(v.Finished) < minAge) {
					t.Fatalf("%s was %+v, and is %s", v.Name, was.Ruling, v.Reason)
				}
			}
		}
	})
	if taken[Quota] == 0 || taken[Threshold] == 0 {
		t.Errorf("only %v were taken, so too little was shown", taken)
	}
}

func TestTheOrderOfTheInputChangesNothing(t *testing.T) {
	rulings := func(plan *Plan) map[string]Ruling {
		byName := map[string]Ruling{}
		for _, v := range plan.Verdicts {
			byName[v.Name] = v.Ruling
		}
		return byName
	}
	rapid.Check(t, func(t *rapid.T) {
		snapshot, settings := drawCluster(t)
		first := Decide(snapshot, settings, now)
		snapshot.Records = rapid.Permutation(snapshot.Records).Draw(t, "order")
		second := Decide(snapshot, settings, now)
		if diff := cmp.Diff(rulings(first), rulings(second)) + cmp.Diff(names(first.Due), names(second.Due)); diff != "" {
			t.Fatal(diff)
		}
	})
}
