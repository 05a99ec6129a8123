// Package history records what a release has deleted, and why. It owns the stored format, and decides which records
// give way when that is full.
package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

const (
	// Span is how far back a history goes.
	Span = 14 * OneDay
	// OneDay is the period of a count. Days begin at midnight UTC.
	OneDay = 24 * time.Hour

	maxRuns    = 100
	maxCounts  = 3000
	maxLosses  = 1000
	maxObjects = 10_000

	// Others stands for the namespaces that had no room in the counts or in the list of losses.
	Others = "(others)"
)

// Run says how a run has ended.
type Run struct {
	// ID tells whether a write whose answer was lost has been carried out.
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

// DayOf returns the day that counts a deletion.
func DayOf(namespace string, at time.Time) Day { return Day{at.UTC().Format(time.DateOnly), namespace} }

// Count counts every deleted object, whether or not it has a record. Failed counts those that had failed.
type Count struct {
	Day
	Deleted int `json:"went"`
	Failed  int `json:"failed"`
}

// History is empty as its zero value. The newest run is the last.
type History struct {
	// Began is the time from which it has counted every deletion.
	Began   time.Time
	Runs    []Run
	Counts  map[Day]Count
	Objects []Object
	// Lost has, for each namespace that has lost records, the time of the newest of those.
	Lost map[string]time.Time

	addedBytes int // since the last trim
}

// Add takes an object that has been deleted. Its memory is bounded, however many it takes.
func (h *History) Add(o Object) {
	o.clip()
	h.count(o.asCount())
	h.Began = facts.Earlier(h.Began, o.Time)
	h.Objects = append(h.Objects, o)
	h.addedBytes += o.size()
	if len(h.Objects) >= maxObjects*3/2 || h.addedBytes > maxUnpacked/2 {
		h.rank(o.Time, nil)
		h.keep(h.mostThatFitMemory())
		h.addedBytes = 0
	}
}

func (h *History) count(more Count) {
	if h.Counts == nil {
		h.Counts = map[Day]Count{}
	}
	earlier := h.Counts[more.Day]
	h.Counts[more.Day] = Count{more.Day, earlier.Deleted + more.Deleted, earlier.Failed + more.Failed}
}

// AddUnconfirmed notes that an object may have been deleted, although it has no record.
func (h *History) AddUnconfirmed(namespace string, at time.Time) {
	h.Began = facts.Earlier(h.Began, at)
	h.lose(namespace, at)
}

func (h *History) lose(namespace string, at time.Time) {
	if h.Lost == nil {
		h.Lost = map[string]time.Time{}
	}
	h.Lost[namespace] = facts.Later(h.Lost[namespace], at)
}

// merge adds a later history, and drops what is too old by then.
func (h *History) merge(later *History, now time.Time) {
	oldest := now.Add(-Span).Truncate(OneDay) // Counts are by the day, and records must last as long.
	h.Began = facts.Later(cmp.Or(h.Began, later.Began, now), oldest)
	h.Runs = slices.DeleteFunc(append(h.Runs, later.Runs...), func(r Run) bool { return r.Time.Before(oldest) })
	h.Runs = h.Runs[max(len(h.Runs)-maxRuns, 0):]
	h.Objects = append(h.Objects, later.Objects...)
	h.Objects = slices.DeleteFunc(h.Objects, func(o Object) bool { return o.Time.Before(oldest) })
	for namespace, at := range later.Lost {
		h.lose(namespace, at)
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
			h.count(count)
		}
	}
}

// Recorded counts the records of each day.
func (h *History) Recorded() map[Day]Count {
	recorded := &History{}
	for _, o := range h.Objects {
		recorded.count(o.asCount())
	}
	return recorded.Counts
}

// Totals returns the daily counts. A namespace that had no room for a count gets the number of its records, which is
// taken out of Others.
func (h *History) Totals() map[Day]Count {
	totals := &History{Counts: maps.Clone(h.Counts)}
	for day, recorded := range h.Recorded() {
		deleted, failed := recorded.Deleted-h.Counts[day].Deleted, max(recorded.Failed-h.Counts[day].Failed, 0)
		if deleted > 0 {
			totals.count(Count{day, deleted, failed})
			totals.count(Count{Day{day.Date, Others}, -deleted, -failed})
		}
	}
	maps.DeleteFunc(totals.Counts, func(_ Day, count Count) bool { return count.Deleted <= 0 })
	return totals.Counts
}

// inferCoverage is for a history that does not say when it began or what it has lost, as one that 1.3 wrote does not.
// It errs towards claiming less.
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
			h.lose(day.Namespace, facts.Earlier(end, last))
		}
	}
}
