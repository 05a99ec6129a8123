package inspect

import (
	"context"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// Overview evaluates the invocation's namespaces as a run would.
func (in Inspector) Overview(ctx context.Context, inv *invocation.Invocation) (*report.Overview, survey.Findings) {
	by := inv.By
	o := &report.Overview{
		Context:      inv.Cluster.Name,
		By:           string(by),
		Filtered:     in.Selection.HasFilters() || in.Selection.Kind != nil,
		MaxDeletions: inv.MaxDeletions,
		KeptByOwner:  report.Counts{},
	}
	namespaces, groups, unknown := tallies{}, tallies{}, report.Counts{}
	stuck := in.newStuckTracker(ctx)
	suggester := newOverviewSuggester()
	quotas := quotas{inv, map[kindInNamespace]*quotaCleanup{}}
	query := in.query(inv.Where)
	query.Quotas, query.OtherScopes = true, inv.VisibleScopes()
	found := survey.Survey(ctx, in.Reader, query, func(batch survey.Batch) {
		quotas.add(batch)
		plan := policy.Decide(batch.Snapshot, in.Settings, nil)
		for _, v := range plan.Decisions {
			if !batch.Chosen(v.Record) {
				continue
			}
			if stuck.add(v, batch) {
				namespaces.of(v.Namespace).Stuck++
			}
			if v.Reason == policy.NeverStarted {
				namespaces.of(v.Namespace).NeverStarted++
			}
			if v.IsFinished() {
				namespaces.of(v.Namespace).add(v)
				groups.addBy(by, v)
				countOwners(o, unknown, v)
			}
		}
		suggester.add(batch, plan)
	})

	o.Time, o.Complete = found.Now.Truncate(time.Second), found.Complete()
	o.Namespaces = namespaces.rows()
	o.Suggestions = suggester.suggestions(ctx, in)
	o.Quotas = quotas.rows(found.Namespaces.Covered)
	o.Stuck = slices.AppendSeq([]*report.StuckGroup{}, maps.Values(stuck.groups))
	slices.SortFunc(o.Stuck, report.LargestFirst)
	if by != "" {
		o.Groups = groups.rows()
	}
	for _, kind := range unknown.MostFirst() {
		o.UnknownOwners = append(o.UnknownOwners, report.UnknownOwner{Kind: kind, Count: unknown[kind]})
	}
	return o, found
}

func countOwners(o *report.Overview, unknown report.Counts, v *policy.Decision) {
	isKeptByOwner := v.Reason == policy.Owned && v.Owner != nil
	hasFinishedRelative := v.Relative != nil && v.Relative.IsFinished()
	switch {
	case v.DeletedWithOwner != nil:
		o.WithOwner++
	case isKeptByOwner && !hasFinishedRelative:
		o.KeptByOwner.Add(v.Owner.Kind.Short())
		if catalog.Find(v.Owner.Kind).Class == catalog.Unknown && !v.Retention.Awaits(v.Owner.Kind) {
			unknown.Add(string(v.Owner.Kind))
		}
	}
}
