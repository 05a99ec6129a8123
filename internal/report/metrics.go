package report

import (
	"context"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/push"
)

const (
	pushAttempts = 3
	pushPause    = 500 * time.Millisecond
	// A run that was told to stop must still end within its pod's grace period.
	pushTimeout = 8 * time.Second
)

// Push replaces the job's metrics at a Pushgateway with the summary.
func (s Summary) Push(gateway url.URL, job string) (err error) {
	// The pusher's errors quote its URL, so the credentials travel beside it.
	user := gateway.User
	gateway.User = nil
	pusher := push.New(gateway.String(), job).Gatherer(s.metrics())
	if user != nil {
		password, _ := user.Password()
		pusher.BasicAuth(user.Username(), password)
	}
	ctx, cancel := context.WithTimeout(context.Background(), pushTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		if err = pusher.PushContext(ctx); err == nil || attempt == pushAttempts || ctx.Err() != nil {
			return err
		}
		time.Sleep(pushPause)
	}
}

func (s Summary) metrics() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		vector := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "pod_cleanup_last_run_" + name, Help: help}, labels)
		registry.MustRegister(vector)
		return vector
	}
	deleted := gauge("deleted", "Objects that the last run deleted.", "namespace", "kind", "outcome")
	for key, n := range s.Deleted {
		deleted.WithLabelValues(key.Namespace, key.Kind.String(), key.Outcome.String()).Set(float64(n))
	}
	kept := gauge("kept", "Objects that the last run kept.", "kind", "reason")
	for key, n := range s.Kept {
		kept.WithLabelValues(key.Kind.String(), key.Reason.String()).Set(float64(n))
	}
	gauge("failed", "Deletions that failed for good in the last run.").WithLabelValues().Set(float64(s.Failed))
	gauge("remaining", "Objects that were due, but left for the next run.").WithLabelValues().Set(float64(s.Remaining))
	gauge("duration_seconds", "How long the last run took.").WithLabelValues().Set(s.Duration.Seconds())
	gauge("timestamp_seconds", "When the last run ended.").WithLabelValues().SetToCurrentTime()
	success := gauge("success", "1 if nothing went wrong in the last run, otherwise 0.").WithLabelValues()
	if s.Success {
		success.Set(1)
	}
	return registry
}
