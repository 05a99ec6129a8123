package inspect

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// "overview" shows a quota if at least nearlyFullPercent of it is used.
const nearlyFullPercent = 80

func isNearlyFull(q facts.Quota) bool {
	return q.Used > 0 && 100*int64(q.Used) >= nearlyFullPercent*int64(q.Hard)
}

type kindInNamespace struct {
	namespace string
	kind      facts.Kind
}

// quotas finds the quotas that are nearly full, and evaluates the delete command that would make room in each.
// It ignores the selection, because a quota counts every object.
type quotas struct {
	inv      *invocation.Invocation
	cleanups map[kindInNamespace]*quotaCleanup
}

// A quotaCleanup is the delete command for one kind in one namespace, and the result that it would have.
type quotaCleanup struct {
	// command is nil if "delete" would refuse to run. err then has the reason.
	command           *invocation.Invocation
	err               error
	finished, deleted int
	kept              report.Counts
}

func (q quotas) add(batch survey.Batch) {
	byNamespace := map[string][]*facts.Record{}
	for _, r := range batch.Records {
		if slices.ContainsFunc(batch.Namespaces[r.Namespace].Quotas, isNearlyFull) {
			byNamespace[r.Namespace] = append(byNamespace[r.Namespace], r)
		}
	}
	for name, records := range byNamespace {
		ns, snapshot := batch.Namespaces[name], batch.Snapshot
		snapshot.Records = records
		for _, kind := range []facts.Kind{facts.Job, facts.Pod} {
			isFull := func(quota facts.Quota) bool { return quota.Kind == kind && isNearlyFull(quota) }
			if slices.ContainsFunc(ns.Quotas, isFull) {
				q.cleanupFor(ns, kind).evaluate(snapshot, kind)
			}
		}
	}
}

func (q quotas) cleanupFor(ns *facts.Namespace, kind facts.Kind) *quotaCleanup {
	key := kindInNamespace{ns.Name, kind}
	if q.cleanups[key] == nil {
		command, err := q.inv.DeleteAll(kind, ns)
		q.cleanups[key] = &quotaCleanup{command: command, err: err, kept: report.Counts{}}
	}
	return q.cleanups[key]
}

func (r *quotaCleanup) evaluate(snapshot policy.Snapshot, kind facts.Kind) {
	isChosen := func(record *facts.Record) bool { return record.Kind == kind && record.IsFinished() }
	for _, record := range snapshot.Records {
		if isChosen(record) {
			r.finished++
		}
	}
	if r.command == nil {
		return
	}
	request := &policy.Request{Chosen: isChosen, OlderThan: r.command.OlderThan}
	for _, v := range policy.Decide(snapshot, &r.command.Config.Settings, request).Decisions {
		if v.IsDue() {
			r.deleted++
		} else if isChosen(v.Record) {
			r.kept.Add(report.WhyDeleteKeeps(v, nil))
		}
	}
}

// rows returns the quotas that are nearly full, starting with the one that has the least room left.
func (q quotas) rows(namespaces map[string]*facts.Namespace) []*report.Quota {
	rows := []*report.Quota{}
	for _, name := range slices.Sorted(maps.Keys(namespaces)) {
		for _, quota := range namespaces[name].Quotas {
			if isNearlyFull(quota) {
				rows = append(rows, q.cleanups[kindInNamespace{name, quota.Kind}].row(quota))
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *report.Quota) int { return cmp.Compare(a.Hard-a.Used, b.Hard-b.Used) })
	return rows
}

// row returns the report for one quota. The receiver is nil for a namespace that has no finished objects.
func (r *quotaCleanup) row(quota facts.Quota) *report.Quota {
	row := &report.Quota{Quota: quota}
	if r == nil {
		return row
	}
	row.Finished = min(r.finished, quota.Used) // A quota with scopes counts only some pods.
	row.Kept, row.Refusal = r.kept, r.err
	if r.deleted > 0 {
		row.Command = r.command.Line.String()
		row.AtMost = r.command.MayMissReleases()
		row.Deletes = min(r.deleted, cmp.Or(r.command.MaxDeletions, r.deleted))
	}
	return row
}
