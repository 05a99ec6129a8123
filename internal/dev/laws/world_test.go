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

	// ownerEnd stands in for the reads of owners, where it is set.
	ownerEnd func(name string) facts.OwnerStatus
	// These objects are in another share, or in a namespace that could not be read.
	unread       set
	quotasUnread bool
}

// A result is what a run and then the garbage collector do.
type result struct {
	deleted set // it gets a DELETE
	goes    set // that, or the collector takes it with an owner
	counted set // it goes only to make up the number of the threshold or the quota
}

func hasOwnerWithAnEnd(r *facts.Record) bool {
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
	if !slices.ContainsFunc(w.objects, hasOwnerWithAnEnd) {
		return snapshot // which saves a sixth of the time
	}
	snapshot.OwnerStatuses = map[facts.OwnerRef]facts.OwnerStatus{}
	for _, v := range policy.Link(snapshot, w.settings).Decisions {
		for _, owner := range v.AwaitedOwners() {
			snapshot.OwnerStatuses[owner] = ownerEnds[owner.Name]
			if w.ownerEnd != nil {
				snapshot.OwnerStatuses[owner] = w.ownerEnd(owner.Name)
			}
		}
	}
	return snapshot
}

func (w world) run() (r result) {
	var byClock set
	for _, v := range policy.Decide(w.snapshot(), w.settings, nil).ToDelete {
		r.deleted |= 1 << placeOf(v.Name)
		if v.Reason != policy.Threshold && v.Reason != policy.Quota {
			byClock |= 1 << placeOf(v.Name)
		}
	}
	r.goes = w.collect(r.deleted)
	if byClock != r.deleted {
		r.counted = r.goes &^ w.collect(byClock)
	}
	return r
}

// collect adds what the garbage collector takes. It goes by UIDs, as that of internal/dev/memserver does.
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
		case owner.Name != "a Job that is gone" && owner.Name != "gang": // a gang goes with its Job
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
