//go:build cluster

package chart

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestInstalledFindsTheOneReleaseAndSaysWhetherItDeletes(t *testing.T) {
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	w.Have(e2e.DeadPod(w.NS, "p"), f.CronJob(w.NS, "backup"))
	overview := func(code int, flags ...string) *e2e.Process {
		return w.StartWith(nil, append([]string{"overview"}, flags...)...).Exits(code)
	}
	e2e.Contains(t, overview(1, "--installed").Stderr.String(), "no release of pod-cleanup is installed")

	sh.Do("helm", "install", "janitor", e2e.Chart, "-n", w.NS, "--set=nameOverride=broom,image.repository=localhost/broom")
	release := w.NS + "/janitor-broom"
	for _, command := range []string{"overview", "explain " + w.NS, "delete -A --dry-run"} {
		first, _, _ := strings.Cut(w.StartWith(nil, strings.Fields(command)...).Exits(0).Stderr.String(), "\n")
		e2e.Contains(t, first, "the default settings", "the release "+release+", add --installed")
	}

	saysFirst := func(want string) {
		t.Helper()
		explain := w.StartWith(nil, "explain", w.NS, "--installed").Exits(0)
		for _, p := range []*e2e.Process{overview(0, "--installed"), explain} {
			if text := p.Stdout.String(); !strings.HasPrefix(text, "The release "+release+" "+want) {
				t.Errorf("it should first say %q:\n%s", want, text)
			}
		}
	}
	setStatus := func(scheduled, succeeded time.Duration) {
		const patch = `{"status": {"lastScheduleTime": %q, "lastSuccessfulTime": %q}}`
		status := fmt.Sprintf(patch, f.Ago(scheduled).Format(time.RFC3339), f.Ago(succeeded).Format(time.RFC3339))
		sh.Do("kubectl", "patch", "cronjob/janitor-broom", "-n", w.NS, "--subresource=status", "--type=merge", "-p", status)
	}
	saysFirst("has not finished a run yet")
	setStatus(3*time.Minute, 2*time.Minute)
	saysFirst("last succeeded ")
	setStatus(time.Minute, 3*f.Day)
	saysFirst("has not succeeded since")
	sh.Do("helm", "upgrade", "janitor", e2e.Chart, "-n", w.NS, "--reuse-values", "--set=dryRun=true")
	saysFirst("deletes nothing: it is a dry run")
	sh.Do("helm", "upgrade", "janitor", e2e.Chart, "-n", w.NS, "--reuse-values", "--set=dryRun=false,suspend=true")
	saysFirst("deletes nothing: it is suspended")
	e2e.Contains(t, overview(0, "--installed", "-o", "json").Stdout.String(), `"name": "janitor-broom"`,
		`"schedule": "*/15 * * * *"`, `"dryRun": false`, `"suspended": true`, `"lastSuccess": "2`)

	sh.Do("helm", "install", "second", e2e.Chart, "-n", w.NS)
	e2e.Contains(t, overview(1, "--installed").Stderr.String(), "2 releases", release, w.NS+"/second-pod-cleanup")
}

func TestAReleaseOfAnEarlierChartIsRecognised(t *testing.T) {
	e2e.WithEachRelease(t, "1.0.0", func(t *testing.T, r e2e.Release) {
		w := e2e.WorldIn(t, e2e.Shared)
		sh, release := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Prefix+"janitor"
		sh.Do("helm", "install", release, r.Chart(t), "-n", w.NS, "--set=namespaces={"+w.NS+"},pods.failedTTL=7d")
		manifests := sh.Do("helm", "get", "manifest", release, "-n", w.NS)
		// diff -f and --installed know a release by the same signs.
		e2e.Contains(t, diffOf(w, manifests).Exits(0).Stdout.String(), "No setting differs.")
	})
}

func TestATenantGetsTheReleasesAnswer(t *testing.T) {
	w := e2e.NewWorld(t)
	sh, team := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Namespace("team", f.Labelled("tier", "gold"))
	w.Have(f.Pod(team, "oom", f.OOMKilled, f.Ago(2*f.Day)), e2e.DeadPod(team, "crashed"))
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
	e2e.Contains(t, explain.Stderr.String(), "pods.threshold counts pods in other namespaces too, which you may not read")
	overview := w.StartWith(nil, "overview", "-n", team, from).Exits(0)
	e2e.Contains(t, overview.Stdout.String(), "would delete 1 of 2.")
	e2e.Contains(t, overview.Stderr.String(), "pods.threshold")
	e2e.Contains(t, w.StartWith(nil, "explain", team, "--installed").Exits(1).Stderr.String(), "--from-cronjob")
}

func TestAdviceCanBePastedIntoValues(t *testing.T) {
	w := e2e.NewWorld(t)
	cronJob := f.CronJob(w.NS, "nightly")
	w.Have(cronJob)
	var jobs []string
	for i := range 11 {
		w.Have(f.Job(w.NS, fmt.Sprint("nightly-", i), f.Complete, f.Ago(9*f.Day), f.OwnedBy(cronJob)))
		jobs = append(jobs, fmt.Sprint(w.NS, "/Job/nightly-", i))
	}
	scope := "namespaces: [" + w.NS + "]\n"
	chartIn(w, scope+"owners: [ScaledJob.keda.sh]", "install")
	from := "--from-cronjob=" + w.NS + "/" + w.Prefix + "pod-cleanup"

	answer := w.StartWith(nil, "overview", from, "-o", "json").Exits(0).Stdout.String()
	advice := e2e.ParseJSON[struct{ Advice []map[string]json.RawMessage }](t, answer).Advice
	asJSON := strings.Replace(string(advice[0]["values"]), "{", `{"namespaces": ["`+w.NS+`"],`, 1)

	for _, values := range []string{asJSON} {
		e2e.Contains(t, values, "ScaledJob.keda.sh")
		p := diffOf(w, chartIn(w, values, "template"), "-o", "json").Exits(0)
		e2e.SameNames(t, values, e2e.ParseJSON[diffAnswer](t, p.Stdout.String()).moving("goes"), jobs...)
	}
}

func TestDeleteStaysWithinAReleasesSelector(t *testing.T) {
	w := e2e.NewWorld(t)
	web := f.Labelled("app", "web")
	w.Have(e2e.DeadPod(w.NS, "web", web), e2e.DeadPod(w.NS, "retained", web, f.Labelled("retain", "true")))
	w.Have(e2e.DeadPod(w.NS, "db"))
	chartIn(w, "namespaces: ["+w.NS+"]\nlabelSelector: retain!=true", "install")
	from := "--from-cronjob=" + w.NS + "/" + w.Prefix + "pod-cleanup"

	p := w.StartWith([]string{"CLEANUP_PODS_FAILED_TTL=7d"}, "delete", from, "-l", "app=web", "--yes").Exits(0)

	e2e.Contains(t, p.Stderr.String(), "CLEANUP_PODS_FAILED_TTL has no effect on delete")
	w.WantLeft(w.NS, "Pod/retained", "Pod/db")
}
