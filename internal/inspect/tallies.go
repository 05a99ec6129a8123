package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// A tally is one row of a table.
type tally struct {
	*report.Tally
	sources sources
	// job is the name of the only Job that it has counted, or whose pods it has.
	job string
}

// tallies count finished objects by a name.
type tallies map[string]*tally

func (all tallies) of(name string) *tally {
	if all[name] == nil {
		all[name] = &tally{Tally: report.Sum(name), sources: sources{}}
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
	group.Namespace = common(group, group.Namespace, v.Namespace)
	if strings.HasSuffix(name, "*") {
		group.job = common(group, group.job, "Job/"+cmp.Or(v.Job, v).Name)
	}
	group.add(v)
}

// common is what all of a group have in common, once it has one more. It is empty where they differ.
func common(group *tally, soFar, next string) string {
	if group.Finished > 0 && soFar != next {
		return ""
	}
	return next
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
		t.Name, t.Mostly = cmp.Or(t.job, t.Name), t.sources.mostly()
		rows = append(rows, t.Tally)
	}
	slices.SortFunc(rows, func(a, b *report.Tally) int {
		return cmp.Or(b.Finished+b.Stuck-a.Finished-a.Stuck, cmp.Compare(a.Name, b.Name))
	})
	return rows
}
