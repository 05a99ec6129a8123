package laws

import (
	"slices"
	"testing"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// This checks laws 1 to 6 for `pod-cleanup delete`, which uses a request instead of the TTLs in the settings.
func TestTheLawsApplyToDelete(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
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
	t.checkNothingProtectedIsDeleted(w, deleted)
	t.forbid(deleted&^ofKind, "it gets a DELETE although it was not selected")

	for place, f := range t.facts {
		if f.owner.Kind == awaitedKind {
			blind := w.withOwner(f.owner.Name, facts.Unreadable).request(ofKind)
			t.forbid(blind&^deleted, "it is deleted because an owner can't be read")
		}
		if f.shorter != nil {
			t.forbid(deleted&^t.replacing(place, f.shorter).build().request(ofKind),
				"it is deleted only with the longer "+f.about)
		}
		if f.keeps {
			t.forbid(deleted&^t.replacing(place, nil).build().request(ofKind), "it is deleted only with: "+f.name)
		}
	}
	const everyOther = 0x5555555555555555
	t.forbid(w.request(ofKind&everyOther)^(deleted&everyOther), "the filter changes the decision about it")
	t.forbid(deleted&^w.at(now.Add(2*year)).request(ofKind), "it was due, but is not due at a later time")

	slices.Reverse(w.objects)
	for _, object := range w.objects {
		slices.Reverse(object.Owners)
	}
	t.forbid(deleted^w.request(ofKind), "the order of objects or references decides whether it is deleted")
}

func (t *trial) checkNothingProtectedIsDeleted(w world, deleted set) {
	var protected, unfinished, asked set
	for i, object := range w.objects {
		// The delete command overrides the protection of a CronJob's history.
		chosen := *object
		chosen.Owners = slices.DeleteFunc(slices.Clone(object.Owners), func(o facts.Owner) bool {
			return o.Kind == facts.CronJobOwner && object.Kind == facts.Job
		})
		if t.isProtected(i, &chosen) && (len(chosen.Owners) > 0 || len(object.Owners) == 0) {
			protected |= 1 << i
		}
		if !hasFinished(object) {
			unfinished |= 1 << i
		}
	}
	for _, f := range t.facts {
		if f.about == "ttl" && !f.onNamespace && t.options.maxTTL == never && t.options.override == nil {
			asked |= t.withinTTLAnnotation(w, f.member)
		}
	}
	removed := w.collect(deleted)
	t.forbid(removed&t.pinnedMembers(), "it is deleted although it is pinned or has a bad annotation")
	t.forbid(removed&t.where(func(m member) bool { return m.state == running })&^t.having(isTerminating),
		"it is deleted although it is running")
	t.forbid(deleted&protected, "it is deleted although it is protected")
	t.forbid(deleted&unfinished, "it is deleted although it has not finished")
	t.forbid(removed&asked, "it is deleted although a TTL annotation on it or its Job has not passed")
	t.forbid(deleted&t.having(func(f *fact) bool { return f.about == "age" }),
		"it is deleted although it has only just finished")
}

func isTerminating(f *fact) bool { return f.name == "terminating" }

// withinTTLAnnotation returns the member, or its pods if it is a Job, if the member's pod-cleanup/ttl has not passed.
func (e example) withinTTLAnnotation(w world, member int) set {
	object := w.objects[member]
	metadata := object.Metadata
	if metadata.FailedTTL.Key != "" || metadata.TTL.Key == "" || metadata.TTL.TTL < waiting {
		return 0
	}
	if object.Kind == facts.Job {
		return e.dependentsOf(1 << member)
	}
	return 1 << member
}

const olderThan = facts.TTL(5 * time.Minute)

// request returns the members that get a DELETE when the delete command selects the chosen ones.
func (w world) request(chosen set) set {
	request := policy.Request{
		Chosen:    func(r *facts.Record) bool { return chosen.has(placeOf(r.Name)) },
		OlderThan: olderThan,
	}
	var deleted set
	for _, decision := range policy.Decide(w.snapshot(), w.settings, &request).ToDelete {
		deleted |= 1 << placeOf(decision.Name)
	}
	return deleted
}
