package reference

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pod-cleanup/internal/dev/memserver"
)

// This file is law 8 of architecture.md, and law 1 for whole commands. Every failed read shows in the log and the exit
// code, unless it only adds detail.

// A fault makes some reads fail, in one way.
type fault struct {
	// reads begins the names of those requests, such as "list pods".
	reads string
	// laterPages lets the first page of a list through.
	laterPages bool
	code       int32
}

func (f fault) hits(request memserver.Request) bool {
	// A list of namespaces would stand in for the one that is refused.
	standsIn := strings.HasPrefix(f.reads, "get namespaces") && request.String() == "list namespaces"
	return (standsIn || strings.HasPrefix(request.String(), f.reads)) && (!f.laterPages || request.Query.Has("continue"))
}

func (f fault) intercept(_ context.Context, request memserver.Request) error {
	if f.hits(request) {
		return memserver.Status(f.code, "broken on purpose")
	}
	return nil
}

var faults = []fault{
	{"list namespaces", false, http.StatusBadRequest},
	{"get namespaces team-1", false, http.StatusForbidden},
	{"list pods", false, http.StatusForbidden},
	{"list pods", true, http.StatusBadRequest},
	{"list pods ci-0", true, http.StatusGone},
	{"list jobs", true, http.StatusForbidden},
	{"list jobs ci-0", false, http.StatusTooManyRequests},
	{"list resourcequotas", false, http.StatusForbidden},
	{"get workflows.argoproj.io ci-0", false, http.StatusForbidden},
}

// drawFaultyTrial reads namespaces by name for odd seeds. It has settings that need every kind of read.
func drawFaultyTrial(t *testing.T, seed int) trial {
	d := newDice(seed)
	tr := trial{reading: reading{drawCluster(d, families/4), drawSettings(d, true)}, dice: d}
	tr.overrides = nil
	tr.values["finishedOwners"], tr.values["pods.threshold"] = awaitedKind, "100"
	tr.values["pageSize"], tr.values["namespaces"] = "25", []string{"", "ci-0,team-1,pay-2"}[seed%2]
	for _, narrowing := range []string{"namespaceSelector", "excludeNamespaces", "labelSelector"} {
		delete(tr.values, narrowing)
	}
	tr.release = tr.byHand(t)
	return tr
}

func TestEveryFailedReadIsReportedAndNeverDeletesMore(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawFaultyTrial(t, seed)
		withNoFault := tr.run(t).succeeds().removed()
		tried := 0
		for _, args := range [][]string{{}, {"delete", "--yes", "--cause=failed,succeeded"}, {"overview"},
			{"explain", backlogNamespace},
			{"diff"}} {
			healthy := tr.run(t, args...).succeeds()
			for _, f := range faults {
				if !slices.ContainsFunc(healthy.server.Requests(), f.hits) || f.onlyAddsDetailTo(args) {
					continue
				}
				tried++
				cmd := tr.withFault(t, f, args)
				if len(args) == 0 {
					removed := cmd.removed()
					tr.checkKept(t, cmd, cmd.deleted(), removed)
					tr.forbid(t, removed.without(withNoFault), "a run deletes more when this fails: "+f.reads)
				} else {
					tr.forbid(t, cmd.removed().without(tr.requested(request{})),
						"it deletes objects that must be kept when this fails: "+f.reads)
				}
			}
		}
		if tried < len(faults) {
			t.Errorf("only %d faults were tried", tried)
		}
	})
}

func (f fault) onlyAddsDetailTo(args []string) bool {
	// security.md, "Permissions": quotas are read only if you have permission.
	quotasForDelete := f.reads == "list resourcequotas" && slices.Contains(args, "delete")
	// incident.md, "Why is this still here?": explain reads the other namespaces, or says that it may not.
	return quotasForDelete || (strings.Contains(f.reads, "namespaces") && slices.Contains(args, "explain"))
}

// withFault checks that the command reports the fault.
func (tr trial) withFault(t *testing.T, f fault, args []string) *command {
	t.Helper()
	if f.code == http.StatusTooManyRequests { // the command retries this until the timeout
		args = append(slices.Clone(args), "--timeout=1s")
	}
	cmd := tr.run(t, args...)
	cmd.server.Intercept = f.intercept
	code := cmd.exitCode()
	if output := cmd.stdout.String() + cmd.stderr.String(); code != 1 || !strings.Contains(output, "broken on purpose") {
		t.Errorf("%q exits %d where this fails: %+v\n%.1000s", args, code, f, output)
	}
	return cmd
}
