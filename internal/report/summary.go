package report

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Summary counts what a run did. Each object that was due is deleted, skipped, failed or remaining.
type Summary struct {
	DryRun                     bool
	Deleted                    map[DeletedKey]int
	Kept                       map[KeptKey]int
	Left                       map[string]int // the finished objects still there, by namespace
	Skipped, Failed, Remaining int
	Unjudged                   int // listed, but in no share: for want of time or room, or in a family that is too large
	Duration                   time.Duration
	// Success is whether nothing went wrong.
	Success bool
}

// DeletedKey groups deletions.
type DeletedKey struct {
	Namespace, Kind, Outcome string
}

// KeptKey groups the objects that stay.
type KeptKey struct {
	Kind   facts.Kind
	Reason policy.Reason
}

// Log writes the summary, whatever the logger's level.
func (s Summary) Log(logger *slog.Logger) {
	deleted, byReason := 0, map[string]int{}
	for _, n := range s.Deleted {
		deleted += n
	}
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
	record.Add("dryRun", s.DryRun, "deleted", deleted, "skipped", s.Skipped, "failed", s.Failed,
		"remaining", s.Remaining, "unjudged", s.Unjudged, "kept", kept, "duration", s.Duration.Round(time.Millisecond))
	_ = logger.Handler().Handle(context.Background(), record) // there is nowhere else to say it
}

func (s *Summary) fail() {
	s.Failed++
	s.Remaining--
	s.Success = false
}
