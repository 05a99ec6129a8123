package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// This file predicts when a kept object will be deleted. Nothing here decides what a run deletes.

// Fate is what one set of settings does with an object.
type Fate struct {
	Deleted bool      `json:"-"`
	Reason  Reason    `json:"reason"`
	Due     time.Time `json:"due,omitzero"`
}

// Fate returns the reason and the time that explain shows.
func (v *Verdict) Fate() Fate { return Fate{!v.IsKept(), v.Reason, v.DueTime()} }

// DueTime is when the object becomes due, or is deleted with its owners. It is zero if no TTL will bring that about.
func (v *Verdict) DueTime() time.Time {
	if !v.IsKept() {
		return v.Due
	}
	if v.dueTime == nil {
		v.dueTime = new(time.Time) // It is zero for now, which ends the recursion where owners form a cycle.
		*v.dueTime = facts.Earlier(v.endOfProtections(), v.DueWithOwners())
		if v.Superseded != nil {
			*v.dueTime = facts.Earlier(*v.dueTime, v.Superseded.Due)
		}
	}
	return *v.dueTime
}

func (v *Verdict) endOfProtections() (last time.Time) {
	for _, stop := range v.Stops() {
		end := stop.Due
		if stop.Reason != JobRunning && slices.Contains(v.parents, stop.Relative) {
			end = stop.Relative.DueTime()
		}
		if end.IsZero() {
			return end
		}
		last = facts.Later(last, end)
	}
	return last
}

// DueWithOwners is when the garbage collector will delete the object, because the last of its owners is deleted.
func (v *Verdict) DueWithOwners() (last time.Time) {
	deletesDependents := func(owner *Verdict) bool { return !owner.Orphans }
	if v.hasOutsideOwner || !slices.ContainsFunc(v.parents, deletesDependents) {
		return last
	}
	for _, owner := range v.parents {
		if owner.DueTime().IsZero() {
			return time.Time{}
		}
		last = facts.Later(last, owner.DueTime())
	}
	return last
}

// IsCutShort reports whether the object is deleted with an owner, before a TTL that someone has chosen for it.
// That is a TTL from an override, or one that is longer than its default.
func (v *Verdict) IsCutShort(defaults Rules) bool {
	clock := v.settingsClock(v.startInFamily())
	isChosen := v.IsOverridden(clock.Key) || clock.TTL > defaults.TTL(clock.Key)
	return isChosen && (clock.Reason == NeverDue || clock.Due.After(facts.Later(v.DueTime(), v.plan.Now)))
}

// Move is how a change of settings affects an object.
type Move string

// The moves. An object that moves sooner or later is kept by both sets of settings for now.
const (
	NoMove Move = ""
	Goes   Move = "goes"
	Stays  Move = "stays"
	Sooner Move = "sooner"
	Later  Move = "later"
)

// MoveBetween compares the fates of one object. A different reason alone is no move.
func MoveBetween(from, to Fate) Move {
	switch {
	case to.Deleted && !from.Deleted:
		return Goes
	case from.Deleted && !to.Deleted:
		return Stays
	case to.Deleted, from.Due.Equal(to.Due):
		return NoMove
	case facts.Earlier(from.Due, to.Due).Equal(to.Due):
		return Sooner
	}
	return Later
}

// DeletesMore reports whether the object is deleted now, or sooner than before.
func (m Move) DeletesMore() bool { return m == Goes || m == Sooner }
