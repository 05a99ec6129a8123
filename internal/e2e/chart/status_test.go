//go:build cluster

package chart

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// The release is where the README puts it, so no command needs a flag that names it.
func TestADeveloperAnAuditorAndAScriptEachNeedOneCommand(t *testing.T) {
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	asAdmin := func(code int, args ...string) string {
		p := w.StartWith(nil, append(args, "--kubeconfig", w.Kubeconfig)...).Exits(code)
		return strings.Join(strings.Fields(p.Stdout.String()+p.Stderr.String()), " ")
	}
	upgrade := func(value string) {
		sh.Do("helm", "upgrade", "pod-cleanup", e2e.Chart, "-n", "pod-cleanup", "--reuse-values", "--set="+value)
	}
	e2e.Contains(t, asAdmin(3, "status"), "not-installed")
	closed := httptest.NewTLSServer(nil)
	closed.Close()
	e2e.Contains(t, asAdmin(1, "status", "--server="+closed.URL,
		"--timeout=1s", "-o", "json"), `"state": "unreachable"`)
	sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "-n", "pod-cleanup", "--create-namespace")
	w.Have(f.Pod(w.NS, "import-p9d", f.OOMKilled, f.Ago(3*f.Day)))
	runAs(w, "pod-cleanup", "pod-cleanup").Ends(0, e2e.Counts{Deleted: 1})
	e2e.Contains(t, asAdmin(0, "status"), "pod-cleanup/pod-cleanup new never 1")

	sh.Do("kubectl", "create", "role", "edit", "-n", w.NS, "--verb=get,list", "--resource=pods,jobs,cronjobs,namespaces")
	sh.Do("kubectl", "create", "rolebinding", "edit", "-n", w.NS, "--role=edit", "--group=developers")
	w.Become("developer", "developers")
	for _, command := range []string{"history import-p9d", "explain pod/import-p9d"} {
		p := w.StartWith(nil, append(strings.Fields(command), "-n", w.NS)...).Exits(1)
		e2e.Contains(t, p.Stderr.String(), "history.readers")
	}
	upgrade("history.readers={developers}")
	developer := e2e.Shell{T: t, Kubeconfig: w.User.Kubeconfig}
	e2e.Await(t, "the developer may read the history", func() bool {
		_, _, err := developer.Try("kubectl", "get", "configmap/pod-cleanup-history", "-n", "pod-cleanup")
		return err == nil
	})
	for command, code := range map[string]int{"history import-p9d": 0, "explain pod/import-p9d": 1} {
		p := w.StartWith(nil, append(strings.Fields(command), "-n", w.NS)...).Exits(code)
		e2e.Contains(t, p.Stdout.String(), "OOMKilled")
	}

	e2e.Contains(t, asAdmin(0, "history", "job/migrate"), "no matching record", "since 20", "audit log")

	const patch = `{"status": {"lastScheduleTime": %[1]q, "lastSuccessfulTime": %[1]q}}`
	sh.Do("kubectl", "patch", "cronjob/pod-cleanup", "-n", "pod-cleanup", "--subresource=status", "--type=merge",
		"-p", fmt.Sprintf(patch, f.Ago(time.Minute).Format(time.RFC3339)))
	e2e.Contains(t, asAdmin(0, "status", "-o", "json"), `"context": "envtest"`, `"state": "ok"`)
	upgrade("labelSelector=a in (b")
	e2e.Contains(t, asAdmin(3, "status"), "invalid", "CLEANUP_LABEL_SELECTOR")
	e2e.Contains(t, asAdmin(0, "overview", "-o", "json"), `"state": "invalid"`)
	e2e.Contains(t, asAdmin(0, "history", "import-p9d"), "OOMKilled")
}

func TestStatusGivesTheCauseWhereNoJobCanBeCreated(t *testing.T) {
	w := e2e.NewWorld(t)
	chartIn(w, "namespaces: ["+w.NS+"]", "install")
	var installed batchv1.CronJob
	e2e.Check(t, w.Get(t.Context(), client.ObjectKey{Namespace: w.NS, Name: w.Prefix + "pod-cleanup"}, &installed))
	cronJob := f.CronJob(w.NS, "old")
	cronJob.Spec = installed.Spec
	w.HaveSince(f.Ago(9*f.Day), cronJob)
	w.Have(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: w.NS, Name: "quota"},
		InvolvedObject: corev1.ObjectReference{Namespace: w.NS, Kind: "CronJob", Name: "old", UID: cronJob.UID},
		Type:           corev1.EventTypeWarning,
		Message:        `Error creating job: jobs.batch "old-1" is forbidden: exceeded quota: jobs`,
	})

	for command, code := range map[string]int{"status": 3, "overview": 0} {
		answer := asAdmin(w, "old", command, "-o", "json").Exits(code).Stdout.String()
		e2e.Contains(t, answer, `"state": "failing"`, "exceeded quota")
	}
}
