// Package sweep is one run: read, decide, delete. explain is the same, less the deleting.
package sweep

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"sync"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

const progressInterval = 10 * time.Second

var errTimeout = errors.New("the timeout was reached")

// Cluster is what a run asks of the API server. kube.Client says what each method does.
type Cluster interface {
	Server() string
	Namespace(ctx context.Context, name string) (policy.Namespace, error)
	Namespaces(ctx context.Context, visit func(policy.Namespace) error) error
	FinishedPods(ctx context.Context, namespace string, visit func(*policy.Record) error) error
	Pods(ctx context.Context, namespace string, visit func(*policy.Record) error) error
	Jobs(ctx context.Context, namespace string, visit func(*policy.Record) error) error
	JobQuotas(ctx context.Context, namespace string) (map[string]int, error)
	Delete(ctx context.Context, r *policy.Record) error
}

// Sweeper holds what a run needs.
type Sweeper struct {
	Config  config.Config
	Cluster Cluster
	Logger  *slog.Logger
}

// Run cleans the cluster once, and reports whether nothing went wrong. Ending ctx stops it early.
func (s Sweeper) Run(ctx context.Context) bool {
	s.Logger.Info("started", "server", s.Cluster.Server(), "dryRun", bool(s.Config.DryRun))
	timed, cancel := context.WithTimeoutCause(ctx, time.Duration(s.Config.Timeout), errTimeout)
	defer cancel()

	// The time is fixed before the read, so that nothing that ends during it is due.
	now := time.Now()
	plan, journal := s.decide(timed, now)
	// But the API has whole seconds. A Job stamped with this one may have ended after the
	// pods were listed, and with a TTL of 0 it would take a pinned pod that we never saw.
	second := now.Truncate(time.Second)
	if plan != nil && slices.ContainsFunc(plan.Due, func(v *policy.Verdict) bool { return v.Kind == policy.Job && v.Finished.Equal(second) }) {
		time.Sleep(time.Until(second.Add(time.Second)))
		plan, journal = s.decide(timed, now)
	}
	if plan != nil {
		journal.Planned(plan)
		s.deleteDue(timed, plan, journal)
	}
	if ctx.Err() != nil {
		journal.Error("interrupted", context.Cause(ctx))
	}

	if gateway := s.Config.Pushgateway; gateway.URL.Host != "" && !s.Config.DryRun {
		if err := journal.Summary().Push(url.URL(gateway.URL), gateway.Job); err != nil {
			journal.Error("push failed", err)
		}
	}
	summary := journal.Summary()
	summary.Log(s.Logger)
	return summary.Success
}

// decide reads the cluster and judges it. The plan is nil where the read failed.
func (s Sweeper) decide(ctx context.Context, now time.Time) (*policy.Plan, *report.Journal) {
	journal := report.NewJournal(s.Logger, bool(s.Config.DryRun), now)
	read := s.newReader(journal.PassedOver).readScope(ctx)
	if s.logFaults(read, journal); read.hopeless {
		return nil, journal
	}
	return policy.Decide(read.Snapshot, s.Config.Settings, now), journal
}

func (s Sweeper) logFaults(read reading, journal *report.Journal) {
	for _, f := range read.faults {
		switch {
		case errors.Is(f.err, errNoNamespace):
			s.Logger.Warn("namespace not found", "namespace", f.namespace)
		case errors.Is(f.err, errNoneCovered):
			s.Logger.Warn(f.err.Error(), "hint", "check namespaces, excludeNamespaces and namespaceSelector")
		default:
			journal.ReadFailed(f.namespace, f.err)
		}
	}
}

// every calls tick at each interval, until the function that it returns is called.
func every(interval time.Duration, tick func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				tick()
			case <-done:
				return
			}
		}
	})
	return func() { close(done); running.Wait() }
}
