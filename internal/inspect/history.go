package inspect

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
)

// Question says what to show of a history. Its zero value asks for all.
type Question struct {
	selection.Selection
	Since time.Time
}

// Answer has the newest records first.
func (q Question) Answer(h *history.History, now time.Time) *report.History {
	answer := &report.History{Time: now, Went: report.Counts{}, Failed: report.Counts{}}
	answer.Runs = append([]history.Run{}, h.Runs...) // JSON would write nil as null
	covers := q.Namespaces.Cover
	for _, count := range h.Counts {
		if covers(count.Namespace) {
			answer.Unnamed += count.Went
		}
	}
	matching := &history.History{}
	for _, o := range h.Objects {
		if covers(o.Namespace) {
			answer.Unnamed--
			if q.matches(o) {
				matching.Add(o)
			}
		}
	}
	answer.Objects = append([]history.Object{}, matching.Objects...)
	slices.SortStableFunc(answer.Objects, func(a, b history.Object) int { return b.Time.Compare(a.Time) })

	if q.Kind == nil && len(q.Names) == 0 && !q.HasFilters() && q.Since.IsZero() {
		matching = h
	}
	for _, count := range matching.Counts {
		if covers(count.Namespace) {
			answer.Total += count.Went
			answer.Went[count.Namespace] += count.Went
			answer.Failed[count.Namespace] += count.Failed
		}
	}
	return answer
}

// matches also finds the pods of a Job by that Job's name.
func (q Question) matches(record history.Object) bool {
	if record.Time.Before(q.Since) {
		return false
	}
	o := objectOf(record)
	if q.Matches(o) {
		return true
	}
	job, ofJob := strings.CutPrefix(record.Owner, "Job/")
	o.Kind, o.Name = facts.Job, job
	return ofJob && len(q.Names) > 0 && q.Matches(o)
}

// A record has only the nearest owner.
// But Kubernetes names a ReplicaSet after its Deployment, and a Job after its CronJob.
var indirectOwners = map[catalog.Kind]*regexp.Regexp{
	"Deployment": regexp.MustCompile(`^ReplicaSet/(.+)-[a-z0-9]+$`),
	"CronJob":    regexp.MustCompile(`^Job/(.+)-\d{8,}$`),
}

func objectOf(record history.Object) selection.Object {
	o := selection.Object{
		Kind:               facts.Pod,
		Namespace:          record.Namespace,
		Name:               record.Name,
		Causes:             record.Causes,
		Node:               record.Node,
		OwnerGroupsUnknown: true,
	}
	if record.Kind == facts.Job.String() {
		o.Kind = facts.Job
	}
	if kind, name, hasOwner := strings.Cut(record.Owner, "/"); hasOwner {
		o.Owners = append(o.Owners, facts.Owner{Kind: catalog.Kind(kind), Name: name})
	}
	for kind, pattern := range indirectOwners {
		if match := pattern.FindStringSubmatch(record.Owner); match != nil {
			o.Owners = append(o.Owners, facts.Owner{Kind: kind, Name: match[1]})
		}
	}
	return o
}
