package policy

import (
	"cmp"
	"iter"
	"slices"
)

// Deleting an object deletes what it owns. A Job owns its pods, and a pod can
// own pods and Jobs, as a Spark driver does. This file follows those links.

// link matches objects to their owners by UID, since a name can be used again.
func link(all []*Verdict) {
	byUID := map[UID]*Verdict{} // only those that own something, to save memory
	for _, v := range all {
		for _, o := range v.Owners {
			if o.IsFamily() {
				byUID[o.UID] = nil
			}
		}
	}
	for _, v := range all {
		if _, owns := byUID[v.UID]; owns && v.listed {
			byUID[v.UID] = v
		}
	}
	for _, v := range all {
		v.linkToOwners(byUID)
	}
}

func (v *Verdict) linkToOwners(byUID map[UID]*Verdict) {
	for _, o := range v.Owners {
		owner := byUID[o.UID]
		found := owner != nil && owner.Namespace == v.Namespace && o.Kind.Is(owner.Kind.asOwner())
		switch {
		case v.onlyKeepsBooks(o): // the controller owns that one too, and takes it along
		case !found:
			// Every Job is listed, so one that is not found is gone.
			v.hasOutsideOwner = v.hasOutsideOwner || !o.Kind.Is(JobOwner)
		case !slices.Contains(v.parents, owner):
			v.parents = append(v.parents, owner)
			owner.children = append(owner.children, v)
		}
	}
	// The order of the references means nothing.
	slices.SortFunc(v.parents, func(a, b *Verdict) int { return cmp.Compare(a.UID, b.UID) })
	for job := range v.jobs() {
		if v.Job == nil || v.isControlledBy(job.UID) {
			v.Job = job
		}
	}
}

// jobs yields the Jobs that own a pod. There is seldom more than one.
func (v *Verdict) jobs() iter.Seq[*Verdict] {
	return func(yield func(*Verdict) bool) {
		for _, owner := range v.parents {
			if v.Kind == Pod && owner.Kind == Job && !yield(owner) {
				return
			}
		}
	}
}

// owningJobs yields the Jobs that own a pod or a Job. Their marks cover it.
func (v *Verdict) owningJobs() iter.Seq[*Verdict] {
	return func(yield func(*Verdict) bool) {
		for _, owner := range v.parents {
			if owner.Kind == Job && !yield(owner) {
				return
			}
		}
	}
}

// takers returns the owners whose deletion can take the object with it.
func (v *Verdict) takers() (takers []*Verdict) {
	for _, owner := range v.parents {
		if owner.Propagation != Orphan {
			takers = append(takers, owner)
		}
	}
	return takers
}

// ownersOf maps each object whose deletion could take one that matches, directly or through others, to the first such.
func ownersOf(all []*Verdict, match func(*Verdict) bool) map[*Verdict]*Verdict {
	found := map[*Verdict]*Verdict{}
	for _, v := range all {
		if len(v.parents) == 0 || !match(v) {
			continue
		}
		for queue := v.takers(); len(queue) > 0; queue = queue[1:] {
			if owner := queue[0]; found[owner] == nil {
				found[owner] = v
				queue = append(queue, owner.takers()...)
			}
		}
	}
	return found
}

// findHolders maps each object that must stay for the sake of something that it owns to one such thing.
func findHolders(all []*Verdict) map[*Verdict]*Verdict {
	holders := ownersOf(all, func(v *Verdict) bool { return v.holdsOwners })
	// A Job that has never started would go because of its pods, so their guards are its own.
	for _, v := range all {
		if v.guarded && v.Job != nil && v.Job.Outcome == Pending && holders[v.Job] == nil {
			holders[v.Job] = v
		}
	}
	return holders
}

// held saves an object that is about to be made due, if it owns something that must stay.
func (p *Plan) held(v *Verdict) bool {
	holder := p.holders[v]
	if holder != nil {
		v.Ruling = Ruling{Reason: HeldByPod, Holder: holder.Record}
	}
	return holder != nil
}

// condemn makes an object due unless it is held, and marks what goes with it.
// It returns what had been kept and now goes: the object, and what the garbage collector takes with it.
func (p *Plan) condemn(root *Verdict, ruling Ruling) (taken []*Verdict) {
	if p.held(root) {
		return nil
	}
	root.Ruling, taken = ruling, []*Verdict{root}
	for queue := []*Verdict{root}; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			if child == root || child.With != nil || child.outlivesItsOwners() {
				continue
			}
			if child.IsKept() {
				taken = append(taken, child)
			}
			child.goWith(queue[0])
			queue = append(queue, child)
		}
	}
	return taken
}

// outlivesItsOwners reports whether the garbage collector spares the object:
// one of its owners will be left, or all of them leave it behind.
func (v *Verdict) outlivesItsOwners() bool {
	return v.hasOutsideOwner || slices.ContainsFunc(v.parents, (*Verdict).IsKept) || len(v.takers()) == 0
}

func (v *Verdict) goWith(owner *Verdict) {
	v.With = owner
	switch {
	case v.Reason == Terminating, v.Outcome == NotFinished: // that says more
	case v.Job == owner:
		v.Ruling = Ruling{Reason: WithJob, Holder: owner.Record}
	default:
		v.Ruling = Ruling{Reason: WithOwner}
	}
}

// Takes returns what goes with the object, directly or through others.
func (v *Verdict) Takes() (taken []*Verdict) {
	for queue := []*Verdict{v}; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			if child.With == queue[0] {
				taken = append(taken, child)
				queue = append(queue, child)
			}
		}
	}
	return taken
}
