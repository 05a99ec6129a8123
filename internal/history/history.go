// Package history records what a release has deleted, and why. It owns the stored format, and decides which records are
// dropped when the history is full.
package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

const (
	// MaxAge is how long the history keeps a record.
	MaxAge = 14 * OneDay
	// OneDay is the period of a count. Days begin at midnight UTC.
	OneDay = 24 * time.Hour

	maxRuns    = 100
	maxCounts  = 3000
	maxLosses  = 1000
	maxObjects = 10_000

	// Others replaces the names of the namespaces that do not fit in the counts or in the list of losses.
	Others = "(others)"
)

// Run is the result of one run.
type Run struct {
	// ID lets a retry detect that an earlier write succeeded, although its response was lost.
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Version   string    `json:"version"`
	Success   bool      `json:"success"`
	Deleted   int       `json:"deleted"`
	WithOwner int       `json:"withOwner"`
	Failed    int       `json:"failed"`
	Remaining int       `json:"remaining"`
	// Error is the run's first error.
	Error string `json:"error,omitempty"`
}

// Day is one namespace on one day in UTC.
type Day struct {
	Date      string `json:"date"`
	Namespace string `json:"namespace"`
}

// DayOf returns the Day under which a deletion is counted.
func DayOf(namespace string, at time.Time) Day { return Day{at.UTC().Format(time.DateOnly), namespace} }

// Count has the totals of one Day. Deleted counts every deleted object, even if it has no record. Failed counts the
// deleted objects whose outcome was "failed".
type Count struct {
	Day
	Deleted int `json:"went"`
	Failed  int `json:"failed"`
}

// History contains runs, daily counts and records of deleted objects. The zero value is an empty history.
// The newest run is last.
type History struct {
	// Began is the time since which every deletion has been counted.
	Began   time.Time
	Runs    []Run
	Counts  map[Day]Count
	Objects []Object
	// Lost has, for each namespace with missing records, the time of the newest missing record.
	Lost map[string]time.Time

	addedBytes int // since the last trim
}

// Add records a deleted object. It drops records when there are too many, so that memory use stays bounded.
func (h *History) Add(o Object) {
	o.clip()
	h.addCount(o.asCount())
	h.Began = facts.Earlier(h.Began, o.Time)
	h.Objects = append(h.Objects, o)
	h.addedBytes += o.size()
	if len(h.Objects) >= maxObjects*3/2 || h.addedBytes > maxUnpacked/2 {
		h.sortByPriority(o.Time, nil)
		h.keepFirst(h.countThatFitsInMemory())
		h.addedBytes = 0
	}
}

func (h *History) addCount(more Count) {
	if h.Counts == nil {
		h.Counts = map[Day]Count{}
	}
	earlier := h.Counts[more.Day]
	h.Counts[more.Day] = Count{more.Day, earlier.Deleted + more.Deleted, earlier.Failed + more.Failed}
}

// AddUnconfirmed notes that an object may have been deleted, although it has no record.
func (h *History) AddUnconfirmed(namespace string, at time.Time) {
	h.Began = facts.Earlier(h.Began, at)
	h.recordLoss(namespace, at)
}

func (h *History) recordLoss(namespace string, at time.Time) {
	if h.Lost == nil {
		h.Lost = map[string]time.Time{}
	}
	h.Lost[namespace] = facts.Later(h.Lost[namespace], at)
}

// merge adds a later history, and drops everything that is older than MaxAge.
func (h *History) merge(later *History, now time.Time) {
	oldest := now.Add(-MaxAge).Truncate(OneDay) // Counts cover whole days, so records must too.
	h.Began = facts.Later(cmp.Or(h.Began, later.Began, now), oldest)
	h.Runs = slices.DeleteFunc(append(h.Runs, later.Runs...), func(r Run) bool { return r.Time.Before(oldest) })
	h.Runs = h.Runs[max(len(h.Runs)-maxRuns, 0):]
	h.Objects = append(h.Objects, later.Objects...)
	h.Objects = slices.DeleteFunc(h.Objects, func(o Object) bool { return o.Time.Before(oldest) })
	for namespace, at := range later.Lost {
		h.recordLoss(namespace, at)
	}
	maps.DeleteFunc(h.Lost, func(_ string, at time.Time) bool { return at.Before(oldest) })

	counts := slices.AppendSeq(slices.Collect(maps.Values(h.Counts)), maps.Values(later.Counts))
	slices.SortFunc(counts, func(a, b Count) int { return b.Deleted - a.Deleted })
	h.Counts = nil
	for _, count := range counts {
		if _, known := h.Counts[count.Day]; !known && len(h.Counts) >= maxCounts {
			count.Namespace = Others
		}
		if count.Date >= oldest.Format(time.DateOnly) {
			h.addCount(count)
		}
	}
}

// Recorded counts the records of each day.
func (h *History) Recorded() map[Day]Count {
	recorded := &History{}
	for _, o := range h.Objects {
		recorded.addCount(o.asCount())
	}
	return recorded.Counts
}

// Totals returns the daily counts. If a namespace's count was merged into Others, the namespace gets the number of its
// records instead, and that number is subtracted from Others.
func (h *History) Totals() map[Day]Count {
	totals := &History{Counts: maps.Clone(h.Counts)}
	for day, recorded := range h.Recorded() {
		deleted := recorded.Deleted - h.Counts[day].Deleted
		failed := max(recorded.Failed-h.Counts[day].Failed, 0)
		if deleted > 0 {
			totals.addCount(Count{day, deleted, failed})
			totals.addCount(Count{Day{day.Date, Others}, -deleted, -failed})
		}
	}
	maps.DeleteFunc(totals.Counts, func(_ Day, count Count) bool { return count.Deleted <= 0 })
	return totals.Counts
}

// inferCoverage estimates Began and Lost for a history that lacks them, such as one that version 1.3 wrote. If in
// doubt, it treats records as missing.
func (h *History) inferCoverage() {
	var last time.Time
	for _, run := range h.Runs {
		h.Began, last = facts.Earlier(h.Began, run.Time), facts.Later(last, run.Time)
	}
	for _, o := range h.Objects {
		h.Began, last = facts.Earlier(h.Began, o.Time), facts.Later(last, o.Time)
	}
	recorded := h.Recorded()
	for day, count := range h.Totals() {
		start, err := time.Parse(time.DateOnly, day.Date)
		if end := start.Add(OneDay); err == nil && count.Deleted > recorded[day].Deleted {
			h.Began = facts.Earlier(h.Began, start)
			h.recordLoss(day.Namespace, facts.Earlier(end, last))
		}
	}
}
