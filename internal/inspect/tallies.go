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
	causes causeGroups
	// job is set if all the counted objects are one Job or its pods. It is the name of that Job.
	job string
}

// tallies counts finished objects by the name of their namespace or group.
type tallies map[string]*tally

func (all tallies) of(name string) *tally {
	if all[name] == nil {
		all[name] = &tally{Tally: report.Sum(name), causes: causeGroups{}}
	}
	return all[name]
}

func (t *tally) add(v *policy.Decision) {
	t.Finished++
	t.Oldest = facts.Earlier(t.Oldest, v.FinishedAt)
	t.causes.add(v)
	if v.IsKept() {
		t.Kept.Add(string(v.Reason))
	} else {
		t.Due++
	}
}

// addBy counts the object in its group for --by. The group's name is a valid value for the filter of that dimension.
func (all tallies) addBy(by selection.Dimension, v *policy.Decision) {
	var name string
	switch {
	case by == selection.ByCause:
		name = v.Cause()
	case by == selection.ByOwner:
		name = cmp.Or(workloadOf(v).String(), selection.None)
	case by == selection.ByNode && v.Kind == facts.Pod:
		name = cmp.Or(v.Evidence.Node, selection.None)
	default:
		return
	}
	all.mergeSmallest()
	group := all.of(name)
	group.Namespace = sharedValue(group, group.Namespace, v.Namespace)
	if strings.HasSuffix(name, "*") {
		group.job = sharedValue(group, group.job, "Job/"+cmp.Or(v.Job, v).Name)
	}
	group.add(v)
}

// sharedValue returns the value that all members of a group have, including a new member whose value is next. It
// returns an empty string if they differ.
func sharedValue(group *tally, soFar, next string) string {
	if group.Finished > 0 && soFar != next {
		return ""
	}
	return next
}

// maxGroups limits the groups that are counted separately, since each of a million pods can have a different owner.
const maxGroups = 10_000

// mergeSmallest merges the smaller half of the groups into one, once there are maxGroups of them.
func (all tallies) mergeSmallest() {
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

// rows returns the tallies, largest first. Like every list in an overview, the result is never nil, because JSON would
// write nil as null.
func (all tallies) rows() []*report.Tally {
	rows := []*report.Tally{}
	for _, t := range all {
		t.Name = cmp.Or(t.job, t.Name)
		t.Mostly = t.causes.mostly()
		rows = append(rows, t.Tally)
	}
	slices.SortFunc(rows, func(a, b *report.Tally) int {
		return cmp.Or(b.Finished+b.Stuck-a.Finished-a.Stuck, cmp.Compare(a.Name, b.Name))
	})
	return rows
}
