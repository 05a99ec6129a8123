package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

// Asking to keep is a pin, a never, a longer TTL, a further protection or a narrower scope. There are two deliberate
// exceptions. The pod TTLs apply to the pods of a Job that nothing will ever delete. And the pods of a Job wait for the
// Job's owner only if that is in finishedOwners.
//
// The threshold and the quota may delete other objects instead, to reach their target. Setting a finite TTL on an
// object that had none is not asking to keep it, however long the TTL is, because it allows the object to be deleted.
func TestLaw4AskingToKeepNeverDeletesMore(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		w := t.build()
		given := t.given(w)

		for place, f := range t.facts {
			if given.removed == 0 {
				break // nothing is deleted, so no fact causes a deletion
			}
			var asking set
			if !f.onNamespace {
				asking = 1 << f.member
			}
			if f.shorter != nil {
				shorter := t.replacing(place, f.shorter).build().run()
				t.forbid(t.newlyDeleted(shorter, given, asking), "it is deleted only with the longer "+f.about)
			}
			// An owner does not protect its dependents if its kind is in owners and not in finishedOwners.
			ownerAllowed := f.owner.Kind == awaitedKind && t.options.owners&^t.options.finishedOwners&awaited != 0
			if f.keeps && !ownerAllowed {
				without := t.replacing(place, nil).build().run()
				t.forbid(t.newlyDeleted(without, given, asking), "it is deleted only with: "+f.name)
			}
		}

		if given.removed == t.all() {
			return // everything is already deleted
		}
		for _, change := range moreKeeping {
			keeping := t.example
			change.apply(&keeping.options)
			if keeping.options != t.options && change.affects(t.example) {
				more := keeping.newlyDeleted(given, w.with(keeping.options).run(), 0)
				if keeping.options.finishedOwners != t.options.finishedOwners {
					more &^= t.withOwned(t.podsOfAwaitedJobs())
				}
				t.forbid(more, "it is deleted only with "+change.name)
			}
		}
	})
}

// newlyDeleted returns the objects that are deleted after asking to keep, and were not deleted before.
func (e example) newlyDeleted(before, after result, asking set) set {
	more := after.removed &^ before.removed &^ (after.counted &^ asking)
	if more == 0 {
		return 0
	}
	jobs := e.jobsThatNothingDeletes()
	theirPods := e.where(func(m member) bool { return m.kind == facts.Pod && slices.ContainsFunc(m.owners, jobs.has) })
	return more &^ e.withOwned(theirPods)
}

// jobsThatNothingDeletes returns the Jobs that have no CronJob, and that no run would delete even centuries after every
// workflow has finished. Jobs that are pinned or out of scope don't count, because someone may still change that.
func (e example) jobsThatNothingDeletes() (jobs set) {
	w := e.build().at(now.Add(250 * year))
	w.readOwner = func(string) facts.OwnerStatus {
		return facts.OwnerStatus{State: facts.OwnerFinished, FinishedAt: finishedAt}
	}
	others := e.pinnedMembers() | e.having(func(f *fact) bool { return f == ofCronJob || f == unselected })
	for i, object := range w.objects {
		alone := w
		alone.objects = []*facts.Record{object}
		if object.Kind == facts.Job && object.IsFinished() && !others.has(i) && alone.run().removed == 0 {
			jobs |= 1 << i
		}
	}
	return jobs
}

// podsOfAwaitedJobs wait for the owner of their Job, but only while its kind is in finishedOwners.
func (e example) podsOfAwaitedJobs() set {
	owned := e.having(func(f *fact) bool { return f.owner.Kind == awaitedKind })
	jobs := owned & e.where(func(m member) bool { return m.kind == facts.Job })
	return e.dependentsOf(jobs) & e.podsOfJobs()
}

// A change edits the settings. It is tried only on the examples that it can affect.
type change struct {
	name    string
	affects func(example) bool
	apply   func(*options)
}

func hasMember(kind facts.Kind) func(example) bool {
	return func(e example) bool { return e.where(func(m member) bool { return m.kind == kind }) != 0 }
}

func hasOwner(kinds ...catalog.Kind) func(example) bool {
	return func(e example) bool {
		return e.having(func(f *fact) bool { return slices.Contains(kinds, f.owner.Kind) }) != 0
	}
}

func always(example) bool { return true }

func lengthen(ttls []facts.TTL) {
	for i, ttl := range ttls {
		ttls[i] = never
		if ttl < waiting {
			ttls[i] = waiting
		}
	}
}

var moreKeeping = []change{
	{"longer TTLs for pods", hasMember(facts.Pod), func(o *options) { lengthen(o.ttls[:jobsSucceeded]) }},
	{"longer TTLs for Jobs", hasMember(facts.Job), func(o *options) { lengthen(o.ttls[jobsSucceeded:]) }},
	{"pods.stayWithJob", hasMember(facts.Job), func(o *options) { o.leavesJob = false }},
	{"no hooks", always, func(o *options) { o.namesHooks = false }},
	{"no maxTTL", always, func(o *options) { o.maxTTL = never }},
	{"no pendingTTL", always, func(o *options) { o.pending = never }},
	{"no supersededTTL", always, func(o *options) { o.superseded = never }},
	{"no quotaHeadroom", always, func(o *options) { o.headroom = 0 }},
	{"no owners", hasOwner(listedKind, facts.CronJobOwner), func(o *options) { o.owners = 0 }},
	{"no finishedOwners", hasOwner(awaitedKind), func(o *options) {
		o.owners &^= o.finishedOwners // otherwise the owner would stop protecting its dependents at once
		o.finishedOwners = 0
	}},
	{"a namespace excluded", func(e example) bool { return len(e.members) > 3 }, func(o *options) { o.excluded = "b" }},
}
