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
		w, all := t.build(), t.all()
		goes := w.request(all)
		if goes == 0 {
			return
		}
		t.onlyWhatIsFreeGoes(w, goes)

		noMore := func(less set, how string) { t.forbid(less&^goes, how) }
		for place, f := range t.facts {
			if f.owner.Kind == awaitedKind {
				noMore(w.withOwner(f.owner.Name, facts.Unreadable).request(all), "it goes because an owner can't be read")
			}
			if f.shorter != nil {
				t.forbid(goes&^t.replacing(place, f.shorter).build().request(all), "it goes only with the longer "+f.about)
			}
			if f.keeps {
				t.forbid(goes&^t.replacing(place, nil).build().request(all), "it goes only with: "+f.name)
			}
		}
		const everyOther = 0x5555555555555555
		t.forbid(w.request(everyOther)^(goes&everyOther), "the filter changes its verdict")
		t.forbid(goes&^w.at(now.Add(2*year)).request(all), "it was due, and later is not")

		slices.Reverse(w.objects)
		for _, object := range w.objects {
			slices.Reverse(object.Owners)
		}
		t.forbid(goes^w.request(all), "it goes or stays by the order of objects or references")
	})
}

func (t *trial) onlyWhatIsFreeGoes(w world, goes set) {
	var guarded, others, asked set
	for i, object := range w.objects {
		if t.isGuarded(i, object) {
			guarded |= 1 << i
		}
		if object.Kind != facts.Pod || !hasEnded(object) {
			others |= 1 << i
		}
	}
	for _, f := range t.facts {
		if f.about == "ttl" && !f.onNamespace && t.options.maxTTL == never && t.options.override == nil {
			asked |= t.stillAskedFor(w, f.member)
		}
	}
	t.forbid(goes&t.pinnedMembers(), "it is pinned or has a bad annotation, and goes")
	t.forbid(goes&guarded, "it is guarded, and goes")
	t.forbid(goes&others, "it is no finished pod, and goes")
	t.forbid(goes&asked, "a TTL annotation on it or its Job has not passed, and it goes")
	t.forbid(goes&t.having(func(f *fact) bool { return f.about == "age" }), "it has only just ended, and goes")
}

// stillAskedFor returns the member and, for a Job, its pods, if the member's pod-cleanup/ttl has not passed.
func (e example) stillAskedFor(w world, member int) set {
	object := w.objects[member]
	marks := object.Marks
	if marks.FailedTTL.Key != "" || marks.TTL.Key == "" || marks.TTL.TTL < waiting {
		return 0
	}
	if object.Kind == facts.Job {
		return e.childrenOf(1 << member)
	}
	return 1 << member
}

const olderThan = facts.TTL(5 * time.Minute)

// request returns what goes where those members are chosen.
func (w world) request(chosen set) set {
	request := policy.Request{
		Chosen:    func(r *facts.Record) bool { return chosen.has(placeOf(r.Name)) && r.Kind == facts.Pod },
		OlderThan: olderThan,
	}
	var deleted set
	for _, v := range policy.Decide(w.snapshot(), w.settings, &request).Due {
		deleted |= 1 << placeOf(v.Name)
	}
	return w.collect(deleted)
}
