//go:build cluster

package chart

import (
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// situations are the recipes that need objects of their own. Each adds those, and returns what must then be deleted.
var situations = map[string]func(w *e2e.World) []string{
	"Overrides": func(w *e2e.World) []string {
		w.Have(f.Namespace("pay-eu"), f.Namespace("builds", f.Labelled("purpose", "ci")))
		for _, ns := range []string{"pay-eu", "builds", w.NS} {
			w.Have(e2e.DuePod(ns, "crashed"), f.Job(ns, "done", f.Complete, f.Ago(11*time.Minute)))
		}
		w.Have(f.Pod(w.NS, "hoarded", f.Crashed, f.Ago(31*f.Day), f.Annotated("pod-cleanup/ttl", "never")))
		return []string{"builds/crashed", "builds/done", w.NS + "/crashed", w.NS + "/hoarded"}
	},
	"Tekton, Argo Workflows, Spark and Kubeflow": func(w *e2e.World) (deleted []string) {
		for _, engine := range []f.Engine{f.Tekton, f.Argo, f.Spark, f.PyTorch} {
			name := strings.ToLower(engine.Kind)
			runs := engine.Owner(w.NS, "runs", engine.Running, time.Now())
			ended := engine.Owner(w.NS, "ended", engine.Ended, f.Ago(2*f.Day))
			w.Have(runs, ended)
			w.Have(e2e.DuePod(w.NS, name+"-needed", f.DependentOf(runs)), e2e.DuePod(w.NS, name, f.DependentOf(ended)))
			deleted = append(deleted, w.NS+"/"+name)
		}
		return deleted
	},
	"Keep OOMKilled pods longer": func(w *e2e.World) []string {
		w.Have(f.Pod(w.NS, "oom", f.OOMKilled, f.Ago(6*f.Day)), f.Pod(w.NS, "old-oom", f.OOMKilled, f.Ago(8*f.Day)))
		w.Have(e2e.DuePod(w.NS, "crashed"), f.Pod(w.NS, "new-crash", f.Crashed, f.Ago(time.Hour)))
		silent := f.Pod(w.NS, "oom-with-exit-0", f.Completed, f.Ago(6*f.Day))
		silent.Status.ContainerStatuses[0].State.Terminated.Reason = "OOMKilled"
		w.Have(silent)
		return []string{w.NS + "/old-oom", w.NS + "/crashed"}
	},
	"Replace a CronJob that deletes every finished pod": func(w *e2e.World) []string {
		ended, cronJob := f.Ago(time.Minute), f.CronJob(w.NS, "nightly")
		w.Have(cronJob)
		nightly := f.Job(w.NS, "nightly-1", f.Complete, ended, f.OwnedBy(cronJob))
		long := f.Job(w.NS, "long", f.WithTTL(f.GaveUp, 30*f.Day), ended)
		plain := f.Job(w.NS, "plain", f.Complete, ended)
		w.Have(nightly, long, plain, f.Pod(w.NS, "running", f.Running, ended), f.Pod(w.NS, "evicted", f.Evicted, ended))
		w.Have(f.Pod(w.NS, "nightly-1-a", f.Completed, ended, f.OwnedBy(nightly)),
			f.Pod(w.NS, "long-a", f.Crashed, ended, f.OwnedBy(long)),
			f.Pod(w.NS, "plain-a", f.Completed, ended, f.OwnedBy(plain)))
		return []string{w.NS + "/evicted", w.NS + "/nightly-1-a", w.NS + "/long-a", w.NS + "/plain-a"}
	},
	"Deploy hooks that pile up": func(w *e2e.World) []string {
		w.Have(f.Namespace("shop"))
		hook := f.Annotated("helm.sh/hook", "pre-upgrade")
		for name, edits := range map[string][]f.Edit{
			"helm":       {hook},
			"flux":       {hook, f.Labelled("helm.toolkit.fluxcd.io/name", "shop")},
			"argo":       {f.Annotated("argocd.argoproj.io/hook", "PreSync")},
			"kustomized": {hook, f.Labelled("kustomize.toolkit.fluxcd.io/name", "shop")},
			"ordinary":   {f.Annotated("meta.helm.sh/release-name", "shop")},
		} {
			w.Have(f.Job("shop", name, f.Complete, f.Ago(2*f.Day), edits...))
		}
		w.Have(f.Job(w.NS, "elsewhere", f.Complete, f.Ago(2*f.Day), hook))
		return []string{"shop/helm", "shop/flux", "shop/argo"}
	},
	"Self-hosted CI runners": func(w *e2e.World) []string {
		hours, runner := f.Ago(3*time.Hour), f.Runner.Owner("arc-runners", "r", "", time.Now())
		w.Have(f.Namespace("arc-runners"), f.Namespace("gitlab-runner"), runner)
		w.Have(
			f.Pod("arc-runners", "runner", f.Crashed, hours, f.DependentOf(runner)),
			f.Pod(w.NS, "not-ci", f.Crashed, hours),
		)
		w.Have(f.Pod("gitlab-runner", "failed", f.Crashed, hours))
		w.HaveSince(hours, f.Pod("gitlab-runner", "build", f.Unschedulable, hours),
			f.Pod(w.NS, "waits", f.Unschedulable, hours))
		return []string{"gitlab-runner/failed", "gitlab-runner/build"}
	},
	"A blocked CronJob": func(w *e2e.World) []string {
		hours, cronJob := f.Ago(2*time.Hour), f.CronJob(w.NS, "nightly")
		w.Have(cronJob)
		job := f.Job(w.NS, "nightly-1", f.Active, hours, f.OwnedBy(cronJob))
		w.HaveSince(hours, job)
		w.HaveSince(hours, f.Pod(w.NS, "nightly-1-a", f.NoImage, hours, f.OwnedBy(job)))
		return []string{w.NS + "/nightly-1"}
	},
}

func TestTheRecipesForASituation(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	cluster, recipes := withEngines(t), e2e.Examples(t, "settings.md", "yaml")
	for heading, arrange := range situations {
		w := e2e.WorldIn(t, cluster)
		sh, want := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, arrange(w)
		if len(recipes[heading]) != 1 {
			t.Fatalf("%q has %d values files", heading, len(recipes[heading]))
		}
		values := e2e.WriteFile(t, "values.yaml", recipes[heading][0])
		sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "--namespace", w.NS, "--values", values)
		log, _ := runAs(w, w.NS, "pod-cleanup").Exits(0).Log()
		var got []string
		for _, r := range log.With("deleted") {
			got = append(got, r.Namespace+"/"+r.Name)
		}
		e2e.SameNames(t, heading, got, want...)
		sh.Do("kubectl", "delete", "pods,jobs", "--all-namespaces", "--all", "--force", "--cascade=background")
	}
}
