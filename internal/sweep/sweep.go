// Package sweep is the two commands that delete: a run, and pod-cleanup delete. Nothing else calls DELETE.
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
	// History is where a run adds what it has deleted, if anywhere.
	History history.Place
}

// Run cleans the cluster once, and returns its summary. Ending ctx stops it early.
func (s Sweeper) Run(ctx context.Context) report.Summary {
	g := s.newGate(s.query(), nil)
	if s.History.Name != "" && !s.Config.DryRun {
		g.journal.Went = &history.History{}
	}
	timed, cancel := s.Config.WithTimeout(ctx)
	defer cancel()

	// What has been judged is deleted while slow namespaces are still being read.
	reading, stopReading := context.WithCancel(timed)
	deleted := make(chan error)
	go func() {
		err := g.deleteAll(timed)
		stopReading()
		deleted <- err
	}()
	query := g.survey
	query.Frugal, query.PassOver, query.Paused = true, g.journal.PassedOver, g.admit
	found := survey.Survey(reading, s.Reader, query, func(share survey.Share) {
		g.hold(policy.Decide(share.Snapshot, &s.Config.Settings, nil), s.counts)
	})
	g.read(found)
	g.queue.Close()
	g.explainStop(timed, <-deleted)
	return s.finish(ctx, g)
}

func (s Sweeper) query() survey.Query {
	return survey.Query{Where: []policy.Scope{s.Where}, Settings: []*policy.Settings{&s.Config.Settings}}
}

// counts leaves out running pods, of which a run lists only some.
func (s Sweeper) counts(v *policy.Verdict) bool {
	return v.Kind == facts.Job || v.Ended() || (v.Unstarted != nil && s.Config.JudgesPending())
}

// finish writes the history, pushes the metrics and logs the summary.
func (s Sweeper) finish(ctx context.Context, g *gate) report.Summary {
	journal := g.journal
	if ctx.Err() != nil {
		journal.Error("interrupted", context.Cause(ctx))
	}
	s.remember(ctx, journal, g.began.Add(s.Config.Timeout))
	s.push(journal)
	summary := journal.Summary()
	summary.Log(s.Logger)
	// At the level warn, the summary can be the first record that fails.
	if cause := context.Cause(ctx); summary.Success && errors.Is(cause, report.ErrNoOutput) {
		journal.Error("interrupted", cause)
		s.push(journal)
	}
	return journal.Summary()
}

// historyTime, with the grace of the DELETEs and the push, is within the 30 s that a pod gets after SIGTERM.
const historyTime = 15 * time.Second

// remember has until the run's timeout, unless a signal ends ctx. But it always gets historyTime and its tokens.
func (s Sweeper) remember(ctx context.Context, journal *report.Journal, timeout time.Time) {
	if journal.Went == nil {
		return
	}
	const requests = 3 // a read and a write, after the last DELETE's token
	least := historyTime + time.Duration(min(requests/s.Config.Rate, time.Hour.Seconds())*float64(time.Second))
	writing, cancel := context.WithDeadline(context.WithoutCancel(ctx), facts.Later(timeout, time.Now().Add(least)))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(least, cancel) })()
	if err := s.History.Append(writing, s.Client, journal.Summary().Run(), journal.Went); err != nil {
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
