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
	for _, d := range all {
		byUID[d.UID] = d
	}
	for _, d := range all {
		for _, o := range d.Owners {
			d.linkTo(o, byUID[o.UID])
		}
		// Sort the Jobs, so that the order of the ownerReferences makes no difference.
		slices.SortFunc(d.jobs, func(a, b *Decision) int { return cmp.Compare(a.UID, b.UID) })
		for _, job := range d.jobs {
			if d.Job == nil || (d.MainOwner().Controller && d.MainOwner().UID == job.UID) {
				d.Job = job
			}
		}
	}
}

func (d *Decision) linkTo(reference facts.Owner, owner *Decision) {
	switch {
	case d.isBookkeepingOwner(reference): // The controller owns that owner too, so they are deleted together.
	case owner == nil || owner.Namespace != d.Namespace || !reference.IsFamily():
		// A command lists every Job, so a Job that is not in the plan no longer exists.
		d.hasOutsideOwner = d.hasOutsideOwner || !reference.IsJob()
	case !slices.Contains(d.linkedOwners, owner):
		d.linkedOwners = append(d.linkedOwners, owner)
		owner.dependents = append(owner.dependents, d)
		if owner.Kind == facts.Job {
			d.jobs = append(d.jobs, owner)
		}
	}
}

// linkedOwner returns the owner with that UID, or nil if it is not one of the plan's pods and Jobs.
func (d *Decision) linkedOwner(uid facts.UID) *Decision {
	if i := slices.IndexFunc(d.linkedOwners, func(owner *Decision) bool { return owner.UID == uid }); i >= 0 {
		return d.linkedOwners[i]
	}
	return nil
}

// addFamilyTo adds the object to a set, with every pod and Job that ownerReferences connect it to.
func (d *Decision) addFamilyTo(set map[*Decision]bool) {
	for queue := []*Decision{d}; len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; !set[d] {
			set[d] = true
			queue = append(append(queue, d.dependents...), d.linkedOwners...)
		}
	}
}

// protectsOwners reports whether the object's owners must be kept too, because deleting them would delete it. The
// garbage collector knows nothing of our protections, so only keeping the owners can protect the object.
func (d *Decision) protectsOwners() bool {
	// A Job that finished after the run began may have had more pods than were listed.
	liveJob := d.Kind == facts.Job && (!d.IsFinished() || d.FinishedAt.After(d.plan.Now))
	livePod := d.Kind == facts.Pod && !d.IsFinished() && !d.Deleting
	return liveJob || livePod || d.isProtected()
}

// isProtected reports whether the settings, a pin, a misspelt annotation or the object's own TTL protect it.
func (d *Decision) isProtected() bool {
	lacksFinishTime := d.IsFinished() && d.FinishedAt.IsZero()
	if lacksFinishTime && len(d.OwnTTLs()) > 0 { // Its TTL can't be shown to have passed.
		return true
	}
	return len(leftOut(d)) > 0 || len(hasPin(d)) > 0 || len(hasMistake(d)) > 0 || len(withinOwnTTL(d)) > 0
}

// findDependents finds the direct and indirect dependents that protect each object.
func findDependents(all []*Decision) {
	findOverriddenDependents(all)
	for _, d := range all {
		if len(d.linkedOwners) == 0 {
			continue
		}
		if d.protectsOwners() {
			d.markOwners(d.protectedOwners(), func(owner *Decision) **Decision { return &owner.protectedDependent })
		}
		isManaged := d.Metadata.ManagedBy != "" && !hasEffectiveOwnTTL(d)
		if isManaged || (d.Kind == facts.Job && d.awaitsInheritedTTL()) {
			d.markOwners(slices.Clone(d.linkedOwners), func(owner *Decision) **Decision { return &owner.unexpiredJob })
		}
		if len(unexpired(d.inheritedTimers(d.startInFamily()))) > 0 {
			d.markOwners(slices.Clone(d.linkedOwners), func(owner *Decision) **Decision { return &owner.annotatedDependent })
		}
	}
}

// findOverriddenDependents handles the pods that other pods own, such as Spark's executors. Each direct or indirect
// owner learns which of those pods an override keeps the longest.
func findOverriddenDependents(all []*Decision) {
	var timers []Rationale
	for _, d := range all {
		isOwnedByPod := len(d.linkedOwners) > len(d.jobs)
		if !isOwnedByPod {
			continue
		}
		if timer, isRunning := d.overrideTimer(); isRunning {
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

// protectedOwners lists the direct owners that the object protects. An unfinished Job is deleted only if none of its
// pods has started. So a pod does not protect that Job just by being unfinished.
func (d *Decision) protectedOwners() []*Decision {
	owners := slices.Clone(d.linkedOwners)
	isPodOfUnfinishedJob := d.Kind == facts.Pod && d.Job != nil && !d.Job.IsFinished()
	if isPodOfUnfinishedJob && !d.isProtected() {
		return slices.DeleteFunc(owners, func(owner *Decision) bool { return owner == d.Job })
	}
	return owners
}

// markOwners records the object as a protecting dependent of those owners, and of their owners in turn. The first
// object to be recorded in a field stays there. It stops at an owner with the finalizer orphan.
func (d *Decision) markOwners(owners []*Decision, field func(owner *Decision) **Decision) {
	for i := 0; i < len(owners); i++ {
		if owner := owners[i]; !owner.Orphans && *field(owner) == nil {
			*field(owner) = d
			owners = append(owners, owner.linkedOwners...)
		}
	}
}

// If a Job is deleted with its owner, something may run it again. So an owner waits for the TTL of its Jobs, and for
// any pod or Job that another controller manages.
func ownsUnexpiredJob(d *Decision) []Rationale {
	return when(d.unexpiredJob != nil, Rationale{Reason: HeldByPod, Relative: d.unexpiredJob})
}

func ownsProtected(d *Decision) []Rationale {
	protected := d.protectedDependent
	if protected == nil && d.Outcome == facts.Pending {
		// A Job that has never started is deleted because of its pods, so whatever needs them also needs the Job.
		isNeeded := func(dependent *Decision) bool { return dependent.Job == d && needed(dependent) != nil }
		if i := slices.IndexFunc(d.dependents, isNeeded); i >= 0 {
			protected = d.dependents[i]
		}
	}
	return when(protected != nil, Rationale{Reason: HeldByPod, Relative: protected})
}

// Deleting an object also deletes its dependents, possibly before their TTL has passed. The rules that delete an object
// before its own TTL allow that only for a Job and its own pods.
func ownsOthers(d *Decision) []Rationale {
	for _, dependent := range d.dependents {
		switch {
		case d.Kind == facts.Pod || dependent.Kind == facts.Job:
			return []Rationale{{Reason: HeldByPod, Relative: dependent}}
		case len(dependent.dependents) > 0:
			return []Rationale{{Reason: HeldByPod, Relative: dependent.dependents[0]}}
		}
	}
	return nil
}

// A Job's failed pod can inherit a failed-ttl from the Job or the namespace, even if the Job has succeeded. Only a TTL
// that the Job itself sets overrides that.
func dependentWithinAnnotation(d *Decision) []Rationale {
	for _, dependent := range d.dependents {
		// The finish times of the dependent's other owners are ignored. Otherwise a failed read of one would allow this
		// object to be deleted.
		start := facts.Later(dependent.FinishedAt, d.FinishedAt)
		if dependent.IsFinished() && len(unexpired(dependent.inheritedTimers(start))) > 0 {
			return []Rationale{{Reason: HeldByPod, Relative: dependent}}
		}
	}
	return when(d.annotatedDependent != nil, Rationale{Reason: HeldByPod, Relative: d.annotatedDependent})
}

// deleteDependents records which objects the garbage collector will delete together with an object that has just become
// due.
func (d *Decision) deleteDependents() {
	for queue := []*Decision{d}; len(queue) > 0; queue = queue[1:] {
		for _, dependent := range queue[0].dependents {
			if dependent != d && dependent.DeletedWithOwner == nil && !dependent.outlivesItsOwners() {
				dependent.deleteWith(queue[0])
				queue = append(queue, dependent)
			}
		}
	}
}

// outlivesItsOwners reports whether the garbage collector will leave the object. It does if one of the object's owners
// is kept, or if all of them have the finalizer orphan.
func (d *Decision) outlivesItsOwners() bool {
	return !d.mayBeCollected() || slices.ContainsFunc(d.linkedOwners, (*Decision).IsKept)
}

// mayBeCollected reports whether the garbage collector would delete the object if all its linked owners were deleted.
func (d *Decision) mayBeCollected() bool {
	deletesDependents := func(owner *Decision) bool { return !owner.Orphans }
	return !d.hasOutsideOwner && slices.ContainsFunc(d.linkedOwners, deletesDependents)
}

func (d *Decision) deleteWith(owner *Decision) {
	d.DeletedWithOwner = owner
	switch {
	case d.Reason == Terminating, d.Outcome == facts.NotFinished: // Its own reason is more informative.
	case d.Kind == facts.Pod && d.Job != nil:
		d.Rationale = Rationale{Reason: WithJob}
	default:
		d.Rationale = Rationale{Reason: WithOwner}
	}
}
