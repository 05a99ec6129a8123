package policy

import "slices"

// Deleting an object deletes what it owns. A Job owns its pods, and a pod can
// own pods and Jobs, as a Spark driver does. This file follows those links.

// link matches objects to their owners by UID, since a name can be used again.
func (p *Plan) link(all []*Verdict, listsPending bool) {
	for _, v := range all {
		for _, o := range v.Owners {
			if o.IsFamily() {
				p.byUID[o.UID] = nil
			}
		}
	}
	for _, v := range all {
		// explain must not see through an unfinished pod that a run doesn't list.
		if _, owns := p.byUID[v.UID]; owns && (v.Kind == Job || v.Ended() || (listsPending && v.Idle != nil)) {
			p.byUID[v.UID] = v
		}
	}
	for _, v := range all {
		for _, owner := range p.owners(v) {
			owner.children = append(owner.children, v)
			if v.Kind == Pod && owner.Kind == Job && owner.UID == v.jobUID() {
				v.Job = owner
			}
		}
	}
}

func (p *Plan) find(o Owner, namespace string) *Verdict {
	if owner := p.byUID[o.UID]; owner != nil && owner.Namespace == namespace && o.Kind == [...]OwnerKind{Job: JobOwner, Pod: PodOwner}[owner.Kind] {
		return owner
	}
	return nil
}

// owners returns those of an object's owners that the plan holds.
func (p *Plan) owners(v *Verdict) (owners []*Verdict) {
	for _, o := range v.Owners {
		if owner := p.find(o, v.Namespace); owner != nil && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	return owners
}

// takers returns the owners whose deletion can take the object with it.
func (p *Plan) takers(v *Verdict) []*Verdict {
	return slices.DeleteFunc(p.owners(v), func(owner *Verdict) bool { return owner.Propagation == Orphan })
}

// ownersOf maps each object whose deletion could take one that matches, directly or through others, to the first such.
func (p *Plan) ownersOf(all []*Verdict, match func(*Verdict) bool) map[*Verdict]*Verdict {
	found := map[*Verdict]*Verdict{}
	for _, v := range all {
		if !match(v) {
			continue
		}
		for queue := p.takers(v); len(queue) > 0; queue = queue[1:] {
			if owner := queue[0]; found[owner] == nil {
				found[owner] = v
				queue = append(queue, p.takers(owner)...)
			}
		}
	}
	return found
}

// held saves an object that is about to be made due, if it owns something that must stay.
func (p *Plan) held(v *Verdict) bool {
	holder := p.holders[v]
	if holder != nil {
		v.Ruling = Ruling{Reason: HeldByPod, Holder: holder.Record}
	}
	return holder != nil
}

// condemn makes an object due unless it is held, and every object that is due has passed it.
// It returns what had been kept and now goes: the object, and what the garbage collector takes with it.
func (p *Plan) condemn(root *Verdict, ruling Ruling) (taken []*Verdict) {
	if p.held(root) {
		return nil
	}
	root.Ruling, taken = ruling, []*Verdict{root}
	for queue := []*Verdict{root}; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			if child == root || child.With != nil || p.outlives(child) {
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

// outlives reports whether an owner will be left, or will leave the object behind. Then the garbage collector spares it.
func (p *Plan) outlives(v *Verdict) bool {
	return slices.ContainsFunc(v.Owners, func(o Owner) bool {
		if owner := p.find(o, v.Namespace); owner != nil {
			return owner.IsKept() || owner.Propagation == Orphan
		}
		return o.Kind != JobOwner // every Job is listed, so that one is gone
	})
}

func (v *Verdict) goWith(owner *Verdict) {
	v.With = owner
	switch {
	case v.Reason == Terminating, v.Outcome == NotFinished: // that says more
	case v.Job == owner:
		v.Ruling = Ruling{Reason: WithJob}
	default:
		v.Ruling = Ruling{Reason: WithOwner}
	}
}

// Takes returns what goes with the object, directly or through others.
func (v *Verdict) Takes() (taken []*Verdict) {
	for queue := []*Verdict{v}; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			if child.With == queue[0] {
				taken, queue = append(taken, child), append(queue, child)
			}
		}
	}
	return taken
}
