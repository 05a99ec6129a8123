package report

import (
	"context"
	"iter"
	"log/slog"
	"sync"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
)

// Journal logs and counts each event of a run. It is safe for concurrent use.
type Journal struct {
	// Done, if set, is called for each object that is deleted or skipped. Deletions are then not logged one by one.
	Done func()

	// Deletions, if set, collects each deleted object for the history.
	Deletions *history.History

	logger *slog.Logger
	began  time.Time
	warned sync.Map // the warnings that are logged only once, and have been logged

	mu      sync.Mutex
	summary Summary
}

// NewJournal begins the journal of a run.
func NewJournal(logger *slog.Logger, version string, dryRun bool) *Journal {
	return &Journal{logger: logger, began: time.Now(), summary: Summary{
		Version: version,
		DryRun:  dryRun,
		Success: true,
		Deleted: map[DeletedKey]int{},
		Kept:    map[KeptKey]int{},
		Left:    map[string]int{},
	}}
}

// Planned records a plan: the number of objects that are due, and each kept object for which counts returns true.
func (j *Journal) Planned(plan *policy.Plan, counts func(*policy.Decision) bool) {
	for _, v := range plan.Decisions {
		if counts(v) && v.IsKept() {
			j.kept(v)
		}
		if !v.FinishedAt.IsZero() {
			j.update(func(s *Summary) { s.Left[v.Namespace]++ })
		}
	}
	for _, s := range plan.Shortfalls {
		if j.isFirstTime("shortfall", s.Namespace) { // Warn once, and not for each batch.
			j.logger.Warn("too little can go",
				"setting", string(s.Setting), optional("namespace", s.Namespace), "excess", s.Excess,
				"hint", "the other objects are protected, or finished in the last five minutes; "+
					"pod-cleanup overview says why they are kept")
		}
	}
	j.update(func(s *Summary) { s.Remaining += len(plan.ToDelete) })
}

// OutOfScope records an object in a namespace that the run doesn't cover.
func (j *Journal) OutOfScope(r *facts.Record) {
	j.kept(&policy.Decision{Record: r, Rationale: policy.Rationale{Reason: policy.OutOfScope}})
}

func (j *Journal) kept(v *policy.Decision) {
	j.update(func(s *Summary) { s.Kept[KeptKey{v.Kind, v.Reason}]++ })
	level, detail := slog.LevelDebug, timestamp("due", v.ExpiresAt)
	hasInvalidMetadata := v.Text != "" && (v.Protection == policy.HasPin || v.Protection == policy.HasMistake)
	switch {
	case v.Protection == policy.AwaitsFinalizers:
		detail = slog.String("finalizers", v.Text)
	case hasInvalidMetadata:
		detail = slog.String("error", v.Text+" (on "+places[v.Source]+")")
		if j.shouldWarn(v) {
			level = slog.LevelWarn
		}
	}
	if j.logger.Enabled(context.Background(), level) {
		o := ObjectOf(v)
		j.log(level, "kept", o, append(outcomeAttrs(o), detail)...)
	}
}

// shouldWarn reports whether to log the warning about an invalid label or annotation with this object. A mistake on a
// namespace is logged only once.
func (j *Journal) shouldWarn(v *policy.Decision) bool {
	if v.Source == policy.FromNamespace {
		return j.isFirstTime("mistake", v.Namespace)
	}
	return v.Source != policy.FromJob || v.Reason != policy.Pinned // The Job gets its own warning.
}

// Deleted records the deletion of an object, and of the dependents that are deleted with it.
func (j *Journal) Deleted(o history.Object, dependents iter.Seq[*history.Object]) {
	j.update(func(s *Summary) {
		s.Deleted[DeletedKey{o.Namespace, o.Kind, o.Outcome}]++
		s.Remaining--
	})
	if j.Done != nil {
		j.Done()
	}
	j.recordDeleted(o)
	for dependent := range dependents {
		j.update(func(s *Summary) { s.WithOwner++ })
		j.recordDeleted(*dependent)
	}
}

func (j *Journal) recordDeleted(o history.Object) {
	message := "deleted"
	j.update(func(s *Summary) {
		o.Time = time.Now().UTC().Truncate(time.Second)
		if !o.Finished.IsZero() {
			s.Left[o.Namespace]--
		}
		if s.DryRun {
			message = "would delete"
		} else if j.Deletions != nil {
			j.Deletions.Add(o)
		}
	})
	// A pod that is deleted with its Job is logged only if it failed or was disrupted. The Job's record
	// counts the others.
	isCountedByJob := o.Reason == string(policy.WithJob) && o.Outcome != "failed" && o.Outcome != "disrupted"
	if j.Done == nil && !isCountedByJob {
		j.log(slog.LevelInfo, message, o, deletionAttrs(o)...)
	}
}

// Unconfirmed records a DELETE that may have been carried out.
func (j *Journal) Unconfirmed(o history.Object, err error) {
	j.fail(err)
	j.update(func(s *Summary) {
		s.Unconfirmed++
		if j.Deletions != nil {
			j.Deletions.AddUnconfirmed(o.Namespace, time.Now().UTC().Truncate(time.Second))
		}
	})
	j.log(slog.LevelError, "unconfirmed", o, append(deletionAttrs(o), slog.Any("error", err))...)
}

// Skipped records an object that no longer existed, or had changed, by the time it was to be deleted.
func (j *Journal) Skipped(o history.Object) {
	j.update(func(s *Summary) {
		s.Skipped++
		s.Remaining--
	})
	j.log(slog.LevelDebug, "skipped", o)
	if j.Done != nil {
		j.Done()
	}
}

// Changed warns, once for each namespace, that objects are skipped because of the last check before their DELETE.
func (j *Journal) Changed(message, namespace string) {
	if j.isFirstTime(message, namespace) {
		j.logger.Warn(message, "namespace", namespace, "hint", "objects that may no longer be due are skipped")
	}
}

// DeleteFailed records a DELETE that failed permanently.
func (j *Journal) DeleteFailed(o history.Object, err error) {
	j.fail(err)
	j.log(slog.LevelError, "delete failed", o, slog.Any("error", err))
}

// Refused records a DELETE that was refused. It logs only the first in each namespace, because some
// namespaces refuse every DELETE.
func (j *Journal) Refused(o history.Object, err error) {
	j.fail(err)
	if j.isFirstTime("refusal", o.Namespace) {
		j.log(slog.LevelError, "delete failed", o, slog.Any("error", err), slog.String("hint",
			"further refusals in this namespace are only counted; to leave it alone, add "+
				o.Namespace+" to excludeNamespaces (CLEANUP_EXCLUDE_NAMESPACES)"))
	}
}

// Error records an error that is not about a single object.
func (j *Journal) Error(message string, err error) {
	j.update(func(s *Summary) { s.recordError(err) })
	j.logger.Error(message, "error", err)
}

// Progress logs how many of the planned deletions are done, and how long the rest should take.
func (j *Journal) Progress(done, total int, elapsed time.Duration) {
	if j.Done == nil {
		left := elapsed / time.Duration(max(done, 1)) * time.Duration(total-done)
		j.logger.Info("progress", "done", done, "total", total, "left", left.Round(time.Second))
	}
}

// Stopped warns if a limit has left work for the next run.
func (j *Journal) Stopped(limit policy.Key) {
	if s := j.Summary(); s.Remaining+s.Unevaluated > 0 {
		j.logger.Warn("work remains", "remaining", s.Remaining, "unjudged", s.Unevaluated, "limit", string(limit))
	}
}

// Summary returns the counts so far.
func (j *Journal) Summary() (summary Summary) {
	j.update(func(s *Summary) { summary = *s })
	summary.Duration = time.Since(j.began)
	return summary
}

func (j *Journal) update(update func(*Summary)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	update(&j.summary)
}

func (j *Journal) fail(err error) {
	j.update(func(s *Summary) {
		s.Failed++
		s.Remaining--
		s.recordError(err)
	})
}

// isFirstTime records an event in a namespace, and reports whether this is its first occurrence there.
func (j *Journal) isFirstTime(event, namespace string) bool {
	_, seen := j.warned.LoadOrStore([2]string{event, namespace}, true)
	return !seen
}

func (j *Journal) log(level slog.Level, message string, o history.Object, attrs ...slog.Attr) {
	j.logger.LogAttrs(context.Background(), level, message, append(identityAttrs(o), attrs...)...)
}
