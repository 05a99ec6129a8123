package inspect

import (
	"context"
	"slices"
	"time"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/suggest"
	"pod-cleanup/internal/survey"
)

// Explained is the result of Explain, apart from the rows.
type Explained struct {
	survey.Findings
	Rows int
	// Deleted has the history's newest record of each named object that no longer exists.
	Deleted []history.Object
	// ThresholdUnread is true if pods.threshold counts pods that the user has no permission to read.
	ThresholdUnread bool
}

// Explain evaluates the selected objects as a run would, and calls add with a row for each.
func (in Inspector) Explain(ctx context.Context, past *history.History, add func(report.Row)) Explained {
	if len(in.Selection.Names) == 0 {
		return in.explainAll(ctx, add)
	}
	query := HistoryQuery{Selection: selection.Selection{Namespaces: in.Selection.Namespaces}}
	records := query.Answer(past, time.Time{}).Objects
	byOwner := map[string][]history.Object{}
	for _, o := range records {
		byOwner[o.Namespace+"/"+o.Owner] = append(byOwner[o.Namespace+"/"+o.Owner], o)
	}
	e := in.explainAll(ctx, func(r report.Row) {
		for _, o := range byOwner[r.Namespace+"/"+r.Kind+"/"+r.Name] {
			if o.Finished.After(r.Started) { // An earlier object may have had the same name.
				r.DeletedDependents = append(r.DeletedDependents, o)
			}
		}
		add(r)
	})
	for _, name := range e.MissingNames() {
		hasName := func(o history.Object) bool { return o.Name == name && in.Selection.Matches(objectOf(o)) }
		if i := slices.IndexFunc(records, hasName); i >= 0 {
			e.Deleted = append(e.Deleted, records[i])
		}
	}
	return e
}

func (in Inspector) explainAll(ctx context.Context, add func(report.Row)) Explained {
	namespaces := in.Selection.Namespaces
	here := policy.Scope{Namespaces: namespaces}
	if in.Settings.Threshold == 0 {
		return in.explain(ctx, add, here)
	}
	e := in.explain(ctx, add, here, in.Settings.Scope) // The threshold counts across namespaces.
	wasAllRefused := e.Refused() && e.Rows == 0
	if wasAllRefused && len(namespaces) > 0 {
		e = in.explain(ctx, add, here)
		e.ThresholdUnread = true
	}
	e.Failures = slices.DeleteFunc(e.Failures, func(f survey.Failure) bool {
		elsewhere := f.Refused() && f.Namespace != "" && !namespaces.Cover(f.Namespace)
		e.ThresholdUnread = e.ThresholdUnread || elsewhere
		return elsewhere
	})
	return e
}

func (in Inspector) explain(ctx context.Context, add func(report.Row), where ...policy.Scope) (e Explained) {
	stuck := in.newStuckTracker(ctx)
	query := in.query(where...)
	query.RunningPods = true
	// Read only the owners of the selected objects, so that explaining one object does not read thousands of owners.
	// That is not possible with pods.threshold or quotaHeadroom, which depend on the decisions about all objects.
	query.OwnersOfChosen = in.Settings.Threshold == 0 && in.Settings.QuotaHeadroom == 0
	suggester := newSuggester()
	e.Findings = survey.Survey(ctx, in.Reader, query, func(batch survey.Batch) {
		plan := policy.Decide(batch.Snapshot, in.Settings, nil)
		suggestions := suggester.Suggest(batch, plan, func(v *policy.Decision) bool { return batch.Chosen(v.Record) })
		namespace, formatted := "", map[*suggest.Suggestion]*report.Suggestion{}
		for i, v := range plan.Decisions {
			if !batch.Chosen(v.Record) {
				continue
			}
			if v.Namespace != namespace { // Free the cache: each suggestion is for one namespace, and can be large.
				namespace = v.Namespace
				clear(formatted)
			}
			if s := suggestions[i]; s != nil && formatted[s] == nil {
				formatted[s] = report.SuggestionOf(s, in.Values)
			}
			e.Rows++
			whyStuck := stuck.describe(v.Record, obstacleSource(v, batch.Now))
			add(report.RowOf(v, formatted[suggestions[i]], whyStuck, batch.Now))
		}
	})
	hasPlainNames := in.Selection.Namespaces.IsOneName() && in.Selection.Names.Plain()
	if hasPlainNames && len(e.Unseen) == 0 {
		e.Unevaluated = nil // Every object that was asked about has been evaluated.
	}
	return e
}
