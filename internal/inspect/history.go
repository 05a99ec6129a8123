package inspect

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// Question says what to show of a history. Its zero value asks for all.
type Question struct {
	Namespaces policy.Globs
	config.Objects
	Filter config.Filter
	Since  time.Time
}

// Answer has the newest records first.
func (q Question) Answer(h *history.History, now time.Time) *report.History {
	answer := &report.History{Time: now, Went: report.Counts{}, Failed: report.Counts{}}
	answer.Runs = append([]history.Run{}, h.Runs...) // JSON would write nil as null
	covers := func(namespace string) bool { return len(q.Namespaces) == 0 || q.Namespaces.Match(namespace) }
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

	if q.Kind == nil && len(q.Names)+len(q.Filter) == 0 && q.Since.IsZero() {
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

// A record has only the nearest owner.
// But Kubernetes names a ReplicaSet after its Deployment, and a Job after its CronJob.
var (
	ofDeployment = regexp.MustCompile(`^ReplicaSet(/.+)-[a-z0-9]+$`)
	ofCronJob    = regexp.MustCompile(`^Job(/.+)-\d{8,}$`)
)

func (q Question) matches(o history.Object) bool {
	values := map[config.Dimension][]string{
		config.ByCause: o.Causes,
		config.ByNode:  strings.Fields(o.Node),
		config.ByOwner: strings.Fields(o.Owner + " " + ofDeployment.ReplaceAllString(o.Owner, "Deployment$1") + " " +
			ofCronJob.ReplaceAllString(o.Owner, "CronJob$1")),
	}
	for by, patterns := range q.Filter {
		if !slices.ContainsFunc(patterns, func(pattern string) bool { return by.Matches(pattern, values[by]) }) {
			return false
		}
	}
	return q.Has(o.Kind, o.Name) && !o.Time.Before(q.Since)
}
