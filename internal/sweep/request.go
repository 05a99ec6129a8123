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
	Only      func(*facts.Record) bool
	Filter    config.Filter
	OlderThan facts.TTL
	// Show sees the verdict on each object that is chosen.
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
	g, began := s.newGate(order.Done), time.Now()
	found := s.judge(ctx, order, func(plan *policy.Plan, chosen func(*policy.Verdict) bool) {
		g.hold(plan, chosen)
		for _, v := range plan.Verdicts {
			if chosen(v) {
				order.Show(v)
			}
		}
	})
	g.read(found)
	s.Config.Timeout -= time.Since(began) // the time at the question is free
	if found.NothingRead() || ctx.Err() != nil {
		return s.finish(ctx, g.journal)
	}

	answer := order.Confirm(ctx, found)
	timed, cancel := s.Config.WithTimeout(ctx)
	defer cancel()
	switch {
	case answer == No && ctx.Err() == nil:
		g.journal.Error("stopped", errors.New("the answer was not yes"))
		return s.finish(ctx, g.journal)
	case answer == No:
		return s.finish(ctx, g.journal)
	case answer == Yes:
		g.stillDue = s.judgeAgain(timed, order, g.journal)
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
	query.Only = func(r *facts.Record) bool { return r.Ended() && order.Only(r) }
	return survey.Survey(ctx, s.Reader, query, func(share survey.Share) {
		plan := policy.Decide(share.Snapshot, &s.Config.Settings,
			&policy.Request{Chosen: share.Chosen, OlderThan: order.OlderThan})
		visit(plan, func(v *policy.Verdict) bool { return share.Chosen(v.Record) && !v.Has(policy.LeftOut) })
	})
}

// judgeAgain reads afresh, since a question may wait for hours, and a DELETE's preconditions cover only the object
// itself.
func (s Sweeper) judgeAgain(ctx context.Context, order Order, journal *report.Journal) (stillDue func(*deletion) bool) {
	var due []uint64
	s.Room.File = &store.File{Limit: s.Room.File.Limit}
	found := s.judge(ctx, order, func(plan *policy.Plan, _ func(*policy.Verdict) bool) {
		for _, v := range plan.Due {
			due = append(due, xxhash.Sum64String(string(v.UID)))
		}
	})
	journal.Read(survey.Findings{Gaps: survey.Gaps{Failures: found.Failures, NoRoom: found.NoRoom}})
	slices.Sort(due)
	return func(d *deletion) bool {
		_, isDue := slices.BinarySearch(due, xxhash.Sum64String(string(d.Version.UID)))
		return isDue
	}
}
