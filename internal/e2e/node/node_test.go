//go:build node

// Package node tests a release on a real kubelet, scheduler and registry.
package node

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

const (
	version       = "1.2.3"
	releasedChart = "oci://" + registry + "/team/charts/pod-cleanup"
)

func TestOnARealNode(t *testing.T) {
	n := startNode(t)
	n.add(f.Namespace("ops", f.Labelled("pod-security.kubernetes.io/enforce", "restricted")))
	for _, step := range []struct {
		name string
		run  func(node)
	}{
		{"things get stuck", node.getStuck},
		{"a CronJob gets blocked", node.getBlocked},
		{"make install", node.installWithOneCommand},
		{"the install with docker and helm", node.installWithDockerAndHelm},
		{"the README's binary", node.getTheBinaryAsTheReadmeSays},
		{"make release", node.release},
		{"the blocked CronJob is corrected", node.correctTheCronJob},
		{"the released chart cleans on its schedule", node.cleanOnSchedule},
		{"make image, with Roles only and an assigned user ID", node.cleanWithRoles},
		{"an upgrade from the kubectl chart", node.upgrade},
		{"a Pushgateway behind a private CA", node.pushWithPrivateCA},
		{"a large backlog that needs the file", node.clearABacklog},
		{"a release with no key", node.releaseUnsigned},
		{"the blocked CronJob recovers", node.unblock},
		{"overview names what is stuck", node.nameWhatIsStuck},
	} {
		passed := t.Run(step.name, func(t *testing.T) {
			step.run(node{n.Cluster, e2e.Shell{T: t, Kubeconfig: n.Shell.Kubeconfig}})
		})
		if !passed {
			return
		}
	}
}

func (n node) cleanOnSchedule() {
	t := n.T
	n.add(f.Namespace("work"))
	n.add(
		workPod("work", "completed", "exit 0"), workPod("work", "crashed", "exit 3"),
		workPod("work", "oom", "exec tail /dev/zero"),
		workPod("work", "running", "exec sleep 9999"),
		workPod("work", "pinned", "exit 3", f.Annotated("pod-cleanup/keep", "true")),
		workPod("work", "patient", "exit 3", f.Annotated("pod-cleanup/ttl", "1h")),
		workJob("done", "exit 0", 0, f.WithTTL(f.New, 0)), workJob("gave-up", "exit 3", 1, f.WithTTL(f.New, 0)),
		workJob("retrying", "exit 3", 100, f.WithTTL(f.New, 0)), workJob("no-ttl", "exit 0", 0, f.New),
	)
	n.awaitPods("work", "Succeeded", "completed")
	n.awaitPods("work", "Failed", "crashed", "oom", "pinned", "patient")
	n.Do("kubectl", "wait", "--namespace=work", "--timeout=3m", "--for=condition=Complete", "job/done", "job/no-ttl")
	n.Do("kubectl", "wait", "--namespace=work", "--timeout=3m", "--for=condition=Failed", "job/gave-up")
	time.Sleep(e2e.Margin)
	before := n.names("work")
	stays := func(name string) bool {
		kept := []string{"Job/no-ttl", "Pod/running", "Pod/pinned", "Pod/patient"}
		return strings.Contains(name, "retrying") || slices.Contains(kept, name)
	}
	due := []string{
		"Job/done expired", "Job/gave-up expired", "Pod/completed expired", "Pod/crashed expired", "Pod/oom expired",
	}
	for _, name := range before {
		if strings.HasPrefix(name, "Pod/no-ttl-") {
			due = append(due, name+" expired")
		} else if strings.HasPrefix(name, "Pod/gave-up-") {
			due = append(due, name+" with-job")
		}
	}

	const values = "{schedule: '* * * * *', pods: {succeededTTL: 0, failedTTL: 0}, log: {format: json}}"
	install := []string{
		"upgrade", "--install", "pod-cleanup", releasedChart, "--plain-http", "--version", version, "--namespace=ops",
		"--values", e2e.WriteFile(t, "values.yaml", values),
	}
	if notes := n.Do("helm", append(install, "--set=suspend=true")...); strings.Contains(notes, "WARNING") {
		t.Error(notes)
	}
	tested := n.Do("helm", "test", "pod-cleanup", "--namespace=ops", "--logs")
	// The pod of the Job that has succeeded is deleted too, and has no record.
	said := strings.Join(strings.Fields(tested), " ")
	e2e.Contains(t, said, fmt.Sprintf("would delete %d of ", len(due)+1), "pinned", "no TTL", "not finished")
	if now := n.names("work"); slices.ContainsFunc(before, func(name string) bool { return !slices.Contains(now, name) }) {
		t.Fatalf("the preview deleted something: %v became %v", before, now)
	}
	// As if its five minutes had passed.
	n.Do("kubectl", "annotate", "--overwrite", "--namespace=ops", "pod/pod-cleanup-preview", "pod-cleanup/ttl=0")
	due = append(due, "Pod/pod-cleanup-preview expired")

	n.Do("helm", append(install, "--set=suspend=false")...)
	var jobs batchv1.JobList
	e2e.Await(t, "the CronJob fires", func() bool {
		e2e.Check(t, n.List(t.Context(), &jobs, client.InNamespace("ops")))
		return len(jobs.Items) > 0
	})
	log := n.logOf(jobs.Items[0].Name).With("deleted")
	e2e.SameNames(t, "deleted", log.Decisions(), due...)
	namesTheOOM := func(r e2e.Record) bool { return r.Name == "oom" && r.Cause == "OOMKilled" && r.ExitCode == 137 }
	if !slices.ContainsFunc(log, namesTheOOM) {
		t.Errorf("no record says that oom ran out of memory: %+v", log)
	}
	e2e.Contains(t, n.Do(n.binary(), "history", "oom", "-n", "work"), "OOMKilled, exit code 137")
	pod := jobs.Items[0].Spec.Template.Spec
	if pod.ServiceAccountName != "pod-cleanup" || pod.Containers[0].Resources.Limits.Memory().String() != "100Mi" {
		t.Errorf("it ran as %v", &pod)
	}
	e2e.Await(t, "only what should stay is left", func() bool {
		return !slices.ContainsFunc(n.names("work"), func(name string) bool { return !stays(name) })
	})
	for _, name := range before {
		if stays(name) && !slices.Contains(n.names("work"), name) {
			t.Errorf("%s is gone", name)
		}
	}
	n.uninstall()
}

func (n node) cleanWithRoles() {
	t := n.T
	n.build("make", "image", "VERSION="+version)
	n.load("localhost/pod-cleanup:" + version)
	image := "--image=localhost/pod-cleanup:" + version
	e2e.Contains(t, n.Do("kubectl", "run", "version", image, "--restart=Never", "--", "--version"), "created")
	n.awaitPods("default", "Succeeded", "version")
	e2e.Contains(t, n.Do("kubectl", "logs", "version"), "pod-cleanup "+version+"\n")

	packaged := filepath.Join(t.TempDir(), "pod-cleanup-"+version+".tgz")
	n.Do("helm", "package", e2e.Chart, "--version", version, "--app-version", version,
		"--destination", filepath.Dir(packaged))
	n.add(f.Namespace("team"))
	n.add(workPod("team", "crashed", "exit 3"), workPod("work", "not-ours", "exit 3"))
	n.awaitPods("team", "Failed", "crashed")
	n.awaitPods("work", "Failed", "not-ours")
	time.Sleep(e2e.Margin)
	n.Do("helm", "install", "pod-cleanup", packaged, "--namespace=ops",
		"--set=suspend=true,rbac.namespaced=true,namespaces={team},pods.failedTTL=0,log.format=json",
		"--set=podSecurityContext.runAsUser=1000680000")
	if objects := strings.Join(n.Leftovers("pod-cleanup"), " "); strings.Contains(objects, "cluster") {
		t.Errorf("it made %s", objects)
	}
	explain := strings.NewReplacer("shop", "team", "kubectl ", e2e.Need(t, "kubectl")+" --namespace=ops ").
		Replace(e2e.Examples(t, "incident.md", "sh")["Without the binary"][0])
	e2e.Contains(t, n.Do("sh", "-ec", explain), "pod/crashed  failed   delete    expired", "pods.failedTTL")
	n.Do("kubectl", "create", "job", "now", "--namespace=ops", "--from=cronjob/pod-cleanup")
	e2e.SameNames(t, "deleted", n.logOf("now").With("deleted").Decisions(), "Pod/crashed expired")
	e2e.SameNames(t, "left", n.names("team"))
	n.uninstall()
}

func (n node) upgrade() {
	n.Do("kubectl", "label", "namespace/ops", "pod-security.kubernetes.io/enforce-") // that chart doesn't pass it
	n.Do("helm", "install", "pod-cleanup", e2e.KubectlChart, "--namespace=ops", "--set=schedule=0 0 29 2 *")
	recipe := e2e.Examples(n.T, "settings.md", "yaml")["Moving from the kubectl chart"][0]
	n.Do("helm", "upgrade", "pod-cleanup", releasedChart, "--plain-http", "--version", version, "--namespace=ops",
		"--values", e2e.WriteFile(n.T, "values.yaml", recipe), "--set=suspend=true,log.format=json")
	n.Do("kubectl", "create", "job", "upgraded", "--namespace=ops", "--from=cronjob/pod-cleanup")
	e2e.SameNames(n.T, "deleted", n.logOf("upgraded").With("deleted").Decisions(), "Pod/not-ours expired")
	n.uninstall()
}

func (n node) uninstall() {
	n.Do("helm", "uninstall", "pod-cleanup", "--namespace=ops")
	e2e.Await(n.T, "nothing of the release is left", func() bool {
		return len(n.Leftovers("pod-cleanup")) == 0 && len(n.names("ops")) == 0
	})
}

// add retries, because a new namespace accepts no pod until it has its service account.
func (n node) add(objects ...client.Object) {
	for _, object := range objects {
		e2e.Await(n.T, object.GetName()+" is added", func() bool { return n.Create(n.T.Context(), object) == nil })
	}
}

func (n node) names(namespace string) []string {
	names, err := n.Names(n.T.Context(), namespace)
	e2e.Check(n.T, err)
	return names
}

func (n node) awaitPods(namespace, phase string, names ...string) {
	n.T.Helper()
	wait := []string{"wait", "--namespace", namespace, "--timeout=3m", "--for=jsonpath={.status.phase}=" + phase, "pod"}
	n.Do("kubectl", append(wait, names...)...)
}

func (n node) logOf(job string) e2e.Records {
	n.T.Helper()
	n.Do("kubectl", "wait", "--namespace=ops", "--timeout=3m", "--for=condition=Complete", "job/"+job)
	return e2e.ParseLog(n.T, n.Do("kubectl", "logs", "--namespace=ops", "job/"+job))
}

func runScript(spec *corev1.PodSpec, script string) {
	spec.NodeName, spec.TerminationGracePeriodSeconds = "", new(int64(1))
	spec.Containers[0].Command = []string{"sh", "-c", script}
	spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("32Mi")}
}

func workPod(namespace, name, script string, edits ...f.Edit) *corev1.Pod {
	pod := f.Pod(namespace, name, f.Running, time.Now(), edits...)
	runScript(&pod.Spec, script)
	return pod
}

func workJob(name, script string, retries int32, shape f.JobShape) *batchv1.Job {
	job := f.Job("work", name, shape, time.Now())
	job.Spec.BackoffLimit = &retries
	runScript(&job.Spec.Template.Spec, script)
	return job
}
