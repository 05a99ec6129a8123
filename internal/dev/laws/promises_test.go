package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// The laws compare one run with another. These guarantees from the manual apply to each single run.
func TestWhichObjectsGetADELETE(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		w := t.build()
		r := t.given(w)
		var live set
		for i, object := range w.objects {
			if !hasFinished(object) && !hasNeverStarted(w, i, t.example) {
				live |= 1 << i
			}
		}
		t.forbid(r.deleted&live, "it gets a DELETE although it is queued, or has started and not finished")
		var alive set
		for i, object := range w.objects {
			if !object.IsFinished() && !object.Deleting && object.Unstarted == nil {
				alive |= 1 << i
			}
		}
		t.forbid(r.removed&alive, "it is deleted with an owner although it is running")
		if !t.options.counts() && t.options.superseded == never {
			return
		}

		off := t.options
		off.threshold, off.headroom, off.superseded = 0, 0, never
		byTimer := w.with(off).run()
		early := r.removed &^ byTimer.removed
		t.forbid(byTimer.removed&^r.removed, "it is kept because of a setting that deletes early")
		t.forbid(early&r.deleted&t.annotated(w), "it is deleted early although a TTL annotation applies to it")
		young := t.having(func(f *fact) bool { return f.about == "age" })
		t.forbid(r.counted&r.deleted&young, "the threshold or the quota deletes it within five minutes after it finished")
	})
}

func hasFinished(object *facts.Record) bool {
	settling := object.CountsLivePods && object.FinishedAt.After(finishedAt)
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
	pods := e.dependentsOf(1<<i) & e.where(func(m member) bool { return m.kind == facts.Pod })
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
			covered |= e.dependentsOf(covered) & e.podsOfJobs()
		}
		for i, object := range w.objects {
			if covered.has(i) && (f.about == "ttl" || (f.about == "failed-ttl" && object.Failure)) {
				members |= 1 << i
			}
		}
	}
	return members
}

// A run reads unfinished pods only in namespaces where something may be deleted. It does so before it reads any owner.
func TestObjectsAreDeletedOnlyWhereARunReadsUnfinishedPods(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		w := t.build()
		deleted := t.given(w).deleted
		if deleted == 0 {
			return
		}
		w.objects = slices.DeleteFunc(w.objects, func(r *facts.Record) bool {
			return r.Kind == facts.Pod && !r.IsFinished() && (r.Unstarted == nil || !w.settings.HasPendingTTL())
		})
		w.readOwner = func(string) facts.OwnerStatus { return facts.OwnerStatus{State: facts.OwnerFinished} }
		mayDelete := map[string]bool{}
		for _, decision := range policy.Decide(w.snapshot(), w.settings, nil).Decisions {
			mayDelete[decision.Namespace] = mayDelete[decision.Namespace] || decision.MayBeDeleted()
		}
		t.forbid(deleted&t.where(func(m member) bool { return !mayDelete[m.namespace] }),
			"it is deleted in a namespace whose unfinished pods a run would not read")
	})
}
