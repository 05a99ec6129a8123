package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// This file predicts when a kept object will be deleted. Nothing here decides what a run deletes.

// A Forecast says whether and when one set of settings deletes an object.
type Forecast struct {
	Deleted bool      `json:"-"`
	Reason  Reason    `json:"reason"`
	DueAt   time.Time `json:"due,omitzero"`
}

// Forecast returns the reason and the time that explain shows.
func (d *Decision) Forecast() Forecast { return Forecast{!d.IsKept(), d.Reason, d.DueAt()} }

// DueAt is when the object becomes due, or is deleted with its owners. It is zero if waiting will not delete it.
func (d *Decision) DueAt() time.Time {
	if !d.IsKept() {
		return d.ExpiresAt
	}
	if d.dueAt == nil {
		d.dueAt = new(time.Time) // It is zero for now, which ends the recursion where owners form a cycle.
		*d.dueAt = facts.Earlier(d.endOfProtections(), d.DueWithOwners())
		if d.Superseded != nil {
			*d.dueAt = facts.Earlier(*d.dueAt, d.Superseded.ExpiresAt)
		}
	}
	return *d.dueAt
}

// endOfProtections is when the last of the blockers ends. It is zero if one of them does not end by itself.
func (d *Decision) endOfProtections() (last time.Time) {
	for _, blocker := range d.Blockers() {
		end := blocker.ExpiresAt
		if blocker.Reason != JobRunning && slices.Contains(d.linkedOwners, blocker.Relative) {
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
func (d *Decision) DueWithOwners() (last time.Time) {
	if !d.mayBeCollected() {
		return last
	}
	for _, owner := range d.linkedOwners {
		if owner.DueAt().IsZero() {
			return time.Time{}
		}
		last = facts.Later(last, owner.DueAt())
	}
	return last
}

// IsCutShort reports whether the object is deleted with an owner, before a TTL that someone has chosen for it.
// That is a TTL from an override, or one that differs from its default.
func (d *Decision) IsCutShort(defaults Retention) bool {
	timer := d.settingsTimer(d.startInFamily())
	isChosen := d.IsOverridden(timer.Key) || timer.TTL != defaults.TTL(timer.Key)
	return isChosen && (timer.Reason == NeverDue || timer.ExpiresAt.After(facts.Later(d.DueAt(), d.plan.Now)))
}

// Effect is how a change of settings affects an object.
type Effect string

// The effects. With Sooner and Later, both sets of settings keep the object for now.
const (
	NoEffect   Effect = ""
	NowDeleted Effect = "goes"
	NowKept    Effect = "stays"
	Sooner     Effect = "sooner"
	Later      Effect = "later"
)

// EffectBetween compares two forecasts for one object. A different reason alone is no effect.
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
func (e Effect) DeletesMore() bool { return e == NowDeleted || e == Sooner }
