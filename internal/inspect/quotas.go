package inspect

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// quotas says what pod-cleanup delete would do where a quota is nearly full.
type quotas map[counted]*report.Quota

type counted struct {
	namespace string
	kind      facts.Kind
}

func isNearlyFull(q facts.Quota) bool { return q.Used > 0 && 5*int64(q.Used) >= 4*int64(q.Hard) }

func (all quotas) of(key counted) *report.Quota {
	if all[key] == nil {
		all[key] = &report.Quota{Staying: report.Counts{}}
	}
	return all[key]
}

// add goes by no filter, since a quota counts everything.
func (all quotas) add(share survey.Share, settings *policy.Settings) {
	for _, kind := range []facts.Kind{facts.Job, facts.Pod} {
		isFull := func(q facts.Quota) bool { return q.Kind == kind && isNearlyFull(q) }
		chosen := func(r *facts.Record) bool {
			return r.Kind == kind && r.Ended() && slices.ContainsFunc(share.Namespaces[r.Namespace].Quotas, isFull)
		}
		if !slices.ContainsFunc(share.Records, chosen) {
			continue
		}
		for _, v := range policy.Decide(share.Snapshot, settings,
			&policy.Request{Chosen: chosen, OlderThan: policy.MinAge}).Verdicts {
			if chosen(v.Record) {
				countIn(all.of(counted{v.Namespace, kind}), v)
			}
		}
	}
}

func countIn(q *report.Quota, v *policy.Verdict) {
	q.Finished++
	if v.IsKept() {
		q.Staying.Add(report.Why(v))
	} else {
		q.Freed++
	}
}

// rows has the fullest first.
func (all quotas) rows(namespaces map[string]*facts.Namespace) []*report.Quota {
	rows := []*report.Quota{}
	for _, name := range slices.Sorted(maps.Keys(namespaces)) {
		for _, q := range namespaces[name].Quotas {
			if isNearlyFull(q) {
				row := *all.of(counted{name, q.Kind})
				row.Namespace, row.Name, row.Resource, row.Used, row.Hard = name, q.Name, q.Resource, q.Used, q.Hard
				row.Finished = min(row.Finished, q.Used) // a quota with scopes counts only some pods
				rows = append(rows, &row)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *report.Quota) int { return cmp.Compare(a.Hard-a.Used, b.Hard-b.Used) })
	return rows
}
