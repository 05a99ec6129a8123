//go:build cluster

package cluster

import (
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestExplainSaysWhatARunWouldDo(t *testing.T) {
	w := e2e.NewWorld(t)
	other := w.Namespace("b")
	w.Have(
		e2e.DuePod(w.NS, "old"), f.Pod(w.NS, "running", f.Running, f.Ago(f.Day)),
		f.Pod(w.NS, "failed", f.Crashed, f.Ago(90*time.Minute)),
		f.Pod(w.NS, "noise", f.Completed, f.Ago(10*time.Minute)), f.Pod(other, "failed", f.Crashed, f.Ago(time.Hour)),
		f.Job(w.NS, "pinned", f.WithTTL(f.Complete, time.Hour), f.Ago(time.Minute), f.Annotated("pod-cleanup/keep", "true")),
	)
	// Only with the pod in the other namespace is the threshold passed.
	for _, namespaces := range []string{w.Prefix + "*", w.NS + "," + other} {
		settings := []string{"PODS_THRESHOLD=2", "NAMESPACES=" + namespaces}
		table := w.Start(settings, "explain", w.NS).Exits(0).Stdout.String()
		e2e.SameNames(t, "rows", e2e.Rows(table),
			"Pod/old delete expired", "Pod/running keep unfinished", "Pod/failed keep waiting",
			"Pod/noise delete threshold", "Job/pinned keep pinned")
		e2e.Contains(t, table, "in 22h", "pods.failedTTL.", "WARNING: Kubernetes")
		dry, _ := w.Run(append(settings, "DRY_RUN=true")...).Exits(0).Log()
		e2e.SameNames(t, "a dry run", dry.With("would delete").Decisions(), "Pod/old expired", "Pod/noise threshold")
	}

	one := w.Start(nil, "explain", " "+strings.ToUpper(w.NS)+"/pod/Old ").Exits(0).Stdout.String()
	e2e.SameNames(t, "one object", e2e.Rows(one), "Pod/old delete expired")
	e2e.Contains(t, w.Start([]string{"EXCLUDE_NAMESPACES=*"}, "explain", other+"/").Exits(0).Stdout.String(),
		"out-of-scope", "excludeNamespaces")
	e2e.Contains(t, w.Start(nil, "explain", w.Namespace("empty")).Exits(0).Stdout.String(), "no pods or Jobs")
	e2e.Contains(t, w.Start(nil, "explain", w.NS+"/absent").Exits(1).Stderr.String(), `no pod or Job "absent"`)
	e2e.Contains(t, w.Start(nil, "explain", "absent").Exits(1).Stderr.String(), "no such namespace")
	for _, args := range [][]string{{"explain", "a", "b"}, {"explain", "a/b/c"}, {"explain", "ci-*"}} {
		e2e.Contains(t, w.Start(nil, args...).Exits(2).Stderr.String(), "NAMESPACE/NAME")
	}
	w.WantNoWrites()
}

func TestExplainUsesTheContextsNamespace(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(e2e.DuePod(w.NS, "web-1"), e2e.DuePod(w.NS, "both"), f.Job(w.NS, "web-1", f.Complete, f.Ago(f.Day)))
	e2e.Shell{T: t, Kubeconfig: w.User.Kubeconfig}.Do("kubectl", "config", "set-context", "--current", "--namespace", w.NS)
	rows := func(args ...string) []string {
		return e2e.Rows(w.StartWith(nil, append([]string{"explain", "--defaults"}, args...)...).Exits(0).Stdout.String())
	}

	e2e.SameNames(t, "no argument", rows(), "Pod/web-1 delete expired", "Pod/both delete expired", "Job/web-1 keep never")
	e2e.SameNames(t, "a pod", rows("pod/web-1"), "Pod/web-1 delete expired")
	e2e.SameNames(t, "a Job", rows("jobs", "web-1"), "Job/web-1 keep never")
	e2e.Contains(t, w.StartWith(nil, "explain", "pod/absent").Exits(1).Stderr.String(), `no pod "absent" in `+w.NS)

	w.Have(f.Namespace("pod"), f.Pod("pod", "both", f.Running, f.Ago(f.Day)))
	e2e.SameNames(t, "a namespace called pod", rows("pod/both"), "Pod/both keep unfinished")
	e2e.SameNames(t, "what that one lacks", rows("pod/web-1"), "Pod/web-1 delete expired")
}
