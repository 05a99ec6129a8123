package sweep

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/facts"
)

var (
	errNoWebhook = memserver.Status(http.StatusInternalServerError, "failed calling webhook: context deadline exceeded")
	errUnclear   = memserver.Status(http.StatusGatewayTimeout, "timeout")
)

// failDeletes makes each DELETE that arrives in the next 30 s take 10 s and fail. That is within a request's attempts.
func failDeletes(m *simulated.Cluster, fault error) {
	until := time.Now().Add(30 * time.Second)
	m.Intercept = func(_ context.Context, r memserver.Request) error {
		if r.Verb != "delete" || time.Now().After(until) {
			return nil
		}
		time.Sleep(10 * time.Second)
		return fault
	}
}

func TestAPinOnANamespaceStopsRetriesToo(t *testing.T) {
	for fault, want := range map[error]struct{ skipped, unconfirmed int }{
		errNoWebhook: {20, 0},
		errUnclear:   {20 - maxWorkers, maxWorkers}, // the server may yet carry those out
	} {
		synctest.Test(t, func(t *testing.T) {
			m := simulated.New()
			m.AddPods("a", 20)
			failDeletes(m, fault)
			time.AfterFunc(2*time.Second, func() { m.Put(f.Namespace("a", f.Annotated(facts.KeepKey, "true"))) })
			s, log := sweeper(t, m)

			summary := s.Run(t.Context())

			if len(m.Deleted()) > 0 || summary.Skipped != want.skipped || summary.Unconfirmed != want.unconfirmed {
				t.Errorf("%v: %v were deleted:\n%s", fault, m.Deleted(), log)
			}
		})
	}
}

func TestAJobStaysIfItsPodStartsBeforeARetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job := f.Job("a", "job", f.Active, f.Ago(f.Day))
		m := simulated.New(job)
		pod := f.Pod("a", "pod", f.NoImage, f.Ago(f.Day), f.OwnedBy(job))
		pod.CreationTimestamp.Time = f.Ago(f.Day)
		m.Add(pod)
		failDeletes(m, errNoWebhook)
		time.AfterFunc(2*time.Second, func() {
			pod.Status = f.Pod("a", "pod", f.Running, time.Now()).Status
			m.Put(pod)
		})
		s, log := sweeper(t, m, "JOBS_PENDING_TTL=1h")

		if summary := s.Run(t.Context()); len(m.Deleted()) > 0 || summary.Skipped != 1 {
			t.Errorf("%v were deleted:\n%s", m.Deleted(), log)
		}
	})
}
