package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
)

// What is pinned or has a bad annotation never goes, by any path. What an owner, Kueue or a deploy tool guards gets
// a DELETE only by a finite TTL that it states itself.
func TestLaw3NoRuleHidesAGuard(t *testing.T) {
	check(t, deciding, func(t *trial) {
		w := t.build()
		r := t.given(w)
		t.forbid(r.goes&t.pinnedMembers(), "it is pinned or has a bad annotation, and goes")

		var guarded, freed, holdingJobs set
		for i, object := range w.objects {
			if t.isGuarded(i, object) {
				guarded |= 1 << i
			}
			if statesFiniteTTL(object) {
				freed |= 1 << i
			}
		}
		t.forbid(r.deleted&guarded&^freed, "it is guarded, states no finite TTL, and gets a DELETE")

		// A Job that has never started is deleted for the sake of its pods, so their guards are its own.
		for i, m := range t.members {
			for _, owner := range m.owners {
				if job := w.objects[owner]; guarded.has(i) && m.kind == facts.Pod && job.Kind == facts.Job && !job.IsFinished() {
					holdingJobs |= 1 << owner
				}
			}
		}
		t.forbid(r.deleted&holdingJobs, "it has never started, one of its pods is guarded, and it gets a DELETE")
	})
}

// pinnedMembers have a pin or a bad annotation on themselves, on their namespace, or on a Job that owns them.
func (e example) pinnedMembers() set {
	isPin := func(f *fact) bool { return f == pinned || f == misspelt }
	own := e.having(isPin)
	jobs := own & e.where(func(m member) bool { return m.kind == facts.Job })
	return own | e.where(func(m member) bool {
		byNamespace := slices.ContainsFunc(e.facts, func(f placedFact) bool {
			return f.onNamespace && isPin(f.fact) && e.members[f.member].namespace == m.namespace
		})
		return byNamespace || slices.ContainsFunc(m.owners, jobs.has)
	})
}

// isGuarded says in the manual's words what the policy says in its rules.
func (e example) isGuarded(i int, object *facts.Record) bool {
	is := func(wanted *fact) bool { return e.having(func(f *fact) bool { return f == wanted }).has(i) }
	owners, finishedOwners := e.options.owners, e.options.finishedOwners
	superseding := e.options.superseded != never
	switch {
	case is(overridden) && e.options.override == hasty:
		owners = pods | cronJobs
	case is(overridden) && e.options.override == patient:
		finishedOwners = 0
	}
	claims := func(o facts.Owner) bool {
		switch {
		case o.Kind == facts.JobOwner, o.Kind == "ReplicaSet.apps", o.Kind == podGroup:
			return false
		case slices.Contains(finishedOwners.kinds(), string(o.Kind)):
			return ownerEnds[o.Name].State != facts.OwnerFinished
		case o.Kind == facts.CronJobOwner && object.Kind == facts.Job &&
			(!object.IsFinished() || (superseding && object.Failure)):
			return false // jobs.pendingTTL and jobs.supersededTTL name just these
		}
		return !slices.Contains(owners.kinds(), string(o.Kind))
	}
	hasTool := is(deployed) || (is(hook) && !e.options.namesHooks)
	byTool := hasTool && len(object.Owners) == 0 && !e.options.namesFlux
	byAirflow := is(unread) && object.FinishedAt.After(now.Add(-day))
	return is(managed) || byTool || byAirflow || slices.ContainsFunc(object.Owners, claims)
}

func statesFiniteTTL(object *facts.Record) bool {
	switch marks := object.Metadata; {
	case !object.IsFinished():
		return false
	case object.Failure && marks.FailedTTL.Key != "":
		return marks.FailedTTL.TTL != never
	case marks.TTL.Key != "":
		return marks.TTL.TTL != never
	default:
		return marks.SpecTTL.Key != ""
	}
}
