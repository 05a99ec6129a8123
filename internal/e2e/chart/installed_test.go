//go:build cluster

package chart

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestInstalledFindsTheOneReleaseAndSaysWhetherItDeletes(t *testing.T) {
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	w.Have(e2e.DuePod(w.NS, "p"), f.CronJob(w.NS, "backup"))
	overview := func(code int, flags ...string) *e2e.Process {
		return w.StartWith(nil, append([]string{"overview"}, flags...)...).Exits(code)
	}
	e2e.Contains(t, overview(1, "--installed").Stderr.String(), "no release was found")

	sh.Do("helm", "install", "janitor", e2e.Chart, "-n", w.NS, "--set=nameOverride=broom,image.repository=localhost/broom")
	release := w.NS + "/janitor-broom"
	for command, want := range map[string]string{
		"overview":            "release " + release,
		"overview --defaults": "the default settings",
		"delete -A --dry-run": "the default settings",
	} {
		first, _, _ := strings.Cut(w.StartWith(nil, strings.Fields(command)...).Exits(0).Stderr.String(), "\n")
		e2e.Contains(t, first, want)
	}

	saysFirst := func(want string) {
		t.Helper()
		explain := w.StartWith(nil, "explain", w.NS).Exits(0)
		for _, p := range []*e2e.Process{overview(0), explain} {
			firstParagraph, _, _ := strings.Cut(p.Stdout.String(), "\n\n")
			e2e.Contains(t, strings.Join(strings.Fields(firstParagraph), " "), "The release "+release, want)
		}
	}
	setStatus := func(scheduled, succeeded time.Duration) {
		const patch = `{"status": {"lastScheduleTime": %q, "lastSuccessfulTime": %q}}`
		status := fmt.Sprintf(patch, f.Ago(scheduled).Format(time.RFC3339), f.Ago(succeeded).Format(time.RFC3339))
		sh.Do("kubectl", "patch", "cronjob/janitor-broom", "-n", w.NS, "--subresource=status", "--type=merge", "-p", status)
	}
	saysFirst("not finished")
	setStatus(3*time.Minute, 2*time.Minute)
	if text := overview(0).Stdout.String(); strings.Contains(text, "The release") {
		t.Errorf("it should not mention a release that works:\n%s", text)
	}
	setStatus(time.Minute, 3*f.Day)
	saysFirst("not succeeded")
	addRunWithNoImage(w, "janitor-broom")
	beforeTheTable, _, _ := strings.Cut(overview(0).Stdout.String(), "NAMESPACE")
	e2e.Contains(t, beforeTheTable, "ImagePullBackOff", "pull secret")
	setStatus(3*time.Minute, 2*time.Minute)
	sh.Do("helm", "upgrade", "janitor", e2e.Chart, "-n", w.NS, "--reuse-values", "--set=dryRun=true")
	saysFirst("dry run")
	sh.Do("helm", "upgrade", "janitor", e2e.Chart, "-n", w.NS, "--reuse-values", "--set=dryRun=false,suspend=true")
	saysFirst("suspended")
	e2e.Contains(t, overview(0, "--installed", "-o", "json").Stdout.String(), `"name": "janitor-broom"`,
		`"schedule": "*/15 * * * *"`, `"dryRun": false`, `"suspended": true`, `"lastSuccess": "2`)

	e2e.Contains(t, overview(0, "-o", "json").Stdout.String(), `"context": "envtest"`, `"time": "2`)

	sh.Do("helm", "upgrade", "janitor", e2e.Chart, "-n", w.NS, "--reuse-values",
		"--set=pods.failedTTL=7d,excludeNamespaces={db}")
	e2e.SameNames(t, "rows", e2e.Rows(w.StartWith(nil, "explain", w.NS).Exits(0).Stdout.String())[2:],
		"Pod/p keep waiting")
	e2e.Contains(t, w.StartWith(nil, "settings", "--installed").Exits(0).Stdout.String(), "--pods-failed-ttl=7d")
	w.Have(f.Namespace("db"), e2e.DuePod("db", "p"))
	e2e.Contains(t, w.StartWith(nil, "delete", "--all", "-A", "--yes").Exits(0).Stderr.String(), release, "--defaults")
	w.WantLeft("db", "Pod/p")
	w.StartWith(nil, "delete", "--all", "-A", "--yes", "--defaults").Exits(0)
	w.WantLeft("db")

	sh.Do("helm", "install", "second", e2e.Chart, "-n", w.NS)
	e2e.Contains(t, overview(1, "--installed").Stderr.String(), release, w.NS+"/second-pod-cleanup")
	e2e.Contains(t, overview(0).Stderr.String(), "Several releases", "the default settings")
	if refused := overview(2, "-o", "values"); refused.Stdout.String() != "" {
		t.Errorf("it can't tell what these are to be laid over:\n%s", refused.Stdout.String())
	}
	overview(0, "-o", "values", "--defaults")
}

// addRunWithNoImage adds what the controllers would make of a CronJob whose image can't be pulled.
func addRunWithNoImage(w *e2e.World, name string) {
	var cronJob batchv1.CronJob
	e2e.Check(w.T, w.Get(w.T.Context(), client.ObjectKey{Namespace: w.NS, Name: name}, &cronJob))
	job := f.Job(w.NS, name+"-1", f.Active, f.Ago(time.Minute), f.OwnedBy(&cronJob))
	w.Have(job)
	pod := f.Pod(w.NS, name+"-1-a", f.NoImage, f.Ago(time.Minute), f.OwnedBy(job))
	pod.Labels = cronJob.Spec.JobTemplate.Spec.Template.Labels
	w.Have(pod)
}

func TestAHooksJobIsDeletedAndAFluxJobIsKept(t *testing.T) {
	w := e2e.NewWorld(t)
	hook, old := f.Annotated("helm.sh/hook", "pre-upgrade"), f.Ago(2*f.Day)
	w.Have(f.Job(w.NS, "migrate-x4k", f.Complete, old, hook))
	w.Have(f.Job(w.NS, "of-flux", f.Complete, old, hook, f.Labelled("helm.toolkit.fluxcd.io/name", "app")))
	explained := w.StartWith(nil, "explain", w.NS+"/migrate-x4k", "--defaults", "-o", "json").Exits(0).Stdout.String()
	e2e.Contains(t, explained, `"deployTools":["hooks"]`, `"jobs":{"succeededTTL":"1h"}`)

	chartIn(w, "namespaces: ["+w.NS+"]\njobs: {succeededTTL: 1h}\ndeployTools: [' Helm', Argo CD]", "install")
	log := runAs(w, w.NS, w.Prefix+"pod-cleanup").Ends(0, e2e.Counts{Deleted: 1})

	w.WantLeft(w.NS, "Job/of-flux")
	if warnings := log.With("that tool may create a deleted pod or Job again"); len(warnings) != 1 {
		t.Errorf("want a warning of Argo CD alone: %+v", warnings)
	}
}

func TestAReleaseOfAnEarlierChartIsRecognised(t *testing.T) {
	e2e.WithEachRelease(t, "1.0.0", func(t *testing.T, r e2e.Release) {
		w := e2e.WorldIn(t, e2e.Shared)
		sh, release := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Prefix+"janitor"
		sh.Do("helm", "install", release, r.Chart(t), "-n", w.NS, "--set=namespaces={"+w.NS+"},pods.failedTTL=7d")
		manifests := sh.Do("helm", "get", "manifest", release, "-n", w.NS)
		// diff -f and --installed know a release by the same signs.
		e2e.Contains(t, diffOf(w, manifests).Exits(0).Stdout.String(), "No setting")
	})
}

func TestATenantGetsTheReleasesAnswer(t *testing.T) {
	w := e2e.NewWorld(t)
	sh, team := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Namespace("team", f.Labelled("tier", "gold"))
	w.Have(f.Pod(team, "oom", f.OOMKilled, f.Ago(2*f.Day)), e2e.DuePod(team, "crashed"))
	// No controller fills in the role view here, so this is the role that it gathers.
	sh.Do("kubectl", "create", "serviceaccount", "tenant", "-n", team)
	sh.Do("kubectl", "create", "rolebinding", "view", "-n", team,
		"--clusterrole=system:aggregate-to-view", "--serviceaccount="+team+":tenant")
	token := strings.TrimSpace(sh.Do("kubectl", "create", "token", "tenant", "-n", team))
	server := &api.Cluster{Server: w.Config.Host, CertificateAuthorityData: w.Config.CAData}
	w.UseKubeconfig(server, &api.AuthInfo{Token: token})
	from := "--from-cronjob=" + w.NS + "/" + w.Prefix + "pod-cleanup"
	values := "namespaces: ['" + w.Prefix + "*']\npods: {threshold: 1000}\nnamespaceSelector: tier\n" +
		"overrides: [{name: gold, namespaceSelector: tier=gold, causes: [OOMKilled], pods: {failedTTL: 7d}}]\n"

	chartIn(w, values, "install")
	e2e.Contains(t, w.StartWith(nil, "explain", team, from).Exits(1).Stderr.String(), "forbidden", "rbac.viewers")
	chartIn(w, values+"rbac: {viewers: ['system:serviceaccounts:"+team+"']}", "upgrade")

	explain := w.StartWith(nil, "explain", team, from).Exits(0)
	e2e.SameNames(t, "rows", e2e.Rows(explain.Stdout.String()), "Pod/oom keep waiting", "Pod/crashed delete expired")
	e2e.Contains(t, explain.Stdout.String(), "override gold")
	e2e.Contains(t, explain.Stderr.String(), "pods.threshold")
	overview := w.StartWith(nil, "overview", "-n", team, from).Exits(0)
	e2e.Contains(t, overview.Stdout.String(), "1 of 2 finished")
	e2e.Contains(t, overview.Stderr.String(), "pods.threshold")
	e2e.Contains(t, w.StartWith(nil, "explain", team, "--installed").Exits(1).Stderr.String(), "--from-cronjob")
}

func TestDeleteStaysWithinAReleasesSelector(t *testing.T) {
	w := e2e.NewWorld(t)
	web := f.Labelled("app", "web")
	w.Have(e2e.DuePod(w.NS, "web", web), e2e.DuePod(w.NS, "retained", web, f.Labelled("retain", "true")))
	w.Have(e2e.DuePod(w.NS, "db"))
	chartIn(w, "namespaces: ["+w.NS+"]\nlabelSelector: retain!=true", "install")
	from := "--from-cronjob=" + w.NS + "/" + w.Prefix + "pod-cleanup"

	p := w.StartWith([]string{"CLEANUP_PODS_FAILED_TTL=7d"}, "delete", from, "-l", "app=web", "--yes").Exits(0)

	e2e.Contains(t, p.Stderr.String(), "CLEANUP_PODS_FAILED_TTL", "no effect")
	w.WantLeft(w.NS, "Pod/retained", "Pod/db")
}
