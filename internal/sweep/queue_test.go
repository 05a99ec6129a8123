package sweep

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pod-cleanup/internal/dev/simulated"
)

func TestARefusedOrChangedObjectDoesNotCountAgainstMaxDeletions(t *testing.T) {
	for _, fault := range []error{errRefused, errConflict} {
		m := simulated.New()
		m.AddPods("a", 25)
		for i := range 5 {
			m.Faults[fmt.Sprint("delete pods a p000", i)] = fault
		}
		s, log := sweeper(t, m, "MAX_DELETIONS=5")
		summary := s.Run(t.Context())
		addsUp := summary.Failed+summary.Skipped == 5 && summary.Remaining == 15
		if !addsUp || !slices.Equal(m.Deleted(), []string{"a/p0005", "a/p0006", "a/p0007", "a/p0008", "a/p0009"}) {
			t.Errorf("%v were deleted:\n%s", m.Deleted(), log)
		}
	}
}

// Each namespace has half of the workers. One half may be first at the start, and again after the namespaces
// are read for the emergency stop.
func TestNamespacesAreEvenWheneverTheTimeoutComes(t *testing.T) {
	for seconds := 5; seconds < 30; seconds += 3 {
		synctest.Test(t, func(t *testing.T) {
			m := simulated.New()
			m.AddPods("a", 150)
			m.AddPods("b", 150)
			s, _ := sweeper(t, m, "NAMESPACES=a,b", "RATE=5", "BURST=1", fmt.Sprintf("TIMEOUT=%ds", seconds))

			s.Run(t.Context())

			if a, b := m.DeletedIn("a"), m.DeletedIn("b"); min(a, b) == 0 || max(a-b, b-a) > maxWorkers {
				t.Errorf("in %d s, %d and %d were deleted", seconds, a, b)
			}
		})
	}
}

func TestALongRunLogsItsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.AddPods("a", 70)
		s, log := sweeper(t, m, "RATE=5", "BURST=1")
		s.Run(t.Context())
		if log.Count(`"msg":"progress","done":`) != 1 || log.Count(`"total":70`) != 1 {
			t.Errorf("want one progress record in 14 s:\n%s", log)
		}
	})
}

func TestTheJobsOfOneNamespaceDoNotDelayThePodsOfAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.Delays["delete jobs"], m.Delays["delete pods pods"] = time.Second, time.Second
		for i := range 1000 {
			m.Add(failedJob("jobs", fmt.Sprint("job", i), time.Hour))
		}
		m.AddPods("pods", 20)
		s, _ := sweeper(t, m, "TIMEOUT=10s")
		if !s.Run(t.Context()).Success || m.DeletedIn("pods") != 20 || m.DeletedIn("jobs") == 1000 {
			t.Errorf("%d pods and %d Jobs were deleted", m.DeletedIn("pods"), m.DeletedIn("jobs"))
		}
	})
}
