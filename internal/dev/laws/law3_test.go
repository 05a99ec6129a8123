package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
)

// An object that is pinned or has a bad annotation is never deleted, directly or with an owner. An object that an
// owner, Kueue or a deploy tool protects gets a DELETE only if it sets a finite TTL itself.
func TestLaw3NoDeletionRuleHidesAProtection(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		w := t.build()
		r := t.given(w)
		t.forbid(r.removed&t.pinnedMembers(), "it is deleted although it is pinned or has a bad annotation")

		var protected, overridable, protectedJobs set
		for i, object := range w.objects {
			if t.isProtected(i, object) {
				protected |= 1 << i
			}
			if setsFiniteTTL(object) {
				overridable |= 1 << i
			}
		}
		t.forbid(r.deleted&protected&^overridable, "it gets a DELETE although it is protected and sets no finite TTL")

		// A Job that has never started is deleted in order to delete its pods, so their protections apply to it too.
		for i, m := range t.members {
			for _, owner := range m.owners {
				job := w.objects[owner]
				if protected.has(i) && m.kind == facts.Pod && job.Kind == facts.Job && !job.IsFinished() {
					protectedJobs |= 1 << owner
				}
			}
		}
		t.forbid(r.deleted&protectedJobs, "it has never started, and gets a DELETE although one of its pods is protected")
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

// isProtected restates the protections from the manual, independently of the code in policy.
func (e example) isProtected(i int, object *facts.Record) bool {
	is := func(wanted *fact) bool { return e.having(func(f *fact) bool { return f == wanted }).has(i) }
	owners, finishedOwners := e.options.owners, e.options.finishedOwners
	superseding := e.options.superseded != never
	switch {
	case is(overridden) && e.options.override == hasty:
		owners = pods | cronJobs
	case is(overridden) && e.options.override == patient:
		finishedOwners = 0
	}
	needsObject := func(o facts.Owner) bool {
		switch {
		case o.Kind == facts.JobOwner, o.Kind == "ReplicaSet.apps", o.Kind == podGroup:
			return false
		case slices.Contains(finishedOwners.kinds(), string(o.Kind)):
			return ownerStatuses[o.Name].State != facts.OwnerFinished
		case o.Kind == facts.CronJobOwner && object.Kind == facts.Job &&
			(!object.IsFinished() || (superseding && object.Failure)):
			return false // jobs.pendingTTL and jobs.supersededTTL apply to exactly these Jobs
		}
		return !slices.Contains(owners.kinds(), string(o.Kind))
	}
	hasTool := is(deployed) || (is(hook) && !e.options.namesHooks)
	byTool := hasTool && len(object.Owners) == 0 && !e.options.namesFlux
	byAirflow := is(unread) && object.FinishedAt.After(now.Add(-day))
	return is(managed) || byTool || byAirflow || slices.ContainsFunc(object.Owners, needsObject)
}

func setsFiniteTTL(object *facts.Record) bool {
	switch metadata := object.Metadata; {
	case !object.IsFinished():
		return false
	case object.Failure && metadata.FailedTTL.Key != "":
		return metadata.FailedTTL.TTL != never
	case metadata.TTL.Key != "":
		return metadata.TTL.TTL != never
	default:
		return metadata.SpecTTL.Key != ""
	}
}
