//go:build cluster

package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestAReleaseReadsWhetherEachKindInTheCatalogHasFinished(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	restore := f.Homemade
	restore.GroupVersionKind = schema.GroupVersionKind{Group: "k8s.mariadb.com", Version: "v1alpha1", Kind: "Restore"}
	engines := append([]f.Engine{restore, f.Homemade}, f.Catalogued...)
	var kinds []schema.GroupVersionKind
	var names, wantOwned []string
	for _, engine := range engines {
		kinds = append(kinds, engine.GroupVersionKind)
		names = append(names, engine.GroupKind().String())
	}
	e2e.Check(t, w.AddKinds(kinds...))

	addDependent := func(engine f.Engine, name, status string) {
		owner := engine.Owner(w.NS, name, status, f.Ago(f.Day))
		w.Have(owner)
		w.Have(f.Pod(w.NS, name, f.Completed, f.Ago(f.Day), f.DependentOf(owner)))
	}
	for i, engine := range f.Catalogued {
		addDependent(engine, fmt.Sprint("runs-", i), engine.Running)
		addDependent(engine, fmt.Sprint("ended-", i), engine.Ended)
		wantOwned = append(wantOwned, fmt.Sprint("Pod/runs-", i, " owner"))
	}
	addDependent(restore, "restored", restore.Ended)
	addDependent(f.Homemade, "other-end", `{"phase": "Done"}`)

	release := w.Prefix + "pod-cleanup"
	e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}.Do("helm", "install", release, e2e.Chart, "--namespace", w.NS,
		"--set=log.level=debug,namespaces={"+w.NS+"},finishedOwners={"+strings.Join(names, ",")+"}")
	e2e.Await(t, "the permissions are in force", func() bool {
		return runAs(w, w.NS, release, "--dry-run").Cmd.Wait() == nil
	})
	log, _ := runAs(w, w.NS, release).Exits(0).Log()

	// An owner that shows no time counts from its last write, so its pod only begins to wait.
	owned := slices.DeleteFunc(log.With("kept"), func(r e2e.Record) bool { return r.Reason == "waiting" })
	e2e.SameNames(t, "kept", owned.Decisions(), append(wantOwned, "Pod/restored owner", "Pod/other-end owner")...)
	rerun, noEnd := log.With("that owner may run a deleted pod again"), log.With("that owner shows no end")
	if len(rerun) != 1 || len(noEnd) != 1 {
		t.Errorf("want a warning each for the Restore and the unknown kind: %+v and %+v", rerun, noEnd)
	}
}
