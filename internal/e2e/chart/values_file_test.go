//go:build cluster

package chart

import (
	"fmt"
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestNoUseOfTheValuesFileLosesAStoredValue(t *testing.T) {
	const own = "pods:\n  failedTTL: 30d\njobs:\n  failedTTL: 60d\nowners: [Challenge.acme.cert-manager.io]\n"
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	upgrade := func(values string, args ...string) {
		file := e2e.WriteFile(t, "values.yaml", values)
		sh.Do("helm", append([]string{"upgrade", "--install", "pod-cleanup", e2e.Chart, "-n", w.NS, "-f", file}, args...)...)
	}
	upgrade(own)
	e2e.Check(t, w.AddKinds(f.Argo.GroupVersionKind, f.Tekton.GroupVersionKind))
	addLeftovers(w)
	file := w.StartWith(nil, "overview", "-o", "values").Exits(0).Stdout.String()
	firstLine, _, _ := strings.Cut(file, "\n")
	e2e.Contains(t, firstLine, w.NS+"/pod-cleanup")
	wantOwnValues := func() {
		t.Helper()
		e2e.Contains(t, w.StartWith(nil, "settings", "--installed").Exits(0).Stdout.String(),
			"--pods-failed-ttl=30d", "--jobs-failed-ttl=60d", "--owners=Challenge.acme.cert-manager.io")
	}

	for _, key := range []string{"jobs", "owners"} {
		before, after, found := strings.Cut(file, "\n"+key+": ")
		if !found {
			t.Fatalf("there is no %s in:\n%s", key, file)
		}
		_, after, _ = strings.Cut(after, "\n")
		upgrade(before+"\n"+after, "--reuse-values")
		upgrade("", "--reuse-values") // A dropped value shows only at the next upgrade.
		wantOwnValues()
	}
	upgrade(own + file)
	wantOwnValues()

	for _, flag := range []string{"--exclude-namespaces=prod", "-n=" + w.NS, "--cause=Error", "-l=a", "--max-ttl=1d"} {
		name, _, _ := strings.Cut(flag, "=")
		if refused := w.StartWith(nil, "overview", "-o", "values", flag).Exits(2); refused.Stdout.String() != "" {
			t.Errorf("with %s it prints:\n%s", name, refused.Stdout.String())
		}
	}
}

// The cluster is a mixture like those that people have, in which some teams have asked to keep things.
func TestTheValuesFileCanBeAppliedUnread(t *testing.T) {
	const overrides = `overrides:
  - {name: payments, namespaces: ["*-pay"], pods: {failedTTL: 7d}}
  - {name: audit, namespaces: ["*-audit"], pods: {failedTTL: never}, jobs: {failedTTL: never}}
  - {name: runners, namespaces: ["*-ci"], pods: {failedTTL: 1h}}
`
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "-n", w.NS, "-f", e2e.WriteFile(t, "own.yaml", overrides))
	e2e.Check(t, w.AddKinds(f.Argo.GroupVersionKind, f.Tekton.GroupVersionKind))
	kept := map[string][]string{w.NS: addLeftovers(w)}
	addJob := func(namespace, name string, failed, isKept bool, edits ...f.Edit) {
		jobShape, podShape := f.Complete, f.Completed
		if failed {
			jobShape, podShape = f.GaveUp, f.Crashed
		}
		job := f.Job(namespace, name, jobShape, f.Ago(3*f.Day), edits...)
		w.Have(job)
		w.Have(f.Pod(namespace, name, podShape, f.Ago(3*f.Day), f.OwnedBy(job)))
		if isKept {
			kept[namespace] = append(kept[namespace], "Job/"+name, "Pod/"+name)
		}
	}
	pay, audit, ci, cron := w.Namespace("pay"), w.Namespace("audit"), w.Namespace("ci"), w.Namespace("cron")
	addJob(pay, "charge", true, true)
	addJob(audit, "export", true, true)
	cronJob := f.CronJob(cron, "report")
	w.Have(cronJob)
	addJob(cron, "report-failed", true, true, f.OwnedBy(cronJob))
	for i := range 12 {
		addJob(cron, fmt.Sprint("report-", i), false, true, f.OwnedBy(cronJob))
	}
	for i := range 20 {
		addJob(ci, fmt.Sprint("script-", i), i%4 == 0, false)
		flow := f.Argo.Owner(ci, fmt.Sprint("flow-", i), f.Argo.Ended, f.Ago(3*f.Day))
		w.Have(flow)
		w.Have(f.Pod(ci, flow.GetName(), f.Completed, f.Ago(3*f.Day), f.DependentOf(flow)))
		w.Have(f.Pod(ci, fmt.Sprint("spot-", i), f.ShutDown, f.Ago(time.Hour)))
	}
	w.Have(f.Job(w.NS, "hook", f.Complete, f.Ago(3*f.Day), f.Annotated("helm.sh/hook", "pre-upgrade")))
	kept[w.NS] = append(kept[w.NS], "Job/hook")

	file := w.StartWith(nil, "overview", "-o", "values").Exits(0).Stdout.String()
	sh.Do(
		"helm",
		"upgrade",
		"pod-cleanup",
		e2e.Chart,
		"-n",
		w.NS,
		"--reuse-values",
		"-f",
		e2e.WriteFile(t, "f.yaml", file),
	)

	// No garbage collector runs here, so explain says which objects a run deletes with their owners.
	left, total := 0, 0
	for _, namespace := range []string{w.NS, pay, audit, ci, cron} {
		var got []string
		explained := w.StartWith(nil, "explain", namespace, "-o", "json").Exits(0).Stdout.String()
		for _, row := range e2e.ParseJSON[[]e2e.Row](t, explained) {
			total++
			if row.Verdict == "keep" {
				got = append(got, row.Kind+"/"+row.Name)
			}
		}
		left += len(got)
		e2e.SameNames(t, namespace, got, kept[namespace]...)
	}
	t.Logf("%d of %d finished objects are left", left, total)
}

func TestTheChartGuessesThePluralOfAKindAsTheBinaryDoes(t *testing.T) {
	manifests := e2e.Shell{T: t}.Do("helm", "template", "r", e2e.Chart,
		"--set=finishedOwners={Query.example.com,Process.example.com,Run.example.com}")
	e2e.Contains(t, manifests, `["queries"]`, `["processes"]`, `["runs"]`)
}
