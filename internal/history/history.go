// Package history is what went, and why: its stored format, and what gives way when that is full.
package history

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// Span is how far back a history goes.
	Span = 14 * 24 * time.Hour

	maxRuns    = 100
	maxCounts  = 3000
	maxObjects = 10_000

	// Others stands for the namespaces whose counts have had to make room.
	Others = "(others)"
)

// Run is how one has ended.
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
	// Error is the first of the run's.
	Error string `json:"error,omitempty"`
}

// Day is one namespace on one day in UTC.
type Day struct {
	Date      string `json:"date"`
	Namespace string `json:"namespace"`
}

// Count counts all that went, whether or not it has a record.
type Count struct {
	Day
	Went   int `json:"went"`
	Failed int `json:"failed"`
}

// History is empty as its zero value. The newest run is the last.
type History struct {
	Runs    []Run
	Counts  map[Day]Count
	Objects []Object
}

// Add takes an object that has gone. However many do, it holds only so many.
func (h *History) Add(o Object) {
	count := Count{Day: Day{o.Time.Format(time.DateOnly), o.Namespace}, Went: 1}
	if o.rank() == failed {
		count.Failed = 1
	}
	h.count(count)
	h.Objects = append(h.Objects, o)
	if len(h.Objects) >= maxObjects*3/2 {
		h.choose()
	}
}

func (h *History) count(more Count) {
	if h.Counts == nil {
		h.Counts = map[Day]Count{}
	}
	earlier := h.Counts[more.Day]
	h.Counts[more.Day] = Count{more.Day, earlier.Went + more.Went, earlier.Failed + more.Failed}
}

// merge adds a later history, and drops what is too old or too much by then.
func (h *History) merge(later *History, now time.Time) {
	oldest := now.Add(-Span).Truncate(24 * time.Hour) // counts are by the day, and records must last as long
	h.Runs = slices.DeleteFunc(append(h.Runs, later.Runs...), func(r Run) bool { return r.Time.Before(oldest) })
	h.Runs = h.Runs[max(len(h.Runs)-maxRuns, 0):]
	h.Objects = append(h.Objects, later.Objects...)
	h.Objects = slices.DeleteFunc(h.Objects, func(o Object) bool { return o.Time.Before(oldest) })
	h.choose()

	counts := slices.AppendSeq(slices.Collect(maps.Values(h.Counts)), maps.Values(later.Counts))
	slices.SortFunc(counts, func(a, b Count) int { return b.Went - a.Went })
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

// choose keeps the most worthy objects, and puts them in that order. What succeeded comes after all else.
// Namespaces take turns, each with its failures before its disrupted pods, and the newest first.
func (h *History) choose() {
	slices.SortStableFunc(h.Objects, func(a, b Object) int { return cmp.Or(a.rank()-b.rank(), b.Time.Compare(a.Time)) })
	taken := map[string]int{}
	for i := range h.Objects {
		o := &h.Objects[i]
		taken[o.Namespace]++
		o.turn = taken[o.Namespace]
		if o.rank() == succeeded {
			o.turn += len(h.Objects)
		}
	}
	slices.SortStableFunc(h.Objects, func(a, b Object) int { return a.turn - b.turn })
	h.Objects = slices.Delete(h.Objects, min(len(h.Objects), maxObjects), len(h.Objects))
}

const (
	failed = iota
	disruptedOrPending
	succeeded
)

func (o *Object) rank() int {
	switch o.Outcome {
	case "failed":
		return failed
	case "succeeded":
		return succeeded
	}
	return disruptedOrPending
}
