package sweep

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/simulated"
)

func TestMoreOwnersThanARunCanReadStopNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.Delays["get workflows.argoproj.io backlog"], m.Delays["get workflows.argoproj.io small"] = time.Second, time.Second
		m.AddSteps("backlog", 3000, f.Argo.Ended)
		m.AddSteps("small", 20, f.Argo.Ended)
		s, log := sweeper(t, m, simulated.AwaitWorkflows, "TIMEOUT=1m")
		success := s.Run(t.Context()).Success
		warned := strings.Contains(log.String(), "owners not read")
		if !success || m.DeletedIn("small") != 20 || m.DeletedIn("backlog") < 90 || !warned {
			t.Errorf("%d were deleted, %d of them in the small namespace:\n%.2000s", len(m.Deleted()), m.DeletedIn("small"), log)
		}
	})
}
