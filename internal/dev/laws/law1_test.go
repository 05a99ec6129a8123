package laws

import (
	"testing"

	"pod-cleanup/internal/facts"
)

// Any read may fail, time out or be skipped: that of an owner, a quota, a namespace or a batch.
func TestLaw1KnowingLessNeverDeletesMore(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		hasOwnerToRead := t.having(func(f *fact) bool { return f.owner.Kind == awaitedKind }) != 0
		if !hasOwnerToRead && !t.options.counts() && len(t.members) <= 3 {
			return // one family, which is read whole or not at all
		}
		all := t.build()
		removed := t.given(all).removed
		if removed == t.all() {
			return // everything is already deleted
		}
		noMore := func(less world, how string) { t.forbid(less.run().removed&^removed, how) }

		for _, f := range t.facts {
			if f.owner.Kind == awaitedKind {
				noMore(all.withOwner(f.owner.Name, facts.Unreadable), "it is deleted only because an owner can't be read")
				noMore(all.withOwner(f.owner.Name, facts.NotRead), "it is deleted only because there was no time to read an owner")
			}
		}
		if t.options.headroom > 0 {
			less := all
			less.quotasUnread = true
			noMore(less, "it is deleted only because the quotas can't be read")
		}
		for i, m := range t.members {
			less := all
			less.unread = t.withFamilies(1 << i)
			if less.unread&(1<<i-1) != 0 {
				continue // that family has been left out before
			}
			noMore(less, "it is deleted only because a family is in another batch")
			if len(t.members) > 6 {
				less.unread = t.where(func(other member) bool { return other.namespace == m.namespace })
				noMore(less, "it is deleted only because a namespace can't be read")
			}
		}
	})
}

// withOwner makes the read of one owner return that state.
func (w world) withOwner(name string, state facts.OwnerState) world {
	w.readOwner = func(owner string) facts.OwnerStatus {
		if owner == name {
			return facts.OwnerStatus{State: state}
		}
		return ownerStatuses[owner]
	}
	return w
}
