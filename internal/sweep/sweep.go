// Package sweep implements the two commands that delete: a run, and "pod-cleanup delete". No other package deletes
// objects.
package sweep

import (
	"context"
	"errors"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// Sweeper holds what a command needs to delete.
type Sweeper struct {
	survey.Reader
	Client *kube.Client
	Config *config.Config
	// Where has the namespaces to read.
	Where policy.Scope
	// Cluster and Version are for the first record of the log, and each of the Notices is a warning after that.
	Cluster, Version string
	Notices          []string
	// HistoryConfigMap is where a run adds what it has deleted, if anywhere.
	HistoryConfigMap history.ConfigMap
}

// Run cleans the cluster once, and returns its summary. Ending ctx stops it early.
func (s Sweeper) Run(ctx context.Context) report.Summary {
	s.logStart()
	g := s.newGate(s.query())
	if s.HistoryConfigMap.Name != "" && !s.Config.DryRun {
		g.journal.Deletions = &history.History{}
	}
	timed, cancel := s.Config.WithTimeout(ctx)
	defer cancel()

	// Objects that have been evaluated are deleted while slow namespaces are still being read.
	reading, stopReading := context.WithCancel(timed)
	deleted := make(chan error)
	go func() {
		err := g.deleteAll(timed)
		stopReading()
		deleted <- err
	}()
	query := g.survey
	query.DeferUnfinished = true
	query.OnOutOfScope = g.journal.OutOfScope
	query.OnIdle = g.releaseToWorkers
	found := survey.Survey(reading, s.Reader, query, func(batch survey.Batch) {
		g.addPlan(policy.Decide(batch.Snapshot, &s.Config.Settings, nil), s.counts)
	})
	g.recordFindings(found)
	g.queue.Close()
	g.explainStop(timed, <-deleted)
	return s.finish(ctx, g)
}

func (s Sweeper) query() survey.Query {
	return survey.Query{Where: []policy.Scope{s.Where}, Settings: []*policy.Settings{&s.Config.Settings}}
}

// counts reports whether an object is counted in the summary. Running pods are not, because a run lists only some of
// them.
func (s Sweeper) counts(v *policy.Decision) bool {
	return v.Kind == facts.Job || v.IsFinished() || (v.Unstarted != nil && s.Config.HasPendingTTL())
}

// finish writes the history, pushes the metrics and logs the summary.
func (s Sweeper) finish(ctx context.Context, g *gate) report.Summary {
	journal := g.journal
	if ctx.Err() != nil {
		journal.Error("interrupted", context.Cause(ctx))
	}
	s.writeHistory(ctx, journal, g.began.Add(s.Config.Timeout))
	s.push(journal)
	summary := journal.Summary()
	summary.Log(s.Logger)
	// At the log level warn, the summary can be the first record that can't be written.
	if cause := context.Cause(ctx); summary.Success && errors.Is(cause, report.ErrNoOutput) {
		journal.Error("interrupted", cause)
		s.push(journal)
	}
	return journal.Summary()
}

// historyTime, plus the grace period of the DELETEs and the push, fits in the 30 s that a pod gets after SIGTERM.
const historyTime = 15 * time.Second

// writeHistory adds the run to the history. It may take until the run's timeout, unless a signal ends ctx. In either
// case it gets at least historyTime, plus the time to wait for its tokens.
func (s Sweeper) writeHistory(ctx context.Context, journal *report.Journal, timeout time.Time) {
	if journal.Deletions == nil {
		return
	}
	const requests = 3 // a read and a write, after the last DELETE's token
	secondsForTokens := min(requests/s.Config.Rate, time.Hour.Seconds())
	least := historyTime + time.Duration(secondsForTokens*float64(time.Second))
	writing, cancel := context.WithDeadline(context.WithoutCancel(ctx), facts.Later(timeout, time.Now().Add(least)))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(least, cancel) })()
	if err := s.HistoryConfigMap.Append(writing, s.Client, journal.Summary().Run(), journal.Deletions); err != nil {
		journal.Error("history failed", err)
	}
}

func (s Sweeper) push(journal *report.Journal) {
	if s.Config.Pushgateway == nil || s.Config.DryRun {
		return
	}
	if err := journal.Summary().Push(*s.Config.Pushgateway, s.Config.PushgatewayJob); err != nil {
		journal.Error("push failed", err)
	}
}
