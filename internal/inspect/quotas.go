package inspect

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/report"
)

// finishedCounts counts finished objects by namespace and kind. It goes by no filter, since a quota counts everything.
type finishedCounts map[kindInNamespace]int

type kindInNamespace struct {
	namespace string
	kind      facts.Kind
}

// fullQuotas has those that are 80% used, and the fullest first.
func (counts finishedCounts) fullQuotas(namespaces map[string]*facts.Namespace) []*report.Quota {
	rows := []*report.Quota{}
	for _, name := range slices.Sorted(maps.Keys(namespaces)) {
		for _, q := range namespaces[name].Quotas {
			if q.Used > 0 && 5*int64(q.Used) >= 4*int64(q.Hard) {
				finished := min(counts[kindInNamespace{name, q.Kind}], q.Used) // a quota with scopes counts only some pods
				rows = append(rows, &report.Quota{Quota: q, Finished: finished})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *report.Quota) int { return cmp.Compare(a.Hard-a.Used, b.Hard-b.Used) })
	return rows
}
