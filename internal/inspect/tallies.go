package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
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

func (t *tally) add(v *policy.Decision) {
	t.Finished++
	t.Oldest = facts.Earlier(t.Oldest, v.FinishedAt)
	t.sources.add(v)
	if v.IsKept() {
		t.Kept.Add(string(v.Reason))
	} else {
		t.Due++
	}
}

// addBy counts the object under a word that the filter of that dimension takes.
func (all tallies) addBy(by selection.Dimension, v *policy.Decision) {
	var name string
	switch {
	case by == selection.ByCause:
		name = v.Cause()
	case by == selection.ByOwner:
		name = cmp.Or(makerOf(v).String(), selection.None)
	case by == selection.ByNode && v.Kind == facts.Pod:
		name = cmp.Or(v.Evidence.Node, selection.None)
	default:
		return
	}
	all.makeRoom()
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

// makeRoom joins the smaller half of the groups into one, once there are maxGroups.
func (all tallies) makeRoom() {
	if len(all) < maxGroups {
		return
	}
	const others = "(others)"
	joined := all.of(others)
	delete(all, others)
	smallestFirst := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return all[a].Finished - all[b].Finished })
	for _, name := range smallestFirst[:maxGroups/2] {
		joined.Tally = report.Sum(others, joined.Tally, all[name].Tally)
		delete(all, name)
	}
	all[others] = joined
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
