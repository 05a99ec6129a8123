package sweep

import (
	"context"
	"testing"
	"testing/synctest"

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
			s.History = history.Place{Namespace: "ops", Name: "history"}

			summary := s.Run(t.Context())

			h, err := s.History.Read(t.Context(), s.Client.Reader)
			if err != nil || len(h.Runs) != c.runs || len(h.Objects) != c.records {
				t.Errorf("%s: %+v, %v", name, h, err)
			}
			if len(m.Deleted()) != 3 || summary.Success != (c.runs == 1) {
				t.Errorf("%s: the summary is %+v", name, summary)
			}
		})
	}
}
