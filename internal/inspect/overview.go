package inspect

import (
	"context"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// Overview judges some namespaces as a run would. It also groups by a dimension, unless that is empty.
func (in Inspector) Overview(
	ctx context.Context, where policy.Scope, by config.Dimension,
) (*report.Overview, survey.Findings) {
	o := &report.Overview{By: string(by), Filtered: len(in.Filter) > 0, KeptByOwner: report.Counts{}}
	namespaces, groups, unknown := tallies{}, tallies{}, report.Counts{}
	stuck, finished, adviser := in.newStuck(ctx), finishedCounts{}, newAdviser(in.Settings)
	query := in.query(where)
	query.Quotas = true
	found := survey.Survey(ctx, in.Reader, query, func(share survey.Share) {
		plan := policy.Decide(share.Snapshot, in.Settings, nil)
		for _, v := range plan.Verdicts {
			if v.Ended() {
				finished[kindInNamespace{v.Namespace, v.Kind}]++
			}
			if !share.Chosen(v.Record) {
				continue
			}
			if stuck.add(v, share) {
				namespaces.of(v.Namespace).Stuck++
			}
			if v.Reason == policy.NeverStarted {
				namespaces.of(v.Namespace).NeverStarted++
			}
			if v.Ended() {
				namespaces.of(v.Namespace).add(v)
				groups.addBy(by, v)
				countOwners(o, unknown, v)
			}
		}
		adviser.try(share, plan)
	})

	o.Time, o.Complete = found.Now.Truncate(time.Second), found.Complete()
	o.Namespaces, o.Advice = namespaces.rows(), adviser.advice()
	o.Quotas = finished.fullQuotas(found.Namespaces.Covered)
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

func countOwners(o *report.Overview, unknown report.Counts, v *policy.Verdict) {
	switch {
	case v.With != nil:
		o.WithOwner++
	case v.Reason == policy.Owned && v.Owner != nil && (v.Relative == nil || !v.Relative.Ended()):
		o.KeptByOwner.Add(v.Owner.Kind.Short())
		if catalog.Find(v.Owner.Kind).Class == catalog.Unknown && !v.Rules.Awaits(v.Owner.Kind) {
			unknown.Add(string(v.Owner.Kind))
		}
	}
}
