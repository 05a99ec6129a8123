package policy

import (
	"cmp"
	"slices"

	"pod-cleanup/internal/facts"
)

// Deleting an object deletes what it owns. A Job owns its pods, and a pod can
// own pods and Jobs, as a Spark driver does. This file follows those links.

// link matches objects to their owners by UID, since a name can be used again.
func link(all []*Decision) {
	byUID := make(map[facts.UID]*Decision, len(all))
	for _, v := range all {
		byUID[v.UID] = v
	}
	for _, v := range all {
		for _, o := range v.Owners {
			v.linkTo(o, byUID[o.UID])
		}
		// The order of the references means nothing.
		slices.SortFunc(v.jobs, func(a, b *Decision) int { return cmp.Compare(a.UID, b.UID) })
		for _, job := range v.jobs {
			if v.Job == nil || (v.MainOwner().Controller && v.MainOwner().UID == job.UID) {
				v.Job = job
			}
		}
	}
}

func (v *Decision) linkTo(reference facts.Owner, owner *Decision) {
	switch {
	case v.isBookkeepingOwner(reference): // The controller owns that owner too, so they are deleted together.
	case owner == nil || owner.Namespace != v.Namespace || !reference.IsFamily():
		// Every Job is listed, so one that is not found is gone.
		v.hasOutsideOwner = v.hasOutsideOwner || !reference.IsJob()
	case !slices.Contains(v.linkedOwners, owner):
		v.linkedOwners = append(v.linkedOwners, owner)
		owner.dependents = append(owner.dependents, v)
		if owner.Kind == facts.Job {
			v.jobs = append(v.jobs, owner)
		}
	}
}

// linkedOwner is nil unless that owner is one of the plan's pods and Jobs.
func (v *Decision) linkedOwner(uid facts.UID) *Decision {
	if i := slices.IndexFunc(v.linkedOwners, func(owner *Decision) bool { return owner.UID == uid }); i >= 0 {
		return v.linkedOwners[i]
	}
	return nil
}

// addFamilyTo adds the object, and all that is linked to it in either direction.
func (v *Decision) addFamilyTo(set map[*Decision]bool) {
	for queue := []*Decision{v}; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !set[v] {
			set[v] = true
			queue = append(append(queue, v.dependents...), v.linkedOwners...)
		}
	}
}

// protectsOwners reports whether the object's owners must stay too, because deleting them would delete it.
// The garbage collector ignores protections, so this is what protects the objects that are deleted with an owner.
func (v *Decision) protectsOwners() bool {
	// A Job that ended after the run began may have had more pods than were listed.
	liveJob := v.Kind == facts.Job && (!v.IsFinished() || v.FinishedAt.After(v.plan.Now))
	livePod := v.Kind == facts.Pod && !v.IsFinished() && !v.Deleting
	return liveJob || livePod || v.isProtected()
}

func (v *Decision) isProtected() bool {
	timeless := v.IsFinished() && v.FinishedAt.IsZero() && len(v.OwnTTLs()) > 0
	return timeless || len(leftOut(v))+len(hasPin(v))+len(hasMistake(v))+len(withinOwnTTL(v)) > 0
}

// findDependents tells each object what protects it among the pods and Jobs that it owns, directly or through others.
func findDependents(all []*Decision) {
	findOverriddenDependents(all)
	for _, v := range all {
		if len(v.linkedOwners) == 0 {
			continue
		}
		if v.protectsOwners() {
			v.markOwners(v.protectedOwners(), func(owner *Decision) **Decision { return &owner.protectedDependent })
		}
		isManaged := v.Metadata.ManagedBy != "" && !hasEffectiveOwnTTL(v)
		if isManaged || (v.Kind == facts.Job && v.awaitsInheritedTTL()) {
			v.markOwners(slices.Clone(v.linkedOwners), func(owner *Decision) **Decision { return &owner.unexpiredJob })
		}
		if len(unexpired(v.inheritedTimers(v.startInFamily()))) > 0 {
			v.markOwners(slices.Clone(v.linkedOwners), func(owner *Decision) **Decision { return &owner.annotatedDependent })
		}
	}
}

// findOverriddenDependents handles the pods that other pods own, such as Spark's executors. Each direct or indirect
// owner learns which of those pods an override keeps the longest.
func findOverriddenDependents(all []*Decision) {
	var timers []Rationale
	for _, v := range all {
		if timer, isRunning := v.overrideTimer(); isRunning && len(v.linkedOwners) > len(v.jobs) {
			timers = append(timers, timer)
		}
	}
	slices.SortStableFunc(timers, longestFirst)
	isJob := func(owner *Decision) bool { return owner.Kind == facts.Job }
	for _, timer := range timers {
		pod := timer.Relative
		owningPods := slices.DeleteFunc(slices.Clone(pod.linkedOwners), isJob)
		pod.markOwners(owningPods, func(owner *Decision) **Decision { return &owner.overriddenDependent })
	}
}

// protectedOwners lists the direct owners that an object which must stay protects. An unfinished Job is deleted only if
// it has never started, and then because of its pods. So a pod does not protect that Job just by being unfinished.
func (v *Decision) protectedOwners() []*Decision {
	owners := slices.Clone(v.linkedOwners)
	if v.Kind == facts.Pod && v.Job != nil && !v.Job.IsFinished() && !v.isProtected() {
		return slices.DeleteFunc(owners, func(owner *Decision) bool { return owner == v.Job })
	}
	return owners
}

// markOwners stores the object in an empty field of those owners, and of their own owners. That applies whatever other
// owners the object has, but it stops at an owner that leaves its dependents behind.
func (v *Decision) markOwners(owners []*Decision, field func(owner *Decision) **Decision) {
	for i := 0; i < len(owners); i++ {
		if owner := owners[i]; !owner.Orphans && *field(owner) == nil {
			*field(owner) = v
			owners = append(owners, owner.linkedOwners...)
		}
	}
}

// A missing Job can run again, so the TTL that its owner inherits is no reason to delete it early.
// The same is true of a pod or Job that another controller manages.
func ownsUnexpiredJob(v *Decision) []Rationale {
	return when(v.unexpiredJob != nil, Rationale{Reason: HeldByPod, Relative: v.unexpiredJob})
}

func ownsProtected(v *Decision) []Rationale {
	protected := v.protectedDependent
	for _, dependent := range v.dependents {
		if protected == nil && v.Outcome == facts.Pending && dependent.Job == v && needed(dependent) != nil {
			protected = dependent
		}
	}
	return when(protected != nil, Rationale{Reason: HeldByPod, Relative: protected})
}

// Deleting an object also deletes its dependents, possibly before their own TTL. A TTL accepts that. Early deletion and
// the delete command accept it only for a Job's own pods.
func ownsOthers(v *Decision) []Rationale {
	for _, dependent := range v.dependents {
		switch {
		case v.Kind == facts.Pod || dependent.Kind == facts.Job:
			return []Rationale{{Reason: HeldByPod, Relative: dependent}}
		case len(dependent.dependents) > 0:
			return []Rationale{{Reason: HeldByPod, Relative: dependent.dependents[0]}}
		}
	}
	return nil
}

// A Job's failed pod can inherit a failed-ttl from the Job or the namespace, even if the Job has succeeded. Only a TTL
// that the Job itself sets overrides that.
func dependentWithinAnnotation(v *Decision) []Rationale {
	for _, dependent := range v.dependents {
		// The finish times of the dependent's other owners are ignored. Otherwise a failed read of one would allow this
		// object to be deleted.
		start := facts.Later(dependent.FinishedAt, v.FinishedAt)
		if dependent.IsFinished() && len(unexpired(dependent.inheritedTimers(start))) > 0 {
			return []Rationale{{Reason: HeldByPod, Relative: dependent}}
		}
	}
	return when(v.annotatedDependent != nil, Rationale{Reason: HeldByPod, Relative: v.annotatedDependent})
}

// deleteDependents records which objects the garbage collector will delete together with an object that has just become
// due.
func (v *Decision) deleteDependents() {
	for queue := []*Decision{v}; len(queue) > 0; queue = queue[1:] {
		for _, dependent := range queue[0].dependents {
			if dependent != v && dependent.DeletedWithOwner == nil && !dependent.outlivesItsOwners() {
				dependent.deleteWith(queue[0])
				queue = append(queue, dependent)
			}
		}
	}
}

// outlivesItsOwners reports whether the garbage collector spares the object:
// one of its owners will be left, or all of them leave it behind.
func (v *Decision) outlivesItsOwners() bool {
	deletesDependents := func(owner *Decision) bool { return !owner.Orphans }
	return v.hasOutsideOwner || slices.ContainsFunc(v.linkedOwners, (*Decision).IsKept) ||
		!slices.ContainsFunc(v.linkedOwners, deletesDependents)
}

func (v *Decision) deleteWith(owner *Decision) {
	v.DeletedWithOwner = owner
	switch {
	case v.Reason == Terminating, v.Outcome == facts.NotFinished: // that says more
	case v.Kind == facts.Pod && v.Job != nil:
		v.Rationale = Rationale{Reason: WithJob}
	default:
		v.Rationale = Rationale{Reason: WithOwner}
	}
}
