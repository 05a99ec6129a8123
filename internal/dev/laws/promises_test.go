package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// The laws compare one run with another. These promises of the manual hold for each run by itself.
func TestWhatGetsADELETE(t *testing.T) {
	check(t, deciding, func(t *trial) {
		w := t.build()
		r := t.given(w)
		var live set
		for i, object := range w.objects {
			if !hasEnded(object) && !hasNeverStarted(w, i, t.example) {
				live |= 1 << i
			}
		}
		t.forbid(r.deleted&live, "it has started and not finished, or is queued, and gets a DELETE")
		var alive set
		for i, object := range w.objects {
			if !object.IsFinished() && !object.Deleting && object.Unstarted == nil {
				alive |= 1 << i
			}
		}
		t.forbid(r.goes&alive, "it is running, and goes with an owner")
		if !t.options.counts() && t.options.superseded == never {
			return
		}

		off := t.options
		off.threshold, off.headroom, off.superseded = 0, 0, never
		byClock := w.with(off).run()
		early := r.goes &^ byClock.goes
		t.forbid(byClock.goes&^r.goes, "it stays because of a setting that deletes early")
		t.forbid(early&r.deleted&t.annotated(w), "a TTL annotation covers it, and it goes early")
		young := t.having(func(f *fact) bool { return f.about == "age" })
		t.forbid(r.counted&r.deleted&young, "the threshold or the quota takes it within five minutes of its end")
	})
}

func hasEnded(object *facts.Record) bool {
	settling := object.CountsLivePods && object.FinishedAt.After(ended)
	return object.IsFinished() && !object.FinishedAt.IsZero() && !settling
}

// hasNeverStarted is true of a pod that waits in no queue, and of a Job that has such pods and no others.
func hasNeverStarted(w world, i int, e example) bool {
	waits := func(object *facts.Record) bool {
		if object.Unstarted == nil {
			return false
		}
		isBasic := object.Unstarted.Queue == facts.InPodGroup && w.objects[i].BasicPodGroup
		return isBasic || object.Unstarted.Queue == facts.NotQueued
	}
	if w.objects[i].Kind == facts.Pod {
		return waits(w.objects[i])
	}
	pods := e.childrenOf(1<<i) & e.where(func(m member) bool { return m.kind == facts.Pod })
	for pod, object := range w.objects {
		if pods.has(pod) && !waits(object) {
			return false
		}
	}
	return pods != 0 && waits(w.objects[i])
}

// annotated returns the members to which a TTL annotation applies: their own, their Job's or their namespace's.
func (e example) annotated(w world) (members set) {
	for _, f := range e.facts {
		covered := set(1) << f.member
		if f.onNamespace {
			covered = e.where(func(m member) bool { return m.namespace == e.members[f.member].namespace })
		} else if e.members[f.member].kind == facts.Job {
			covered |= e.childrenOf(covered) & e.podsOfJobs()
		}
		for i, object := range w.objects {
			if covered.has(i) && (f.about == "ttl" || (f.about == "failed-ttl" && object.Failure)) {
				members |= 1 << i
			}
		}
	}
	return members
}

// A run reads unfinished pods only in the namespaces where something may go, and before it reads any owner.
func TestWhatGoesWasSeenToBeAbleTo(t *testing.T) {
	check(t, deciding, func(t *trial) {
		w := t.build()
		deleted := t.given(w).deleted
		if deleted == 0 {
			return
		}
		w.objects = slices.DeleteFunc(w.objects, func(r *facts.Record) bool {
			return r.Kind == facts.Pod && !r.IsFinished() && (r.Unstarted == nil || !w.settings.HasPendingTTL())
		})
		w.ownerEnd = func(string) facts.OwnerStatus { return facts.OwnerStatus{State: facts.OwnerFinished} }
		mayGo := map[string]bool{}
		for _, v := range policy.Decide(w.snapshot(), w.settings, nil).Decisions {
			mayGo[v.Namespace] = mayGo[v.Namespace] || v.MayBeDeleted()
		}
		t.forbid(deleted&t.where(func(m member) bool { return !mayGo[m.namespace] }), "it goes where a run would not look")
	})
}
