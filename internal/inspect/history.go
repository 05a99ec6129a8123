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

// HistoryQuery selects records from a history. Its zero value selects all of them.
type HistoryQuery struct {
	selection.Selection
	Since time.Time
}

// Answer returns the matching records, newest first, and their totals.
func (q HistoryQuery) Answer(h *history.History, now time.Time) *report.HistoryAnswer {
	answer := &report.HistoryAnswer{Time: now, Deleted: report.Counts{}, Failed: report.Counts{}}
	answer.Runs = append([]history.Run{}, h.Runs...) // JSON would write nil as null.
	usesCounts := q.Kind == nil && len(q.Names) == 0 && !q.HasFilters()
	if usesCounts {
		q.Since = q.Since.Truncate(history.OneDay)
	}
	answer.Since = facts.Later(q.Since, h.Began)

	matching := &history.History{Objects: []history.Object{}}
	for _, o := range h.Objects {
		if q.Namespaces.Cover(o.Namespace) && q.matches(o) {
			matching.Objects = append(matching.Objects, o)
		}
	}
	answer.Objects = matching.Objects
	slices.SortStableFunc(answer.Objects, func(a, b history.Object) int { return b.Time.Compare(a.Time) })

	counts := matching.Recorded()
	if usesCounts {
		counts = h.Totals()
	}
	for day, count := range counts {
		if q.Namespaces.Cover(day.Namespace) && day.Date >= history.DayOf("", q.Since).Date {
			answer.Total += count.Deleted
			answer.Deleted[day.Namespace] += count.Deleted
			answer.Failed[day.Namespace] += count.Failed
		}
	}

	answer.Complete, answer.CompleteSince = true, answer.Since
	for namespace, until := range h.Lost {
		isSelected := namespace == history.Others || q.Namespaces.Cover(namespace)
		if isSelected && !until.Before(q.Since) {
			answer.Complete = false
			answer.CompleteSince = facts.Later(answer.CompleteSince, until.Add(time.Second))
		}
	}
	return answer
}

// matches reports whether the query selects a record. The name of a Job also selects that Job's pods.
func (q HistoryQuery) matches(record history.Object) bool {
	if record.Time.Before(q.Since) {
		return false
	}
	o := objectOf(record)
	if q.Matches(o) {
		return true
	}
	job, ofJob := strings.CutPrefix(record.Owner, "Job/")
	if !ofJob || len(q.Names) == 0 {
		return false
	}
	o.Kind, o.Name = facts.Job, job
	return q.Matches(o)
}

// indirectOwners infers an indirect owner from the name of the direct owner, which is the only one that a record has.
// Kubernetes names a ReplicaSet after its Deployment, and a Job after its CronJob.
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
