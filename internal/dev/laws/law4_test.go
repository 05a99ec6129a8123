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
// The threshold and the quota may make up their number with other objects. To state a finite TTL where there
// was none is no request to keep, however long it is: it gives leave to delete.
func TestLaw4AskingToKeepMakesNothingMoreGo(t *testing.T) {
	check(t, deciding, func(t *trial) {
		w := t.build()
		given := t.given(w)

		for place, f := range t.facts {
			if given.goes == 0 {
				break // then nothing goes because of a fact
			}
			var asking set
			if !f.onNamespace {
				asking = 1 << f.member
			}
			if f.shorter != nil {
				shorter := t.replacing(place, f.shorter).build().run()
				t.forbid(t.moreGo(shorter, given, asking), "it goes only with the longer "+f.about)
			}
			// An owner whose kind is only in owners is no guard.
			freed := f.owner.Kind == awaitedKind && t.options.owners&^t.options.finishedOwners&awaited != 0
			if f.keeps && !freed {
				without := t.replacing(place, nil).build().run()
				t.forbid(t.moreGo(without, given, asking), "it goes only with: "+f.name)
			}
		}

		if given.goes == t.all() {
			return // no more can go
		}
		for _, change := range moreKeeping {
			keeping := t.example
			change.apply(&keeping.options)
			if keeping.options != t.options && change.bears(t.example) {
				more := keeping.moreGo(given, w.with(keeping.options).run(), 0)
				if keeping.options.finishedOwners != t.options.finishedOwners {
					more &^= t.withOwned(t.podsOfAwaitedJobs())
				}
				t.forbid(more, "it goes only with "+change.name)
			}
		}
	})
}

// moreGo returns what goes after the request to keep, in the example, and did not go before.
func (e example) moreGo(before, after result, asking set) set {
	more := after.goes &^ before.goes &^ (after.counted &^ asking)
	if more == 0 {
		return 0
	}
	jobs := e.jobsThatNothingDeletes()
	theirPods := e.where(func(m member) bool { return m.kind == facts.Pod && slices.ContainsFunc(m.owners, jobs.has) })
	return more &^ e.withOwned(theirPods)
}

// jobsThatNothingDeletes have no CronJob, and no run would delete them in centuries, with every workflow long ended.
// One that is pinned or out of scope is no such Job: someone may yet change that.
func (e example) jobsThatNothingDeletes() (jobs set) {
	w := e.build().at(now.Add(250 * year))
	w.ownerEnd = func(string) facts.OwnerStatus {
		return facts.OwnerStatus{State: facts.OwnerFinished, FinishedAt: ended}
	}
	others := e.pinnedMembers() | e.having(func(f *fact) bool { return f == ofCronJob || f == unselected })
	for i, object := range w.objects {
		alone := w
		alone.objects = []*facts.Record{object}
		if object.Kind == facts.Job && object.IsFinished() && !others.has(i) && alone.run().goes == 0 {
			jobs |= 1 << i
		}
	}
	return jobs
}

// podsOfAwaitedJobs wait for the owner of their Job, but only while its kind is in finishedOwners.
func (e example) podsOfAwaitedJobs() set {
	owned := e.having(func(f *fact) bool { return f.owner.Kind == awaitedKind })
	jobs := owned & e.where(func(m member) bool { return m.kind == facts.Job })
	return e.childrenOf(jobs) & e.podsOfJobs()
}

// A change of settings is tried where it bears on the example.
type change struct {
	name  string
	bears func(example) bool
	apply func(*options)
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
		o.owners &^= o.finishedOwners // or the kind would be free at once
		o.finishedOwners = 0
	}},
	{"a namespace excluded", func(e example) bool { return len(e.members) > 3 }, func(o *options) { o.excluded = "b" }},
}
