package report

import (
	"time"

	"pod-cleanup/internal/facts"
)

// Overview is the result of the command "overview". Each list has its largest entry first.
type Overview struct {
	Context string    `json:"context"`
	Time    time.Time `json:"time"`
	// Release is nil if the settings don't come from a release.
	Release    *Release `json:"release,omitempty"`
	Namespaces []*Tally `json:"namespaces"`
	// Groups is nil without --by.
	Groups      []*Tally              `json:"groups,omitzero"`
	Quotas      []*Quota              `json:"quotas"`
	Suggestions []*OverviewSuggestion `json:"advice"`
	Stuck       []*StuckGroup         `json:"stuck"`
	// UnknownOwners are the kinds of owner that protect objects, and that are neither in the catalog nor
	// in the settings.
	UnknownOwners []UnknownOwner `json:"unknownOwners,omitempty"`
	// Complete is false if the timeout was reached or a read failed. The counts are then too low.
	Complete bool `json:"complete"`

	By string `json:"-"`
	// Filtered is true if only the objects that match a filter were counted.
	Filtered     bool `json:"-"`
	MaxDeletions int  `json:"-"`
	// WithOwner counts the objects that the garbage collector would delete with their owner.
	WithOwner   int    `json:"-"`
	KeptByOwner Counts `json:"-"`
}

// Tally counts the objects of one namespace, or of one group.
type Tally struct {
	Name string `json:"name"`
	// Namespace is set for a group whose objects are all in one namespace.
	Namespace string `json:"namespace,omitempty"`
	Finished  int    `json:"finished"`
	Due       int    `json:"due"`
	Kept      Counts `json:"kept"`
	Stuck     int    `json:"stuck"`
	// NeverStarted counts the objects that are due because of a pendingTTL. They have not finished, so
	// Due excludes them.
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
	// Command is a command that would make room by deleting Deletes objects. It is empty if it would delete none.
	Command string `json:"command,omitempty"`
	Deletes int    `json:"deletes"`
	// AtMost is true if Deletes is an upper bound, because a release that could not be read may protect some objects.
	AtMost bool `json:"atMost,omitempty"`

	// Kept counts the finished objects that the command keeps, by the sentence that explains why.
	Kept Counts `json:"-"`
	// Refusal is set if "delete" would refuse to run, and has the reason.
	Refusal error `json:"-"`
}

// UnknownOwner is a kind of owner, and the number of objects that it protects.
type UnknownOwner struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}
