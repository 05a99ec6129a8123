package policy

import (
	"cmp"
	"slices"

	"pod-cleanup/internal/facts"
)

// Deleting an object deletes what it owns. A Job owns its pods, and a pod can
// own pods and Jobs, as a Spark driver does. This file follows those links.

// link matches objects to their owners by UID, since a name can be used again.
func link(all []*Verdict) {
	byUID := make(map[facts.UID]*Verdict, len(all))
	for _, v := range all {
		byUID[v.UID] = v
	}
	for _, v := range all {
		for _, o := range v.Owners {
			v.linkTo(o, byUID[o.UID])
		}
		// The order of the references means nothing.
		slices.SortFunc(v.jobs, func(a, b *Verdict) int { return cmp.Compare(a.UID, b.UID) })
		for _, job := range v.jobs {
			if v.Job == nil || (v.MainOwner().Controller && v.MainOwner().UID == job.UID) {
				v.Job = job
			}
		}
	}
}

func (v *Verdict) linkTo(reference facts.Owner, owner *Verdict) {
	switch {
	case v.onlyKeepsBooks(reference): // The controller owns that owner too, so they are deleted together.
	case owner == nil || owner.Namespace != v.Namespace || !reference.IsFamily():
		// Every Job is listed, so one that is not found is gone.
		v.hasOutsideOwner = v.hasOutsideOwner || !reference.IsJob()
	case !slices.Contains(v.parents, owner):
		v.parents = append(v.parents, owner)
		owner.dependents = append(owner.dependents, v)
		if owner.Kind == facts.Job {
			v.jobs = append(v.jobs, owner)
		}
	}
}

// parent is nil unless that owner is one of the plan's pods and Jobs.
func (v *Verdict) parent(uid facts.UID) *Verdict {
	if i := slices.IndexFunc(v.parents, func(owner *Verdict) bool { return owner.UID == uid }); i >= 0 {
		return v.parents[i]
	}
	return nil
}

// addFamilyTo adds the object, and all that is linked to it in either direction.
func (v *Verdict) addFamilyTo(set map[*Verdict]bool) {
	for queue := []*Verdict{v}; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !set[v] {
			set[v] = true
			queue = append(append(queue, v.dependents...), v.parents...)
		}
	}
}

// mustStay reports whether the object's owners must stay too, because deleting them would delete it.
// The garbage collector ignores protections, so this is what protects the objects that are deleted with an owner.
func (v *Verdict) mustStay() bool {
	// A Job that ended after the run began may have had more pods than were listed.
	liveJob := v.Kind == facts.Job && (!v.Ended() || v.Finished.After(v.plan.Now))
	livePod := v.Kind == facts.Pod && !v.Ended() && !v.Deleting
	return liveJob || livePod || v.isProtected()
}

func (v *Verdict) isProtected() bool {
	timeless := v.Ended() && v.Finished.IsZero() && len(v.OwnTTLs()) > 0
	return timeless || len(leftOut(v))+len(hasPin(v))+len(hasMistake(v))+len(ownTTLRuns(v)) > 0
}

// findDependents tells each object what protects it among the pods and Jobs that it owns, directly or through others.
func findDependents(all []*Verdict) {
	for _, v := range all {
		if len(v.parents) == 0 {
			continue
		}
		if v.mustStay() {
			v.markOwners(v.protectedOwners(), func(owner *Verdict) **Verdict { return &owner.protectedDependent })
		}
		isManaged := v.Marks.ManagedBy != "" && !hasEffectiveOwnTTL(v)
		if isManaged || (v.Kind == facts.Job && v.awaitsInheritedTTL()) {
			v.markOwners(slices.Clone(v.parents), func(owner *Verdict) **Verdict { return &owner.unexpiredJob })
		}
		if len(running(v.inheritedClocks(v.startInFamily()))) > 0 {
			v.markOwners(slices.Clone(v.parents), func(owner *Verdict) **Verdict { return &owner.annotatedDependent })
		}
	}
}

// protectedOwners lists the direct owners that an object which must stay protects. An unfinished Job is deleted only if
// it has never started, and then because of its pods. So a pod does not protect that Job just by being unfinished.
func (v *Verdict) protectedOwners() []*Verdict {
	owners := slices.Clone(v.parents)
	if v.Kind == facts.Pod && v.Job != nil && !v.Job.Ended() && !v.isProtected() {
		return slices.DeleteFunc(owners, func(owner *Verdict) bool { return owner == v.Job })
	}
	return owners
}

// markOwners stores the object in an empty field of those owners, and of their own owners. That applies whatever other
// owners the object has, but it stops at an owner that leaves its dependents behind.
func (v *Verdict) markOwners(owners []*Verdict, field func(owner *Verdict) **Verdict) {
	for i := 0; i < len(owners); i++ {
		if owner := owners[i]; !owner.Orphans && *field(owner) == nil {
			*field(owner) = v
			owners = append(owners, owner.parents...)
		}
	}
}

// A missing Job can run again, so the TTL that its owner inherits is no reason to delete it early.
// The same is true of a pod or Job that another controller manages.
func ownsUnexpiredJob(v *Verdict) []Ruling {
	return when(v.unexpiredJob != nil, Ruling{Reason: HeldByPod, Relative: v.unexpiredJob})
}

func ownsWhatMustStay(v *Verdict) []Ruling {
	protected := v.protectedDependent
	for _, dependent := range v.dependents {
		if protected == nil && v.Outcome == facts.Pending && dependent.Job == v && needed(dependent) != nil {
			protected = dependent
		}
	}
	return when(protected != nil, Ruling{Reason: HeldByPod, Relative: protected})
}

// Deleting an object also deletes its dependents, possibly before their own TTL. A TTL accepts that. Early deletion and
// the delete command accept it only for a Job's own pods.
func ownsOthers(v *Verdict) []Ruling {
	for _, dependent := range v.dependents {
		switch {
		case v.Kind == facts.Pod || dependent.Kind == facts.Job:
			return []Ruling{{Reason: HeldByPod, Relative: dependent}}
		case len(dependent.dependents) > 0:
			return []Ruling{{Reason: HeldByPod, Relative: dependent.dependents[0]}}
		}
	}
	return nil
}

// A Job's failed pod can inherit a failed-ttl from the Job or the namespace, even if the Job has succeeded. Only a TTL
// that the Job itself sets overrides that.
func podsAnnotationRuns(v *Verdict) []Ruling {
	for _, dependent := range v.dependents {
		// The finish times of the dependent's other owners are ignored. Otherwise a failed read of one would allow this
		// object to be deleted.
		if len(running(dependent.inheritedClocks(facts.Later(dependent.Finished, v.Finished)))) > 0 {
			return []Ruling{{Reason: HeldByPod, Relative: dependent}}
		}
	}
	return when(v.annotatedDependent != nil, Ruling{Reason: HeldByPod, Relative: v.annotatedDependent})
}

// deleteDependents records which objects the garbage collector will delete together with an object that has just become
// due.
func (v *Verdict) deleteDependents() {
	for queue := []*Verdict{v}; len(queue) > 0; queue = queue[1:] {
		for _, dependent := range queue[0].dependents {
			if dependent != v && dependent.With == nil && !dependent.outlivesItsOwners() {
				dependent.goWith(queue[0])
				queue = append(queue, dependent)
			}
		}
	}
}

// outlivesItsOwners reports whether the garbage collector spares the object:
// one of its owners will be left, or all of them leave it behind.
func (v *Verdict) outlivesItsOwners() bool {
	takes := func(owner *Verdict) bool { return !owner.Orphans }
	return v.hasOutsideOwner || slices.ContainsFunc(v.parents, (*Verdict).IsKept) || !slices.ContainsFunc(v.parents, takes)
}

func (v *Verdict) goWith(owner *Verdict) {
	v.With = owner
	switch {
	case v.Reason == Terminating, v.Outcome == facts.NotFinished: // that says more
	case v.Kind == facts.Pod && v.Job != nil:
		v.Ruling = Ruling{Reason: WithJob}
	default:
		v.Ruling = Ruling{Reason: WithOwner}
	}
}
