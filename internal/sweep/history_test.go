package sweep

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/history"
)

func TestARunIsInTheHistoryOnceWhateverBecomesOfItsWrite(t *testing.T) {
	for name, c := range map[string]struct {
		faults        []error // of the first writes
		runs, records int
	}{
		"a lost answer": {[]error{memserver.ErrLostAnswer}, 1, 3},
		"a conflict":    {[]error{errConflict, errChanged}, 1, 3},
		"a refusal":     {[]error{errRefused}, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := simulated.New(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "history"}})
			m.AddPods("a", 3)
			m.Intercept = func(_ context.Context, r memserver.Request) (fault error) {
				if r.Verb == "put" && len(c.faults) > 0 {
					fault, c.faults = c.faults[0], c.faults[1:]
				}
				return fault
			}
			s, _ := sweeper(t, m)
			s.HistoryConfigMap = history.ConfigMap{Namespace: "ops", Name: "history"}

			summary := s.Run(t.Context())

			h, err := s.HistoryConfigMap.Read(t.Context(), s.Client.Reader)
			if err != nil || len(h.Runs) != c.runs || len(h.Objects) != c.records {
				t.Errorf("%s: %+v, %v", name, h, err)
			}
			if len(m.Deleted()) != 3 || summary.Success != (c.runs == 1) {
				t.Errorf("%s: the summary is %+v", name, summary)
			}
		})
	}
}

func TestTheHistoryIsWrittenAfterAnOutageAndAtALowRate(t *testing.T) {
	for name, c := range map[string]struct {
		outage   time.Duration
		settings []string
	}{
		"an outage":  {time.Minute, []string{"RATE=10", "BURST=1"}},
		"a low rate": {0, []string{"RATE=0.1", "BURST=1", "TIMEOUT=2m"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := simulated.New(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "history"}})
			m.AddPods("a", 100)
			down := time.Now().Add(3 * time.Second)
			m.Intercept = func(context.Context, memserver.Request) error {
				if since := time.Since(down); since > 0 && since < c.outage {
					return memserver.Status(http.StatusServiceUnavailable, "restarting")
				}
				return nil
			}
			s, log := sweeper(t, m, c.settings...)
			s.HistoryConfigMap = history.ConfigMap{Namespace: "ops", Name: "history"}

			s.Run(t.Context())

			h, err := s.HistoryConfigMap.Read(t.Context(), s.Client.Reader)
			if err != nil || len(h.Objects) == 0 || len(h.Objects) != len(m.Deleted()) {
				t.Errorf("%s: %d were deleted, and the history has %+v, %v:\n%s", name, len(m.Deleted()), h, err, log)
			}
		})
	}
}
