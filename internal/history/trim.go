package history

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// This file decides which records are dropped when a history is full.

// sortByPriority sorts the records so that those to drop first are at the end. The namespace that uses the most bytes
// loses records first. ratios has the compression ratio of each namespace, and may be nil.
func (h *History) sortByPriority(now time.Time, ratios map[string]float64) {
	slices.SortStableFunc(h.Objects, func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), b.priority()-a.priority(), b.Time.Compare(a.Time))
	})
	for from, to := 0, 0; from < len(h.Objects); from = to {
		namespace := h.Objects[from].Namespace
		for to < len(h.Objects) && h.Objects[to].Namespace == namespace {
			to++
		}
		setCumulativeSizes(h.Objects[from:to], now.Add(-OneDay), cmp.Or(ratios[namespace], 1))
	}
	slices.SortStableFunc(h.Objects, func(a, b Object) int { return cmp.Compare(a.cumulativeSize, b.cumulativeSize) })
}

func (o *Object) priority() int {
	if o.hasFailed() {
		return 1
	}
	return 0
}

// setCumulativeSizes sets cumulativeSize for the records of one namespace. That is the compressed size of a record and
// of all the records that are kept in preference to it. The records must be sorted by priority. They are kept in that
// order, except that up to half of the bytes are reserved for recent records.
func setCumulativeSizes(records []Object, recentSince time.Time, ratio float64) {
	var byPriority, recent []*Object
	for i := range records {
		records[i].cumulativeSize = 0
		byPriority = append(byPriority, &records[i])
		if records[i].Time.After(recentSince) {
			recent = append(recent, &records[i])
		}
	}
	for bytes, recentBytes := 0, 0; len(byPriority) > 0; {
		from := &byPriority
		if len(recent) > 0 && 2*recentBytes < bytes {
			from = &recent
		}
		o := (*from)[0]
		*from = (*from)[1:]
		if o.cumulativeSize > 0 { // It is in both lists.
			continue
		}
		bytes += o.size()
		if o.Time.After(recentSince) {
			recentBytes += o.size()
		}
		o.cumulativeSize = float64(bytes) * ratio
	}
}

func (h *History) countThatFitsInMemory() int {
	bytes := 0
	for i, o := range h.Objects {
		bytes += o.size()
		if i == maxObjects || bytes > maxUnpacked {
			return i
		}
	}
	return len(h.Objects)
}

// keepFirst drops all records except the first n, and records the losses.
func (h *History) keepFirst(n int) {
	h.recordLosses(h.Objects[n:])
	h.Objects = slices.Delete(h.Objects, n, len(h.Objects))
}

func (h *History) recordLosses(dropped []Object) {
	for _, o := range dropped {
		h.recordLoss(o.Namespace, o.Time)
	}
}

// limitLosses merges the oldest losses into Others, which applies to every namespace.
func (h *History) limitLosses() {
	newestFirst := slices.SortedFunc(maps.Keys(h.Lost), func(a, b string) int { return h.Lost[b].Compare(h.Lost[a]) })
	for _, namespace := range newestFirst[min(len(newestFirst), maxLosses):] {
		at := h.Lost[namespace]
		delete(h.Lost, namespace)
		h.recordLoss(Others, at)
	}
}

// encodeToFit returns the stored form of the history, with as many records as fit.
func (h *History) encodeToFit(now time.Time) []byte {
	h.sortByPriority(now, h.compressionRatios())
	h.keepFirst(h.countThatFitsInMemory())
	data, fits := h.encodeFirst(len(h.Objects))
	if fits {
		return data
	}
	// Each attempt compresses megabytes, so the binary search stops within one percent of the best result.
	var best []byte
	enough, tooMany := 0, len(h.Objects)
	for tooMany-enough > 1+tooMany/100 {
		middle := (enough + tooMany) / 2
		if data, fits := h.encodeFirst(middle); fits {
			enough, best = middle, data
		} else {
			tooMany = middle
		}
	}
	if best == nil { // No attempt fitted, so store no records.
		best, _ = h.encodeFirst(0)
	}
	return best
}

// encodeFirst returns the stored form of the history with only its first n records. It does not change h.
func (h *History) encodeFirst(n int) (data []byte, fits bool) {
	part := History{Began: h.Began, Runs: h.Runs, Counts: h.Counts, Objects: h.Objects[:n], Lost: maps.Clone(h.Lost)}
	part.recordLosses(h.Objects[n:])
	part.limitLosses()
	return part.encode()
}
