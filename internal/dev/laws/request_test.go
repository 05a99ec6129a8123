package laws

import (
	"slices"
	"testing"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Laws 1 to 6 for pod-cleanup delete, whose request takes the place of the TTLs in the settings.
func TestTheLawsHoldForDelete(t *testing.T) {
	check(t, deciding, func(t *trial) {
		if t.options.counts() && len(t.members) <= 6 {
			return // the same family is tried without those settings
		}
		t.checkRequest(facts.Pod)
		t.checkRequest(facts.Job)
	})
}

func (t *trial) checkRequest(kind facts.Kind) {
	ofKind := t.where(func(m member) bool { return m.kind == kind })
	if ofKind == 0 {
		return
	}
	w := t.build()
	deleted := w.request(ofKind)
	if deleted == 0 {
		return
	}
	t.onlyWhatIsFreeGoes(w, deleted)
	t.forbid(deleted&^ofKind, "it was not chosen, and gets a DELETE")

	for place, f := range t.facts {
		if f.owner.Kind == awaitedKind {
			blind := w.withOwner(f.owner.Name, facts.Unreadable).request(ofKind)
			t.forbid(blind&^deleted, "it goes because an owner can't be read")
		}
		if f.shorter != nil {
			t.forbid(deleted&^t.replacing(place, f.shorter).build().request(ofKind), "it goes only with the longer "+f.about)
		}
		if f.keeps {
			t.forbid(deleted&^t.replacing(place, nil).build().request(ofKind), "it goes only with: "+f.name)
		}
	}
	const everyOther = 0x5555555555555555
	t.forbid(w.request(ofKind&everyOther)^(deleted&everyOther), "the filter changes its verdict")
	t.forbid(deleted&^w.at(now.Add(2*year)).request(ofKind), "it was due, and later is not")

	slices.Reverse(w.objects)
	for _, object := range w.objects {
		slices.Reverse(object.Owners)
	}
	t.forbid(deleted^w.request(ofKind), "it goes or stays by the order of objects or references")
}

func (t *trial) onlyWhatIsFreeGoes(w world, deleted set) {
	var guarded, unfinished, asked set
	for i, object := range w.objects {
		// A person's choice passes a CronJob's history.
		chosen := *object
		chosen.Owners = slices.DeleteFunc(slices.Clone(object.Owners), func(o facts.Owner) bool {
			return o.Kind == facts.CronJobOwner && object.Kind == facts.Job
		})
		if t.isGuarded(i, &chosen) && (len(chosen.Owners) > 0 || len(object.Owners) == 0) {
			guarded |= 1 << i
		}
		if !hasEnded(object) {
			unfinished |= 1 << i
		}
	}
	for _, f := range t.facts {
		if f.about == "ttl" && !f.onNamespace && t.options.maxTTL == never && t.options.override == nil {
			asked |= t.stillAskedFor(w, f.member)
		}
	}
	goes := w.collect(deleted)
	t.forbid(goes&t.pinnedMembers(), "it is pinned or has a bad annotation, and goes")
	t.forbid(goes&t.where(func(m member) bool { return m.state == running })&^t.having(isTerminating), "it runs, and goes")
	t.forbid(deleted&guarded, "it is guarded, and goes")
	t.forbid(deleted&unfinished, "it has not finished, and goes")
	t.forbid(goes&asked, "a TTL annotation on it or its Job has not passed, and it goes")
	t.forbid(deleted&t.having(func(f *fact) bool { return f.about == "age" }), "it has only just ended, and goes")
}

func isTerminating(f *fact) bool { return f.name == "terminating" }

// stillAskedFor returns the member and, for a Job, its pods, if the member's pod-cleanup/ttl has not passed.
func (e example) stillAskedFor(w world, member int) set {
	object := w.objects[member]
	marks := object.Metadata
	if marks.FailedTTL.Key != "" || marks.TTL.Key == "" || marks.TTL.TTL < waiting {
		return 0
	}
	if object.Kind == facts.Job {
		return e.childrenOf(1 << member)
	}
	return 1 << member
}

const olderThan = facts.TTL(5 * time.Minute)

// request returns what gets a DELETE where those members are chosen.
func (w world) request(chosen set) set {
	request := policy.Request{
		Chosen:    func(r *facts.Record) bool { return chosen.has(placeOf(r.Name)) },
		OlderThan: olderThan,
	}
	var deleted set
	for _, v := range policy.Decide(w.snapshot(), w.settings, &request).ToDelete {
		deleted |= 1 << placeOf(v.Name)
	}
	return deleted
}
