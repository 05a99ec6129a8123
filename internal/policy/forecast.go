package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// This file predicts when a kept object will be deleted. Nothing here decides what a run deletes.

// Forecast is what one set of settings does with an object.
type Forecast struct {
	Deleted bool      `json:"-"`
	Reason  Reason    `json:"reason"`
	DueAt   time.Time `json:"due,omitzero"`
}

// Forecast returns the reason and the time that explain shows.
func (v *Decision) Forecast() Forecast { return Forecast{!v.IsKept(), v.Reason, v.DueAt()} }

// DueAt is when the object becomes due, or is deleted with its owners. It is zero if no TTL will bring that about.
func (v *Decision) DueAt() time.Time {
	if !v.IsKept() {
		return v.ExpiresAt
	}
	if v.dueAt == nil {
		v.dueAt = new(time.Time) // It is zero for now, which ends the recursion where owners form a cycle.
		*v.dueAt = facts.Earlier(v.endOfProtections(), v.DueWithOwners())
		if v.Superseded != nil {
			*v.dueAt = facts.Earlier(*v.dueAt, v.Superseded.ExpiresAt)
		}
	}
	return *v.dueAt
}

func (v *Decision) endOfProtections() (last time.Time) {
	for _, blocker := range v.Blockers() {
		end := blocker.ExpiresAt
		if blocker.Reason != JobRunning && slices.Contains(v.linkedOwners, blocker.Relative) {
			end = blocker.Relative.DueAt()
		}
		if end.IsZero() {
			return end
		}
		last = facts.Later(last, end)
	}
	return last
}

// DueWithOwners is when the garbage collector will delete the object, because the last of its owners is deleted.
func (v *Decision) DueWithOwners() (last time.Time) {
	deletesDependents := func(owner *Decision) bool { return !owner.Orphans }
	if v.hasOutsideOwner || !slices.ContainsFunc(v.linkedOwners, deletesDependents) {
		return last
	}
	for _, owner := range v.linkedOwners {
		if owner.DueAt().IsZero() {
			return time.Time{}
		}
		last = facts.Later(last, owner.DueAt())
	}
	return last
}

// IsCutShort reports whether the object is deleted with an owner, before a TTL that someone has chosen for it.
// That is a TTL from an override, or one that is longer than its default.
func (v *Decision) IsCutShort(defaults Retention) bool {
	timer := v.settingsTimer(v.startInFamily())
	isChosen := v.IsOverridden(timer.Key) || timer.TTL > defaults.TTL(timer.Key)
	return isChosen && (timer.Reason == NeverDue || timer.ExpiresAt.After(facts.Later(v.DueAt(), v.plan.Now)))
}

// Effect is how a change of settings affects an object.
type Effect string

// The moves. An object that moves sooner or later is kept by both sets of settings for now.
const (
	NoEffect   Effect = ""
	NowDeleted Effect = "goes"
	NowKept    Effect = "stays"
	Sooner     Effect = "sooner"
	Later      Effect = "later"
)

// EffectBetween compares the fates of one object. A different reason alone is no move.
func EffectBetween(from, to Forecast) Effect {
	switch {
	case to.Deleted && !from.Deleted:
		return NowDeleted
	case from.Deleted && !to.Deleted:
		return NowKept
	case to.Deleted, from.DueAt.Equal(to.DueAt):
		return NoEffect
	case facts.Earlier(from.DueAt, to.DueAt).Equal(to.DueAt):
		return Sooner
	}
	return Later
}

// DeletesMore reports whether the object is deleted now, or sooner than before.
func (m Effect) DeletesMore() bool { return m == NowDeleted || m == Sooner }
