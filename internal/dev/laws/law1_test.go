package laws

import (
	"testing"

	"pod-cleanup/internal/facts"
)

// Let any read fail, time out or be left out: an owner, a quota, a namespace, a share.
func TestLaw1KnowingLessMakesNothingMoreGo(t *testing.T) {
	check(t, deciding, func(t *trial) {
		hasOwnerToRead := t.having(func(f *fact) bool { return f.owner.Kind == awaitedKind }) != 0
		if !hasOwnerToRead && !t.options.counts() && len(t.members) <= 3 {
			return // one family, which is read whole or not at all
		}
		all := t.build()
		goes := t.given(all).goes
		if goes == t.all() {
			return // no more can go
		}
		noMore := func(less world, how string) { t.forbid(less.run().goes&^goes, how) }

		for _, f := range t.facts {
			if f.owner.Kind == awaitedKind {
				noMore(all.withOwner(f.owner.Name, facts.Unreadable), "it goes only because an owner can't be read")
				noMore(all.withOwner(f.owner.Name, facts.NotRead), "it goes only because there was no time for an owner")
			}
		}
		if t.options.headroom > 0 {
			less := all
			less.quotasUnread = true
			noMore(less, "it goes only because the quotas can't be read")
		}
		for i, m := range t.members {
			less := all
			less.unread = t.withFamilies(1 << i)
			if less.unread&(1<<i-1) != 0 {
				continue // that family has been left out before
			}
			noMore(less, "it goes only because a family is in another share")
			if len(t.members) > 6 {
				less.unread = t.where(func(other member) bool { return other.namespace == m.namespace })
				noMore(less, "it goes only because a namespace can't be read")
			}
		}
	})
}

// withOwner makes the read of one owner end in that state.
func (w world) withOwner(name string, state facts.OwnerState) world {
	w.ownerEnd = func(owner string) facts.OwnerStatus {
		if owner == name {
			return facts.OwnerStatus{State: state}
		}
		return ownerEnds[owner]
	}
	return w
}
