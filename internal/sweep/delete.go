package sweep

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// workers is enough to keep an API server busy. The token bucket sets the pace.
const workers = 16

// deleteDue works through the plan, until it is done, the cap is reached or ctx ends.
func (s Sweeper) deleteDue(ctx context.Context, plan *policy.Plan, journal *report.Journal) {
	due := plan.Due
	if limit := int(s.Config.MaxDeletions); limit > 0 && len(due) > limit {
		due = due[:limit]
	}
	if s.Config.DryRun {
		for _, v := range due {
			journal.Deleted(v)
		}
	} else if err := s.deleteAll(ctx, due, journal); err != nil {
		journal.Error("stopped", err)
		return
	}

	switch remaining := journal.Summary().Remaining; {
	case remaining > 0 && ctx.Err() == nil:
		s.Logger.Warn("work remains", "remaining", remaining, "limit", "maxDeletions")
	case remaining > 0 && errors.Is(context.Cause(ctx), errTimeout):
		s.Logger.Warn("work remains", "remaining", remaining, "limit", "timeout")
	}
}

// deleteAll returns an error only where the server can't be used any more.
func (s Sweeper) deleteAll(ctx context.Context, due []*policy.Verdict, journal *report.Journal) error {
	began := time.Now()
	defer every(progressInterval, func() { journal.Progress(len(due), time.Since(began)) })()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, v := range due {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			switch err := s.Cluster.Delete(ctx, v.Record); {
			case err == nil:
				journal.Deleted(v)
			case errors.Is(err, kube.ErrNotSent): // it remains for the next run
			case errors.Is(err, kube.ErrGone):
				journal.Skipped(v)
			case errors.Is(err, kube.ErrRefused):
				journal.Refused(v, err)
			case errors.Is(err, kube.ErrUnusable):
				journal.DeleteFailed(v, err)
				return err
			default:
				journal.DeleteFailed(v, err)
			}
			return nil
		})
	}
	return group.Wait()
}
