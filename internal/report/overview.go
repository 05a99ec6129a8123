package report

import (
	"time"

	"pod-cleanup/internal/facts"
)

// Overview is what overview has found. Each list has its largest entry first.
type Overview struct {
	Context string    `json:"context"`
	Time    time.Time `json:"time"`
	// Release is nil where the settings are no release's.
	Release    *Release `json:"release,omitempty"`
	Namespaces []*Tally `json:"namespaces"`
	// Groups is nil without --by.
	Groups      []*Tally              `json:"groups,omitzero"`
	Quotas      []*Quota              `json:"quotas"`
	Suggestions []*OverviewSuggestion `json:"advice"`
	Stuck       []*StuckGroup         `json:"stuck"`
	// UnknownOwners are the kinds that keep objects, and that are neither in the catalog nor in the settings.
	UnknownOwners []UnknownOwner `json:"unknownOwners,omitempty"`
	// Complete is false where time ran out or a read failed, so that the counts are too low.
	Complete bool `json:"complete"`

	By string `json:"-"`
	// Filtered is true where a filter has chosen what is counted.
	Filtered     bool `json:"-"`
	MaxDeletions int  `json:"-"`
	// WithOwner counts what goes without a DELETE of its own.
	WithOwner   int    `json:"-"`
	KeptByOwner Counts `json:"-"`
}

// Tally counts the objects of one namespace, or of one group.
type Tally struct {
	Name string `json:"name"`
	// Namespace is for a group that lies in only one.
	Namespace string `json:"namespace,omitempty"`
	Finished  int    `json:"finished"`
	Due       int    `json:"due"`
	Kept      Counts `json:"kept"`
	Stuck     int    `json:"stuck"`
	// NeverStarted is what a pendingTTL makes due. It has not finished, so it is not in Due.
	NeverStarted int       `json:"neverStarted"`
	Oldest       time.Time `json:"oldest,omitzero"`
	Mostly       string    `json:"mostly,omitempty"`
}

// Sum adds up some tallies.
func Sum(name string, tallies ...*Tally) *Tally {
	total := &Tally{Name: name, Kept: Counts{}}
	for _, t := range tallies {
		total.Finished += t.Finished
		total.Due += t.Due
		total.Stuck += t.Stuck
		total.NeverStarted += t.NeverStarted
		total.Oldest = facts.Earlier(total.Oldest, t.Oldest)
		for reason, n := range t.Kept {
			total.Kept[reason] += n
		}
	}
	return total
}

// Quota is a limit on the number of pods or Jobs that is nearly reached.
type Quota struct {
	facts.Quota
	Finished int `json:"finished"`
	// Command would make room by deleting that many objects. It is empty if it would delete none.
	Command string `json:"command,omitempty"`
	Deletes int    `json:"deletes"`
	// AtMost is true if a release that overview could not see may protect some of those.
	AtMost bool `json:"atMost,omitempty"`

	// Kept counts the finished objects that the command keeps, by the reason in words.
	Kept Counts `json:"-"`
	// Refusal says why delete would not run, if that is so.
	Refusal error `json:"-"`
}

// UnknownOwner is a kind, and how many objects it keeps.
type UnknownOwner struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}
