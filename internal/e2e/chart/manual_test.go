//go:build cluster

package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// A reader follows the manual in a folder that has the chart, on a cluster of their own.
type reader struct {
	*e2e.World
	folder string
}

func newReader(t *testing.T) reader {
	t.Parallel()
	r := reader{e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{})), t.TempDir()}
	charts, err := filepath.Abs(e2e.Repository + "/charts")
	e2e.Check(t, err)
	e2e.Check(t, os.Symlink(charts, filepath.Join(r.folder, "charts")))
	return r
}

// script types a section's first example, and answers yes to any question.
func (r reader) script(page, heading string) string {
	commands := e2e.Examples(r.T, page, "sh")[heading][0]
	commands = strings.ReplaceAll(commands, "pod-cleanup delete ", "pod-cleanup delete --yes ")
	// There is no kubelet to ask for logs.
	commands = strings.ReplaceAll(commands, "kubectl logs", e2e.Need(r.T, "kubectl")+" get")
	return "cd " + r.folder + "; set -o pipefail; PATH=" + filepath.Dir(r.Binary) + ":$PATH\n" + commands
}

func (r reader) follows(page, heading string) string { return follow(r.World, r.script(page, heading)) }

func TestTheManualClearsAnIncident(t *testing.T) {
	r := newReader(t)
	ended := f.Ago(10 * time.Minute)
	onBadNode := f.Pod(r.NS, "evicted", f.Evicted, ended)
	onBadNode.Spec.NodeName = "spot-7"
	r.Have(f.Namespace("shop"), f.Namespace("batch"), onBadNode, f.Pod(r.NS, "elsewhere", f.Evicted, ended))
	r.Have(f.Pod("shop", "evicted", f.Evicted, ended), f.Pod("shop", "hungry", f.OOMKilled, ended))

	e2e.Contains(t, r.follows("incident.md", "From the first look to the last DELETE"), "\nspot-7 ", "\nhungry ")
	r.WantLeft(r.NS, "Pod/elsewhere")
	r.Have(f.Job("batch", "done", f.Complete, ended))
	e2e.Contains(t, r.follows("../README.md", "Clear an incident"), "\nshop ", "pod/hungry")
	r.WantLeft("batch")
	r.WantLeft("shop", "Pod/hungry")
	r.WantLeft(r.NS, "Pod/elsewhere")

	sync := f.CronJob("batch", "sync")
	r.Have(sync, f.Job("batch", "report-1", f.Complete, ended), f.Job("batch", "other", f.GaveUp, ended))
	r.Have(f.Job("batch", "sync-1", f.GaveUp, ended, f.OwnedBy(sync)))
	r.Have(f.Job("batch", "sync-2", f.Complete, ended, f.OwnedBy(sync)))
	r.follows("incident.md", "Delete now")
	r.WantLeft("batch", "Job/other", "Job/sync-2")
}

func TestTheManualDeletesMoreAndReviewsAChange(t *testing.T) {
	r := newReader(t)
	e2e.Check(t, r.AddKinds(f.Argo.GroupVersionKind, f.Tekton.GroupVersionKind))
	sh := e2e.Shell{T: t, Kubeconfig: r.Kubeconfig}
	sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "-n", "pod-cleanup", "--create-namespace",
		"--set=owners={Challenge.acme.cert-manager.io}")
	r.Have(f.Pod(r.NS, "p", f.Crashed, f.Ago(2*time.Hour)))
	stays := addLeftovers(r.World)

	e2e.Contains(t, r.follows("settings.md", "Review a change"), "No setting", "would delete 1 object")
	r.follows("../README.md", "Delete more")
	e2e.Contains(t, e2e.ReadFile(t, r.folder+"/tidy.yaml"), "pod-cleanup/pod-cleanup", "would delete 5 objects",
		"owners: [Challenge.acme.cert-manager.io, ScaledJob.keda.sh]")
	runAs(r.World, "pod-cleanup", "pod-cleanup").Ends(0, e2e.Counts{Deleted: 5})
	r.WantLeft(r.NS, append(stays, "Pod/p")...)
	e2e.Contains(t, r.follows("incident.md", "Where did it go?"), "deleted 5 objects", r.NS+" pod/step")

	installed := sh.Do("helm", "get", "values", "pod-cleanup", "-n", "pod-cleanup", "-o", "yaml")
	moved := strings.Replace(installed, "- Workflow.argoproj.io\n", "", 1)
	moved = strings.Replace(moved, "\nowners:\n", "\nowners:\n- Workflow.argoproj.io\n", 1)
	sh.Do("kubectl", "delete", "pod/needed", "-n", r.NS) // so that only the warning is left to fail it
	for values, want := range map[string]struct {
		code    int
		summary string
	}{
		installed + "rate: 20":                  {0, "alike"},
		installed + "pods: {failedTTL: 3h}":     {3, "sooner"},
		installed + "pods: {disruptedTTL: 0}":   {3, "future: pods.disruptedTTL"},
		installed + "history: {enabled: false}": {0, "history.enabled"},
		moved:                                   {3, "WARNING: workflow.argoproj.io in owners"},
		"labelSelector: a in (b":                {2, ""},
	} {
		e2e.Check(t, os.WriteFile(filepath.Join(r.folder, "values.yaml"), []byte(values), 0o600))
		stdout, stderr, _ := sh.Try("bash", "-c", r.script("settings.md", "In a pull request's checks")+"echo exit $?")
		e2e.Contains(t, stdout+stderr, fmt.Sprint("exit ", want.code))
		e2e.Contains(t, e2e.ReadFile(t, r.folder+"/summary.txt"), want.summary)
	}
}

// addLeftovers adds five objects of engines and scripts that the defaults leave, and returns others that are needed.
func addLeftovers(w *e2e.World) (stays []string) {
	old := f.Ago(3 * f.Day)
	ended, runs := f.Argo.Owner(w.NS, "ended", f.Argo.Ended, old), f.Argo.Owner(w.NS, "runs", f.Argo.Running, old)
	task := f.Tekton.Owner(w.NS, "task", f.Tekton.Ended, old)
	w.Have(ended, runs, task)
	ofKEDA := func(m *metav1.ObjectMeta) {
		m.OwnerReferences = []metav1.OwnerReference{{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledJob", Name: "s", UID: "s"}}
	}
	w.Have(
		f.Pod(
			w.NS,
			"step",
			f.OOMKilled,
			old,
			f.DependentOf(ended),
		),
		f.Pod(w.NS, "task", f.Completed, old, f.DependentOf(task)),
		f.Job(w.NS, "scaled", f.Complete, old, ofKEDA),
		f.Job(w.NS, "script-1", f.Complete, old),
		f.Job(w.NS, "script-2", f.GaveUp, old),
		f.Pod(w.NS, "needed", f.Completed, old, f.DependentOf(runs)),
		f.Job(w.NS, "waiting", f.GaveUp, f.Ago(time.Hour)),
		f.Job(w.NS, "flux", f.Complete, old, f.Labelled("kustomize.toolkit.fluxcd.io/name", "apps")),
	)
	return []string{"Pod/needed", "Job/waiting", "Job/flux"}
}
