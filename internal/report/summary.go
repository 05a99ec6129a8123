package report

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
)

// Summary counts what a run did. Each object that was due is deleted, skipped, failed or remaining.
type Summary struct {
	Version                    string
	DryRun                     bool
	Deleted                    map[DeletedKey]int
	Kept                       map[KeptKey]int
	Left                       map[string]int // the finished objects that still exist, by namespace
	Skipped, Failed, Remaining int
	Unevaluated                int // listed, but in no batch: time or space ran out, or the family is too large
	// WithOwner counts the objects that were deleted with their owner, without a DELETE of their own. Unconfirmed
	// counts the failed DELETEs that may have been carried out.
	WithOwner, Unconfirmed int
	Duration               time.Duration
	// Success is true if no error occurred.
	Success    bool
	firstError string
}

// DeletedKey groups deletions.
type DeletedKey struct {
	Namespace, Kind, Outcome string
}

// KeptKey groups the objects that are kept.
type KeptKey struct {
	Kind   facts.Kind
	Reason policy.Reason
}

// Log writes the summary, whatever the logger's level.
func (s Summary) Log(logger *slog.Logger) {
	byReason := map[string]int{}
	for key, n := range s.Kept {
		byReason[string(key.Reason)] += n
	}
	kept := slog.AnyValue(struct{}{}) // slog would drop an empty group, and the key with it
	if len(byReason) > 0 {
		var counts []slog.Attr
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			counts = append(counts, slog.Int(reason, byReason[reason]))
		}
		kept = slog.GroupValue(counts...)
	}
	record := slog.NewRecord(time.Now(), slog.LevelInfo, "summary", 0)
	record.Add("dryRun", s.DryRun, "deleted", s.Run().Deleted, "withOwner", s.WithOwner,
		"skipped", s.Skipped, "failed", s.Failed, optional("unconfirmed", s.Unconfirmed),
		"remaining", s.Remaining, "unjudged", s.Unevaluated, "kept", kept, "duration", s.Duration.Round(time.Millisecond))
	_ = logger.Handler().Handle(context.Background(), record) // There is nowhere to report a failure to log.
}

func (s *Summary) recordError(err error) {
	s.Success = false
	s.firstError = cmp.Or(s.firstError, facts.Text(err.Error()))
}

// Run converts the summary into the history's record of a run.
func (s Summary) Run() history.Run {
	run := history.Run{
		ID: rand.Text()[:8], Time: time.Now().UTC().Truncate(time.Second), Version: s.Version, Success: s.Success,
		WithOwner: s.WithOwner, Failed: s.Failed, Remaining: s.Remaining + s.Unevaluated, Error: s.firstError,
	}
	for _, n := range s.Deleted {
		run.Deleted += n
	}
	return run
}
