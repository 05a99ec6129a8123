package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
)

// DeleteOptions describe what a person has asked pod-cleanup delete to do.
type DeleteOptions struct {
	// Selection always has a kind.
	Selection selection.Selection
	OlderThan facts.TTL
	// Show is called with the decisions about each batch.
	Show func(survey.Batch, *policy.Plan)
	// Confirm is called after that, and before any DELETE.
	Confirm func(context.Context, survey.Findings) Answer
	// Done, if set, is called in place of logging each object that is deleted or skipped, and Ended after the last.
	Done, Ended func()
}

// hasProgressBar reports whether a person watches a progress bar, which replaces the log's records of deletions.
func (o DeleteOptions) hasProgressBar() bool { return o.Done != nil }

// Answer is the result of the confirmation prompt.
type Answer uint8

// The answers. Yes and NotAsked allow deletion.
const (
	No Answer = iota
	Yes
	NotAsked
)

// Delete deletes the finished objects that the options select. It has the same gate and token bucket as a run.
func (s Sweeper) Delete(ctx context.Context, options DeleteOptions) report.Summary {
	s.Config.Pushgateway = nil // Only a release's runs push metrics.
	if !options.hasProgressBar() {
		s.logStart()
	}
	g := s.newGate(s.queryFor(options))
	g.journal.Done = options.Done
	found := s.evaluate(ctx, options, func(batch survey.Batch, plan *policy.Plan) {
		g.addPlan(plan, func(v *policy.Decision) bool { return plan.Request.Chosen(v.Record) })
		options.Show(batch, plan)
	})
	g.recordFindings(found)
	s.Config.Timeout -= time.Since(g.began) // Time spent at the prompt does not count towards the timeout.
	if found.NothingRead() || ctx.Err() != nil {
		return s.finish(ctx, g)
	}

	answer := options.Confirm(ctx, found)
	timed, cancel := s.Config.WithTimeout(ctx)
	defer cancel()
	switch {
	case answer == Yes:
		g.evaluateAgain(timed, options)
	case answer == NotAsked:
	case ctx.Err() != nil:
		return s.finish(ctx, g)
	case options.hasProgressBar(): // Someone who has just answered no does not need a log record of it.
		return report.Summary{}
	default:
		g.journal.Error("stopped", errors.New("the deletion was not confirmed"))
		return s.finish(ctx, g)
	}
	g.releaseToWorkers()
	g.queue.Close()
	err := g.deleteAll(timed)
	options.Ended()
	g.explainStop(timed, err)
	return s.finish(ctx, g)
}

func (s Sweeper) queryFor(options DeleteOptions) survey.Query {
	query := s.query()
	query.Selection, query.OwnersOfChosen = options.Selection, true
	query.OnlyFinished = !options.Selection.NamesObjects() // Someone who names an object is told why it is kept.
	if *options.Selection.Kind == facts.Pod && len(options.Selection.Names) == 0 {
		query.Selection.Kind = nil // If no pod matches, the user may have meant the Jobs.
	}
	return query
}

func (s Sweeper) evaluate(
	ctx context.Context, options DeleteOptions, visit func(survey.Batch, *policy.Plan),
) survey.Findings {
	ctx, cancel := s.Config.WithTimeout(ctx)
	defer cancel()
	kind := *options.Selection.Kind
	return survey.Survey(ctx, s.Reader, s.queryFor(options), func(batch survey.Batch) {
		request := &policy.Request{OlderThan: options.OlderThan, Labels: options.Selection.Labels}
		request.Chosen = func(r *facts.Record) bool { return r.Kind == kind && batch.Chosen(r) }
		visit(batch, policy.Decide(batch.Snapshot, &s.Config.Settings, request))
	})
}

// evaluateAgain reads and evaluates the objects again. The prompt may have been open for hours, and the preconditions
// of a DELETE only cover the object itself.
func (g *gate) evaluateAgain(ctx context.Context, options DeleteOptions) {
	var due []uint64
	g.Room.File, g.began = &store.File{Limit: g.Room.File.Limit}, time.Now()
	found := g.evaluate(ctx, options, func(_ survey.Batch, plan *policy.Plan) {
		for _, v := range plan.ToDelete {
			due = append(due, xxhash.Sum64String(string(v.UID)))
		}
	})
	g.journal.Read(survey.Findings{Gaps: survey.Gaps{Failures: found.Failures, NoRoom: found.NoRoom}})
	slices.Sort(due)
	g.stillDue = func(d *deletion) bool {
		_, isDue := slices.BinarySearch(due, xxhash.Sum64String(string(d.Version.UID)))
		return isDue
	}
}
