package laws

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A world is an example that has been built: a cluster, settings, a time, and what a run fails to read.
type world struct {
	objects    []*facts.Record
	namespaces map[string]*facts.Namespace
	settings   *policy.Settings
	now        time.Time

	// readOwner replaces the reads of owners, if it is set.
	readOwner func(name string) facts.OwnerStatus
	// These objects are in another batch, or in a namespace that could not be read.
	unread       set
	quotasUnread bool
}

// A result has the objects that a run and then the garbage collector delete.
type result struct {
	deleted set // objects that get a DELETE
	removed set // those, and the dependents that the garbage collector deletes with them
	counted set // objects that are deleted only to reach the target of the threshold or the quota
}

func hasOwnerThatFinishes(r *facts.Record) bool {
	return slices.ContainsFunc(r.Owners, func(o facts.Owner) bool { return o.Kind == awaitedKind || o.Kind == rerunKind })
}

func (w world) snapshot() policy.Snapshot {
	snapshot := policy.Snapshot{Now: w.now, Namespaces: w.namespaces, Records: w.objects}
	if w.quotasUnread {
		snapshot.Namespaces = map[string]*facts.Namespace{}
		for name, namespace := range w.namespaces {
			snapshot.Namespaces[name] = &facts.Namespace{Name: name, Metadata: namespace.Metadata, QuotasUnread: true}
		}
	}
	if w.unread != 0 {
		snapshot.Partial = map[string]bool{}
		snapshot.Records = slices.DeleteFunc(slices.Clone(w.objects), func(r *facts.Record) bool {
			unread := w.unread.has(placeOf(r.Name))
			snapshot.Partial[r.Namespace] = snapshot.Partial[r.Namespace] || unread
			return unread
		})
	}
	if !slices.ContainsFunc(w.objects, hasOwnerThatFinishes) {
		return snapshot // which saves a sixth of the time
	}
	snapshot.OwnerStatuses = map[facts.OwnerRef]facts.OwnerStatus{}
	for _, decision := range policy.Link(snapshot, w.settings).Decisions {
		for _, owner := range decision.AwaitedOwners() {
			snapshot.OwnerStatuses[owner] = ownerStatuses[owner.Name]
			if w.readOwner != nil {
				snapshot.OwnerStatuses[owner] = w.readOwner(owner.Name)
			}
		}
	}
	return snapshot
}

func (w world) run() (r result) {
	var byTimer set
	for _, decision := range policy.Decide(w.snapshot(), w.settings, nil).ToDelete {
		r.deleted |= 1 << placeOf(decision.Name)
		if decision.Reason != policy.Threshold && decision.Reason != policy.Quota {
			byTimer |= 1 << placeOf(decision.Name)
		}
	}
	r.removed = w.collect(r.deleted)
	if byTimer != r.deleted {
		r.counted = r.removed &^ w.collect(byTimer)
	}
	return r
}

// collect adds the objects that the garbage collector deletes. It uses UIDs, like the one in internal/dev/memserver.
func (w world) collect(gone set) set {
	var orphaning set
	for _, object := range w.objects {
		if object.Orphans {
			orphaning |= 1 << placeOf(object.Name)
		}
	}
	for before := set(0); before != gone; {
		before = gone
		for _, object := range w.objects {
			if owners, others := ownersOf(object); !others && owners&^gone == 0 && owners&^orphaning != 0 {
				gone |= 1 << placeOf(object.Name)
			}
		}
	}
	return gone
}

// ownersOf returns the members that own an object, and whether it has an owner that outlasts them.
func ownersOf(object *facts.Record) (members set, others bool) {
	for _, owner := range object.Owners {
		switch {
		case owner.UID[0] == 'm':
			members |= 1 << placeOf(owner.Name)
		case owner.Name != "a Job that is gone" && owner.Name != "gang": // a PodGroup is deleted with its Job
			others = true
		}
	}
	return members, others
}

func (w world) at(t time.Time) world {
	w.now = t
	return w
}

func (w world) with(o options) world {
	w.settings = o.settings()
	return w
}
