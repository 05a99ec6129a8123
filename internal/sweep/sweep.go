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
	return s.finish(ctx, g.journal)
}

func (s Sweeper) query() survey.Query {
	return survey.Query{Where: []policy.Scope{s.Where}, Settings: []*policy.Settings{&s.Config.Settings}}
}

// counts leaves out running pods, of which a run lists only some.
func (s Sweeper) counts(v *policy.Verdict) bool {
	return v.Kind == facts.Job || v.Ended() || (v.Unstarted != nil && s.Config.JudgesPending())
}

// finish writes the history, pushes the metrics and logs the summary.
func (s Sweeper) finish(ctx context.Context, journal *report.Journal) report.Summary {
	if ctx.Err() != nil {
		journal.Error("interrupted", context.Cause(ctx))
	}
	s.remember(journal)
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

func (s Sweeper) remember(journal *report.Journal) {
	if journal.Went == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), historyTime)
	defer cancel()
	if err := s.History.Append(ctx, s.Client, journal.Summary().Run(), journal.Went); err != nil {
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
