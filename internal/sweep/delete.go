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

// deleteDue deletes no more than allowed, and stops when ctx ends. It returns an error only where the server can't be used any more.
func (s Sweeper) deleteDue(ctx context.Context, due []*policy.Verdict, allowed int, journal *report.Journal) (int, error) {
	allowed = min(allowed, len(due))
	if s.Config.DryRun {
		for _, v := range due[:allowed] {
			journal.Deleted(v)
		}
		return allowed, nil
	}

	q, began := newQueue(due, allowed), time.Now()
	defer every(progressInterval, func() {
		done, total := q.progress()
		journal.Progress(done, total, time.Since(began))
	})()
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			for v := q.next(); v != nil && ctx.Err() == nil; v = q.next() {
				err := s.Cluster.Delete(ctx, v.Record)
				q.finish(v, err == nil)
				if record(journal, v, err); errors.Is(err, kube.ErrUnusable) && !errors.Is(err, kube.ErrNotSent) {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return q.deleted, err
}

func record(journal *report.Journal, v *policy.Verdict, err error) {
	switch {
	case err == nil:
		journal.Deleted(v)
	case errors.Is(err, kube.ErrNotSent): // it remains for the next run
	case errors.Is(err, kube.ErrGone):
		journal.Skipped(v)
	case errors.Is(err, kube.ErrRefused):
		journal.Refused(v, err)
	default:
		journal.DeleteFailed(v, err)
	}
}
