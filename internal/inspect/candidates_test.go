package inspect

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/report"
)

// Each pile is like one that people have reported of their clusters. What has piled up is called x.
type pile struct {
	add func(m *simulated.Cluster)
	// What `explain` says about x with the defaults, and after following every suggestion: a reason, or why it is stuck.
	byDefault, withSuggestions string
}

func ownerOf(m *simulated.Cluster, kindAndGroup, status string) f.Edit {
	engine := f.Engine{GroupVersionKind: schema.ParseGroupKind(kindAndGroup).WithVersion("v1")}
	owner := engine.Owner("a", "owner", status, f.Ago(3*f.Day))
	owner.SetManagedFields([]metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(f.Ago(3 * f.Day)))}})
	m.Add(owner)
	return f.DependentOf(owner)
}

func podOf(kindAndGroup, status string, shape f.PodShape) func(*simulated.Cluster) {
	return func(m *simulated.Cluster) {
		m.Add(f.Pod("a", "x", shape, f.Ago(3*f.Day), ownerOf(m, kindAndGroup, status)))
	}
}

func jobOf(kindAndGroup, status string) func(*simulated.Cluster) {
	return func(m *simulated.Cluster) {
		m.Add(f.Job("a", "x", f.Complete, f.Ago(3*f.Day), ownerOf(m, kindAndGroup, status)))
	}
}

func lone(shape f.PodShape, ago time.Duration, edits ...f.Edit) func(*simulated.Cluster) {
	return func(m *simulated.Cluster) { m.Add(f.Pod("a", "x", shape, f.Ago(ago), edits...)) }
}

// besideAStep is a pod in which one container has exited with that code, and another runs on.
func besideAStep(code int32) f.PodShape {
	return func(pod *corev1.Pod, at metav1.Time) {
		f.Running(pod, at)
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "step"})
		terminated := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: at}}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
			corev1.ContainerStatus{Name: "step", State: terminated})
	}
}

func restarting(pod *corev1.Pod, at metav1.Time) {
	f.Running(pod, at)
	pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	c := &pod.Status.ContainerStatuses[0]
	c.RestartCount, c.State = 9, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	c.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.Now()}
}

func rejected(pod *corev1.Pod, at metav1.Time) {
	pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "NodePorts", StartTime: &at}
}

var (
	ofAirflow = f.Labelled("kubernetes_pod_operator", "True")
	ofFlux    = f.Labelled("helm.toolkit.fluxcd.io/name", "app")
)

var piles = map[string]pile{
	"checks of a server that runs": {func(m *simulated.Cluster) {
		server := f.Pod("a", "server", f.Running, f.Ago(9*f.Day))
		m.Add(server)
		lone(f.Completed, f.Day, f.OwnedBy(server))(m)
	}, "owner", "owner"},
	"checks of a HealthCheck": {podOf("HealthCheck.kuberhealthy.github.io", "", f.Completed), "owner", "expired"},
	"a chaos runner": {
		podOf("ChaosEngine.litmuschaos.io", `{"engineStatus": "completed"}`, f.Completed), "owner", "expired"},
	"a Job by which Kratix keeps its place": {func(m *simulated.Cluster) {
		m.Add(f.Job("a", "x", f.Complete, f.Ago(9*f.Day), f.Labelled("kratix.io/promise-name", "db")))
	}, "deploy-tool", "deploy-tool"},
	"a backup": {jobOf("PerconaServerMySQLBackup.ps.percona.com", `{"state": "Succeeded"}`), "owner", "expired"},
	"a scan": {
		jobOf("Scan.execution.securecodebox.io", `{"state": "Done", "finishedAt": "TIME"}`), "owner", "expired"},
	"an installer's attempt":       {podOf("ConfigMap", "", f.Crashed), "owner", "owner"},
	"a cancelled build":            {lone(besideAStep(137), 11*time.Minute), "partly-ended", "partly-ended"},
	"a step that has just failed":  {lone(besideAStep(137), 9*time.Minute), "unfinished", "unfinished"},
	"a step that is long done":     {lone(besideAStep(0), 7*time.Hour), "partly-ended", "partly-ended"},
	"a step that may have set up":  {lone(besideAStep(0), 5*time.Hour), "unfinished", "unfinished"},
	"a rejection for a port":       {lone(rejected, time.Hour), "expired", "expired"},
	"a server that keeps crashing": {lone(restarting, f.Day), "unfinished", "unfinished"},
	"a Job that keeps crashing": {func(m *simulated.Cluster) {
		job := f.Job("a", "x", f.Active, f.Ago(time.Hour))
		m.Add(job)
		m.Add(f.Pod("a", "p", restarting, f.Ago(time.Hour), f.OwnedBy(job)))
	}, "crash-loop", "crash-loop"},
	"a pod behind the Job controller's finalizer": {func(m *simulated.Cluster) {
		pod := f.Pod("a", "x", f.Completed, f.Ago(2*f.Day), f.Finalized("batch.kubernetes.io/job-tracking"))
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = new(metav1.NewTime(f.Ago(f.Day))), new(int64(0))
		m.Add(pod)
	}, "finalizer", "finalizer"},
	"a CronJob's run that can make no pod": {func(m *simulated.Cluster) {
		m.Add(f.Job("a", "x", f.Started, f.Ago(time.Hour), ownerOf(m, "CronJob.batch", "")))
	}, "no-pods", "no-pods"},
	"a test that Flux ran": {
		lone(f.Completed, f.Day, f.Annotated("helm.sh/hook", "test"), ofFlux), "expired", "expired"},
	"a task that Airflow has not read":  {lone(f.Completed, 23*time.Hour, ofAirflow), "owner", "owner"},
	"a task that Airflow has forgotten": {lone(f.Completed, 25*time.Hour, ofAirflow), "expired", "expired"},
	"a task that Airflow has read": {
		lone(f.Completed, 2*time.Hour, ofAirflow, f.Labelled("already_checked", "True")), "expired", "expired"},
}

// withSuggestions returns the inspector with all its own suggestions applied.
func withSuggestions(t *testing.T, in Inspector) Inspector {
	o, _ := overview(t, in)
	var err error
	if in.Settings, err = report.ValuesFileOf(o.Suggestions).ApplyTo(*in.Settings); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestWhatPilesUp(t *testing.T) {
	for name, p := range piles {
		m := simulated.New()
		p.add(m)
		in := inspector(t, m)
		var got []string
		for _, in := range []Inspector{in, withSuggestions(t, in)} {
			rows, _, _ := explain(t, in, "x")
			got = append(got, cmp.Or(rows[0].Stuck, rows[0].Reason))
		}
		if !slices.Equal(got, []string{p.byDefault, p.withSuggestions}) {
			t.Errorf("%s: %q, want %s and then %s", name, got, p.byDefault, p.withSuggestions)
		}
	}
}

// Its driver is its controller, and the application a second owner, so it outlives the driver.
func TestASparkExecutorIsDeletedOnceItsDriverIs(t *testing.T) {
	application := f.Spark.Owner("a", "pi", f.Spark.Ended, f.Ago(f.Day))
	m := simulated.New(application)
	driver := f.Pod("a", "driver", f.Completed, f.Ago(f.Day), f.DependentOf(application))
	m.Add(driver)
	executor := f.Pod("a", "executor", f.Completed, f.Ago(f.Day), f.OwnedBy(driver))
	second := driver.OwnerReferences[0]
	second.Controller = nil
	executor.OwnerReferences = append(executor.OwnerReferences, second)
	m.Add(executor)

	o, _ := overview(t, inspector(t, m))
	if len(o.Suggestions) != 1 || o.Suggestions[0].Count != 2 || o.UnknownOwners != nil {
		t.Fatalf("the suggestions are %+v, and the unknown owners are %v", o.Suggestions, o.UnknownOwners)
	}
	in := withSuggestions(t, inspector(t, m))
	rows, text, _ := explain(t, in, "executor")
	if rows[0].Decision != "keep" || rows[0].DueAt.IsZero() || strings.Contains(text, "finishedOwners") {
		t.Errorf("explain says:\n%s", text)
	}

	m.Delete(driver, metav1.DeletePropagationBackground)
	executor.OwnerReferences = executor.OwnerReferences[1:] // as the garbage collector does
	m.Add(executor)
	if rows, text, _ = explain(t, in, "executor"); rows[0].Decision != "delete" {
		t.Errorf("once the driver is gone, explain says:\n%s", text)
	}
}
