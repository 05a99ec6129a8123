package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
)

// Order is what a person has asked pod-cleanup delete for.
type Order struct {
	config.Objects
	Filter    config.Filter
	OlderThan facts.TTL
	// Show sees the verdict on each object that matches, even if it is of the other kind.
	Show func(*policy.Verdict)
	// Confirm is called after that, and before any DELETE.
	Confirm func(context.Context, survey.Findings) Answer
	// Done, if set, is called in place of logging each object that is deleted or skipped, and Ended after the last.
	Done, Ended func()
}

// Answer is what became of the question.
type Answer uint8

// The answers. Only the last two let anything be deleted.
const (
	No Answer = iota
	Yes
	NotAsked
)

// Delete deletes the finished objects that the order chooses. It has the same gate and token bucket as a run.
func (s Sweeper) Delete(ctx context.Context, order Order) report.Summary {
	s.Config.Pushgateway = nil // those metrics are a release's
	g := s.newGate(order.Done)
	found := s.judge(ctx, order, func(plan *policy.Plan, chosen func(*policy.Verdict) bool) {
		g.hold(plan, func(v *policy.Verdict) bool { return chosen(v) && v.Kind == *order.Kind })
		for _, v := range plan.Verdicts {
			if chosen(v) {
				order.Show(v)
			}
		}
	})
	g.read(found)
	s.Config.Timeout -= time.Since(g.began) // the time at the question is free
	if found.NothingRead() || ctx.Err() != nil {
		return s.finish(ctx, g.journal)
	}

	answer := order.Confirm(ctx, found)
	timed, cancel := s.Config.WithTimeout(ctx)
	defer cancel()
	switch {
	case answer == Yes:
		g.judgeAgain(timed, order)
	case answer == NotAsked:
	case ctx.Err() != nil:
		return s.finish(ctx, g.journal)
	case order.Done != nil: // a person needs no record of their own no
		return report.Summary{}
	default:
		g.journal.Error("stopped", errors.New("the answer was not yes"))
		return s.finish(ctx, g.journal)
	}
	g.admit()
	g.queue.Close()
	err := g.deleteAll(timed)
	order.Ended()
	g.explainStop(timed, err)
	return s.finish(ctx, g.journal)
}

func (s Sweeper) judge(
	ctx context.Context, order Order, visit func(*policy.Plan, func(*policy.Verdict) bool),
) survey.Findings {
	ctx, cancel := s.Config.WithTimeout(ctx)
	defer cancel()
	query := s.query()
	query.Filter, query.OwnersOfChosen = order.Filter, true
	query.Only = func(r *facts.Record) bool { return r.Ended() && order.Has(order.Kind.String(), r.Name) }
	return survey.Survey(ctx, s.Reader, query, func(share survey.Share) {
		request := &policy.Request{OlderThan: order.OlderThan}
		request.Chosen = func(r *facts.Record) bool { return r.Kind == *order.Kind && share.Chosen(r) }
		visit(policy.Decide(share.Snapshot, &s.Config.Settings, request), func(v *policy.Verdict) bool {
			return share.Chosen(v.Record) && s.Config.LeavesOut(share.Namespaces[v.Namespace], v.Record) == nil
		})
	})
}

// judgeAgain reads afresh, since a question may wait for hours, and a DELETE's preconditions cover only the object
// itself.
func (g *gate) judgeAgain(ctx context.Context, order Order) {
	var due []uint64
	g.Room.File, g.began = &store.File{Limit: g.Room.File.Limit}, time.Now()
	found := g.judge(ctx, order, func(plan *policy.Plan, _ func(*policy.Verdict) bool) {
		for _, v := range plan.Due {
			due = append(due, xxhash.Sum64String(string(v.UID)))
		}
	})
	g.journal.Read(survey.Findings{Gaps: survey.Gaps{Failures: found.Failures, NoRoom: found.NoRoom}})
	g.brake.judged.Store(&found.Namespaces.Covered)
	slices.Sort(due)
	g.stillDue = func(d *deletion) bool {
		_, isDue := slices.BinarySearch(due, xxhash.Sum64String(string(d.Version.UID)))
		return isDue
	}
}
