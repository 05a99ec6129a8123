package inspect

import (
	"context"
	"slices"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// Diff reads the cluster once, and evaluates each batch with the old settings and with the inspector's. If only is not
// empty, Diff compares just the namespaces that match it. It calls changed for each object whose forecast differs.
func (in Inspector) Diff(
	ctx context.Context, old *policy.Settings, only policy.Globs, changed func(report.Change),
) (*report.Diff, survey.Findings) {
	query := survey.Query{Settings: []*policy.Settings{old, in.Settings}}
	query.Where = []policy.Scope{old.Scope, in.Settings.Scope}
	countsAcrossNamespaces := old.Threshold > 0 || in.Settings.Threshold > 0
	if len(only) > 0 && !countsAcrossNamespaces {
		query.Where = []policy.Scope{{Namespaces: only}}
	}
	d := &report.Diff{
		Only:        only,
		Total:       map[policy.Effect]int{},
		ByNamespace: map[string]map[policy.Effect]int{},
		Mostly:      map[string]string{},
	}
	changedCauses := map[string]causeGroups{}
	found := survey.Survey(ctx, in.Reader, query, func(batch survey.Batch) {
		// Keep only the forecasts of the first plan, so that two plans are never in memory at once.
		var before []policy.Forecast
		for _, v := range policy.Decide(batch.Snapshot, old, nil).Decisions {
			before = append(before, v.Forecast())
		}
		for i, v := range policy.Decide(batch.Snapshot, in.Settings, nil).Decisions {
			if len(only) == 0 || only.Match(v.Namespace) {
				compare(d, changedCauses, before[i], v, changed)
			}
		}
	})
	for namespace, groups := range changedCauses {
		d.Mostly[namespace] = groups.mostly()
	}
	d.Time, d.Complete = found.Now.Truncate(time.Second), found.Complete()
	warnings := func(s *policy.Settings) []config.Warning {
		if len(only) > 0 {
			return config.Warnings(s, found.OwnerKinds)
		}
		return append(config.Warnings(s, found.OwnerKinds), config.UnmatchedGlobs(s, found.Namespaces.Names)...)
	}
	earlier := warnings(old)
	d.Warnings = append([]config.Warning{}, warnings(in.Settings)...)
	found.Warnings = nil // The diff shows the warnings, so they are not logged too.
	d.NewWarning = slices.ContainsFunc(d.Warnings, func(w config.Warning) bool { return !slices.Contains(earlier, w) })
	return d, found
}

// compare adds one object to the diff. from is its forecast under the old settings, and v its new decision.
func compare(
	d *report.Diff, changedCauses map[string]causeGroups, from policy.Forecast, v *policy.Decision,
	changed func(report.Change),
) {
	to := v.Forecast()
	if to.Deleted {
		d.Due++
	}
	effect := policy.EffectBetween(from, to)
	if effect == policy.NoEffect {
		return
	}
	changed(report.Change{Kind: v.Kind.String(), Namespace: v.Namespace, Name: v.Name, Effect: effect, From: from, To: to})
	if d.ByNamespace[v.Namespace] == nil {
		d.ByNamespace[v.Namespace] = map[policy.Effect]int{}
		changedCauses[v.Namespace] = causeGroups{}
	}
	d.ByNamespace[v.Namespace][effect]++
	d.Total[effect]++
	if effect.DeletesMore() && v.IsCutShort(config.Defaults().Retention) {
		d.CutsShort = true
	}
	changedCauses[v.Namespace].add(v)
}
