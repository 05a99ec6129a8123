package sweep

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
)

func TestWhatAFaultCosts(t *testing.T) {
	all := []string{"a/job", "a/pod", "b/pod"}
	for name, c := range map[string]struct {
		settings, request string
		fault             error
		deleted           []string
		success           bool
		logged            string
	}{
		"none":                {"", "", nil, all, true, `"deleted":3`},
		"a dry run":           {"DRY_RUN=true", "", nil, nil, true, `"deleted":3`},
		"a cap":               {"MAX_DELETIONS=1", "", nil, all[:1], true, `"remaining":2`},
		"an exclusion":        {"EXCLUDE_NAMESPACES=a", "", nil, all[2:], true, `"out-of-scope":2`},
		"nothing is covered":  {"NAMESPACES=x*", "", nil, nil, true, "no namespace is covered"},
		"a missing namespace": {"NAMESPACES=a,aa,b", "", nil, all, true, "namespace not found"},
		"all pods":            {"", "list pods", errBroken, nil, false, "read failed"},
		"all Jobs":            {"", "list jobs", errBroken, nil, false, "read failed"},
		"a namespace's own object": {
			"NAMESPACES=a,b", "get namespaces b", errBroken, all[:2], false, `"read failed","namespace":"b"`,
		},
		"the server": {"NAMESPACES=a,b", "list pods b", memserver.Status(http.StatusUnauthorized, ""), nil, false,
			"read failed"},
		"the quotas":       {"QUOTA_HEADROOM=10", "list resourcequotas", errBroken, all, false, "read failed"},
		"a changed object": {"", "delete jobs", errConflict, all[1:], true, `"skipped":1`},
		"a refusal":        {"", "delete jobs", errRefused, all[1:], false, `"failed":1`},
	} {
		t.Run(name, func(t *testing.T) {
			m := simulated.New(
				failedJob("a", "job", time.Hour), f.Pod("a", "pod", f.Crashed, f.Ago(2*f.Day)),
				f.Pod("b", "pod", f.Crashed, f.Ago(2*f.Day)),
			)
			m.Faults[c.request] = c.fault
			if c.request == "get namespaces b" {
				m.Faults["list namespaces"] = errRefused // that would do as well
			}
			s, log := sweeper(t, m, strings.Fields(c.settings)...)
			success := s.Run(t.Context()).Success
			if success != c.success || !slices.Equal(m.Deleted(), c.deleted) || !strings.Contains(log.String(), c.logged) {
				t.Errorf("success is %v and %v were deleted, want %v, %v and %s in:\n%s",
					success, m.Deleted(), c.success, c.deleted, c.logged, log)
			}
		})
	}
}
