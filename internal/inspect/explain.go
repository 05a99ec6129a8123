package inspect

import (
	"context"
	"slices"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// Explained is what explain has found besides its rows.
type Explained struct {
	survey.Findings
	Rows int
	// Gone is the newest record of an object that was named, and is not there.
	Gone *history.Object
	// ThresholdUnread is true where pods.threshold counts pods that the user may not read.
	ThresholdUnread bool
}

// Explain judges the target as a run would, and hands on a row for each verdict.
func (in Inspector) Explain(
	ctx context.Context, target config.Target, gone *history.History, add func(report.Row),
) Explained {
	if target.Name == "" {
		return in.explainAll(ctx, target, add)
	}
	records := Question{Namespaces: policy.Globs{target.Namespace}}.Answer(gone, time.Time{}).Objects
	e := in.explainAll(ctx, target, func(r report.Row) {
		for _, o := range records {
			if o.Owner == r.Kind+"/"+r.Name && o.Finished.After(r.Started) { // and not of an earlier one of that name
				r.Gone = append(r.Gone, o)
			}
		}
		add(r)
	})
	named := config.Objects{Kind: target.Kind, Names: policy.Globs{target.Name}}
	i := slices.IndexFunc(records, func(o history.Object) bool { return named.Has(o.Kind, o.Name) })
	if i >= 0 && e.Rows == 0 && e.Complete() {
		e.Gone = &records[i]
	}
	return e
}

func (in Inspector) explainAll(ctx context.Context, target config.Target, add func(report.Row)) Explained {
	here := policy.Scope{Namespaces: config.Items(target.Namespace)}
	if in.Settings.Threshold == 0 {
		return in.explain(ctx, target, add, here)
	}
	e := in.explain(ctx, target, add, here, in.Settings.Scope) // the threshold counts across namespaces
	if e.Refused() && e.Rows == 0 && target.Namespace != "" {
		e = in.explain(ctx, target, add, here)
		e.ThresholdUnread = true
	}
	e.Failures = slices.DeleteFunc(e.Failures, func(f survey.Failure) bool {
		elsewhere := f.Refused() && f.Namespace != "" && !target.Covers(f.Namespace)
		e.ThresholdUnread = e.ThresholdUnread || elsewhere
		return elsewhere
	})
	return e
}

func (in Inspector) explain(
	ctx context.Context, target config.Target, add func(report.Row), where ...policy.Scope,
) (e Explained) {
	query, stuck := in.query(where...), in.newStuck(ctx)
	query.Only = target.Matches
	// That saves reading thousands of owners to explain one object. But these two settings count everything.
	query.OwnersOfChosen = in.Settings.Threshold == 0 && in.Settings.QuotaHeadroom == 0
	e.Findings = survey.Survey(ctx, in.Reader, query, func(share survey.Share) {
		for _, v := range policy.Decide(share.Snapshot, in.Settings, nil).Verdicts {
			if share.Chosen(v.Record) {
				e.Rows++
				add(report.RowOf(v, stuck.describe(v.Record, stuckBy(v, share.Now)), share.Now))
			}
		}
	})
	if target.Name != "" && e.Rows > 0 {
		e.Unjudged = nil // the one that was asked about has its verdict
	}
	return e
}
