package inspect

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// A tally is one row of a table.
type tally struct {
	*report.Tally
	sources sources
}

// tallies count finished objects by a name.
type tallies map[string]*tally

func (all tallies) of(name string) *tally {
	if all[name] == nil {
		all[name] = &tally{report.Sum(name), sources{}}
	}
	return all[name]
}

func (t *tally) add(v *policy.Verdict) {
	t.Finished++
	t.Oldest = report.Earliest(t.Oldest, v.Finished)
	t.sources.add(v)
	if v.IsKept() {
		t.Kept.Add(string(v.Reason))
	} else {
		t.Due++
	}
}

// addBy counts the object under a word that the filter of that dimension takes.
func (all tallies) addBy(by config.Dimension, v *policy.Verdict) {
	var name string
	switch {
	case by == config.ByCause:
		name = v.Cause()
	case by == config.ByOwner:
		name = cmp.Or(makerOf(v).String(), config.None)
	case by == config.ByNode && v.Kind == facts.Pod:
		name = cmp.Or(v.Evidence.Node, config.None)
	default:
		return
	}
	const others = "(others)"
	for _, small := range makeRoom(all, func(t *tally) int { return t.Finished }) {
		all.of(others).Tally = report.Sum(others, all.of(others).Tally, small.Tally)
	}
	group := all.of(name)
	if group.Finished == 0 {
		group.Namespace = v.Namespace
	} else if group.Namespace != v.Namespace {
		group.Namespace = ""
	}
	group.add(v)
}

// maxGroups bounds the groups that are counted apart, since each of a million pods can have an owner of its own.
const maxGroups = 10_000

// makeRoom removes and returns the smaller half of the groups, once there are maxGroups.
func makeRoom[K comparable, V any](all map[K]V, size func(V) int) (removed []V) {
	if len(all) < maxGroups {
		return nil
	}
	smallestFirst := slices.SortedFunc(maps.Keys(all), func(a, b K) int { return size(all[a]) - size(all[b]) })
	for _, key := range smallestFirst[:maxGroups/2] {
		removed = append(removed, all[key])
		delete(all, key)
	}
	return removed
}

// rows has the largest first. Like each list of an overview it is never nil, which JSON would write as null.
func (all tallies) rows() []*report.Tally {
	rows := []*report.Tally{}
	for _, t := range all {
		t.Mostly = t.sources.mostly()
		rows = append(rows, t.Tally)
	}
	slices.SortFunc(rows, func(a, b *report.Tally) int {
		return cmp.Or(b.Finished+b.Stuck-a.Finished-a.Stuck, cmp.Compare(a.Name, b.Name))
	})
	return rows
}
