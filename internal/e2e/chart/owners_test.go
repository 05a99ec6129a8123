//go:build cluster

package chart

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// withEngines starts a cluster that has the engines' kinds. It has no garbage collector, which would delete the
// dependents of a missing owner.
func withEngines(t *testing.T) *testcluster.Cluster {
	cluster := e2e.StartCluster(t, testcluster.Options{})
	for _, engine := range append(f.Engines, f.Runner) {
		e2e.Check(t, cluster.AddKinds(engine.GroupVersionKind))
	}
	return cluster
}

// addDependents gives each engine an owner in each state, and each owner an old pod.
// It returns the decision that each of those pods must get.
func addDependents(w *e2e.World) (kinds, decisions []string) {
	day := f.Ago(f.Day)
	for _, engine := range f.Engines {
		kinds = append(kinds, engine.GroupKind().String())
		for state, c := range map[string]struct{ status, reason string }{
			"runs":       {engine.Running, "owner"},
			"retried":    {engine.Retried, "owner"},
			"no-status":  {"", "owner"},
			"missing":    {engine.Ended, "owner"},
			"replaced":   {engine.Ended, "owner"},
			"just-ended": {engine.Ended, "waiting"},

			strings.Repeat("long.", 45) + "ended": {engine.Ended, "expired"},
		} {
			name, end := strings.ToLower(engine.Kind)+"-"+state, day
			if state == "just-ended" {
				end = f.Ago(time.Minute)
			}
			owner := engine.Owner(w.NS, name, c.status, end)
			w.Have(owner)
			w.Have(f.Pod(w.NS, name, f.Completed, day, f.DependentOf(owner)))
			if state == "missing" || state == "replaced" {
				e2e.Check(w.T, w.Delete(w.T.Context(), owner))
			}
			if state == "replaced" {
				w.Have(engine.Owner(w.NS, name, c.status, end))
			}
			decisions = append(decisions, "Pod/"+name+" "+c.reason)
		}
	}
	// A reference is a tenant's own text.
	w.Have(f.Pod(w.NS, "odd", f.Completed, day, func(m *metav1.ObjectMeta) {
		m.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "tekton.dev/..", Kind: "TaskRun", Name: "a", UID: "a"},
			{APIVersion: "tekton.dev/v1", Kind: "TaskRun", Name: "../b", UID: "b"},
		}
	}))
	return kinds, append(decisions, "Pod/odd owner")
}

func TestFinishedOwnersWorksWithTheChartsPermissions(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	cluster := withEngines(t)
	for _, namespaced := range []string{"false", "true"} {
		w := e2e.WorldIn(t, cluster)
		sh, release := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Prefix+"pod-cleanup"
		kinds, want := addDependents(w)
		install := func(set string) {
			sh.Do("helm", "upgrade", "--install", release, e2e.Chart, "--namespace", w.NS,
				"--set=log.level=debug,namespaces={"+w.NS+"},rbac.namespaced="+namespaced+","+set)
		}

		// The release may not read a kind that it doesn't list.
		install("finishedOwners={Other.example.com}")
		log := runAs(w, w.NS, release, "--finished-owners", strings.Join(kinds, ",")).Ends(1, e2e.Counts{})
		failed := log.With("read failed")
		if len(failed) != len(kinds) || !strings.Contains(failed.Errors(), "get taskruns.tekton.dev: refused") {
			t.Errorf("with no permissions: %+v", failed)
		}
		explained := runAs(w, w.NS, release, "explain", w.NS+"/taskrun-runs", "--finished-owners", kinds[1]).Exits(1)
		e2e.Contains(t, explained.Stdout.String(), "can't be read")

		install("finishedOwners={" + strings.Join(kinds, ",") + "}")
		if namespaced == "true" { // The chart also grants the permissions that an override needs.
			const entry = "overrides[0].name=flows,overrides[0].namespaces={*}"
			install(entry + ",overrides[0].finishedOwners={" + strings.Join(kinds, ",") + "}")
		}
		e2e.Await(t, "the permissions are in force", func() bool {
			return runAs(w, w.NS, release, "--dry-run").Cmd.Wait() == nil
		})
		log = runAs(w, w.NS, release).Ends(0, e2e.Counts{Deleted: len(kinds)})
		e2e.SameNames(t, "decisions", slices.Concat(log.With("kept"), log.With("deleted")).Decisions(), want...)
		if left := w.Left(w.NS); len(left) != len(want)-len(kinds) {
			t.Errorf("left: %v", left)
		}
	}
}
