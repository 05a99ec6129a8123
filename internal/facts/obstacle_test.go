package facts

import (
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
)

// checkObstacle wants the kind, the time and a part of the message. A zero kind means no obstacle.
func checkObstacle(t *testing.T, name string, got *Obstacle, want Obstacle) {
	t.Helper()
	if got == nil && want.Kind == "" {
		return
	}
	alike := got != nil && got.Kind == want.Kind && got.Since.Equal(want.Since)
	if !alike || !strings.Contains(got.Message+" of "+got.Subject, want.Message) {
		t.Errorf("%s: %+v, want %+v", name, got, want)
	}
}

func TestWhyAPodIsStuck(t *testing.T) {
	type pod = corev1.Pod
	is := func(state ObstacleKind, seconds int, message string) Obstacle {
		return Obstacle{Kind: state, Since: after(seconds).Time, Message: message}
	}
	deleted := func(grace int64, finalizers ...string) func(*pod) {
		return func(p *pod) {
			p.DeletionTimestamp, p.DeletionGracePeriodSeconds, p.Finalizers = new(after(30)), &grace, finalizers
		}
	}
	beside := func(sidecar string, code int32, edits ...f.Edit) func(*pod) {
		return func(p *pod) {
			p.Spec.Containers = append(p.Spec.Containers, corev1.Container{Name: sidecar})
			p.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
			p.Status.ContainerStatuses[0].Name = sidecar
			p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, terminated("app", "", code, after(5)))
			for _, edit := range edits {
				edit(&p.ObjectMeta)
			}
		}
	}
	looping := waiting("CrashLoopBackOff")
	looping[0].RestartCount, looping[0].LastTerminationState = 3, terminated("app", "Error", 1, after(0)).State
	ofJob, initializing := f.OwnedBy(f.Job("ns", "j", f.New, end)), f.Waiting("PodInitializing", "")
	for _, c := range []struct {
		name   string
		shape  f.PodShape
		change func(*pod)
		want   Obstacle
	}{
		{"running", f.Running, nil, Obstacle{}},
		{"finished", f.Crashed, nil, Obstacle{}},
		{"no node fits", f.Unschedulable, nil, is(Unschedulable, 0, "Insufficient memory")},
		{"no scheduler has looked at it", f.Unschedulable, func(p *pod) {
			p.Spec.SchedulerName, p.Status.Conditions, p.CreationTimestamp = "vulcano", nil, after(7)
		}, is(Unschedulable, 7, "vulcano has not considered it")},
		{"tied to a node", f.Unschedulable, func(p *pod) {
			p.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "gone"}
		}, is(Unschedulable, 0, "of gone")},
		{"tied to a node by affinity", f.Unschedulable, func(p *pod) {
			term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{"gone"}},
			}}
			required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
			p.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}
			p.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
		}, is(Unschedulable, 0, "of gone")},
		{"no registry", f.Waiting("RegistryUnavailable", "down"), nil, is(NoImage, 0, "down")},
		{"no signature", f.Waiting("SignatureValidationFailed", "unsigned"), nil, is(NoImage, 0, "unsigned")},
		{"no command, after an init container", f.Waiting("CreateContainerError", "no command"), func(p *pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{terminated("setup", "Completed", 0, after(9))}
		}, is(NotStarting, 9, "no command")},
		{"no image", f.NoImage, nil, is(NoImage, 0, "Back-off pulling")},
		{"no image, after a long init container", f.NoImage, func(p *pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{terminated("setup", "Completed", 0, after(3600))}
		}, is(NoImage, 3600, "Back-off pulling")},
		{"no Secret", f.Waiting("CreateContainerConfigError", `secret "db" not found`), nil,
			is(NotStarting, 0, `"db"`)},
		{"no Secret, after an init container", f.Waiting("CreateContainerConfigError", "no db"), func(p *pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{terminated("setup", "Completed", 0, after(9))}
		}, is(NotStarting, 9, "no db")},
		{"no volume", f.Waiting("ContainerCreating", ""), nil, is(NotStarting, 0, "")},
		{"a slow init container", initializing, func(p *pod) {
			p.Status.InitContainerStatuses = f.Pod("", "", f.Running, end).Status.ContainerStatuses
		}, Obstacle{}},
		{"a crashing init container", initializing, func(p *pod) {
			p.Status.InitContainerStatuses = waiting("CrashLoopBackOff")
			p.Status.InitContainerStatuses[0].RestartCount = 3
		}, Obstacle{}},
		{"a Job's container loops", f.Running, func(p *pod) {
			ofJob(&p.ObjectMeta)
			p.Status.StartTime, p.Status.ContainerStatuses = new(after(0)), looping
		}, is(CrashLoop, 0, "keeps restarting")},
		{"a Job's init container loops", initializing, func(p *pod) {
			ofJob(&p.ObjectMeta)
			p.Status.StartTime, p.Status.InitContainerStatuses = new(after(0)), looping
		}, is(CrashLoop, 0, "keeps restarting")},
		{"a Job's native sidecar loops, and its main container still runs", f.Running, func(p *pod) {
			ofJob(&p.ObjectMeta)
			p.Status.InitContainerStatuses = looping
		}, Obstacle{}},
		{"only a sidecar runs", f.Running, beside("istio-proxy", 0, ofJob), is(SidecarOnly, 5, "istio-proxy")},
		{"its work will be tried again", f.Running, beside("istio-proxy", 1, ofJob), Obstacle{}},
		{"a second worker runs", f.Running, beside("worker", 0, ofJob), is(PartlyEnded, 5, "worker still runs")},
		{"Airflow's, with no owner", f.Running, beside("airflow-xcom-sidecar", 0), is(SidecarOnly, 5, "of airflow")},
		{"a server that will restart", f.Running, func(p *pod) {
			beside("istio-proxy", 0)(p)
			p.Spec.RestartPolicy = corev1.RestartPolicyAlways
		}, Obstacle{}},
		{"a container that will not restart, in a pod that would", f.Running, func(p *pod) {
			beside("istio-proxy", 1)(p)
			p.Spec.RestartPolicy = corev1.RestartPolicyAlways
			p.Spec.Containers[0].RestartPolicy = new(corev1.ContainerRestartPolicyNever)
		}, is(SidecarOnly, 5, "istio-proxy")},
		{"a Jenkins agent has finished", f.Running, func(p *pod) {
			beside("maven", 1)(p)
			p.Spec.RestartPolicy, p.Status.ContainerStatuses[1].Name = corev1.RestartPolicyNever, "jnlp"
		}, is(SidecarOnly, 5, "maven still runs of jnlp")},
		{"a Jenkins agent is at work", f.Running, beside("jnlp", 0), is(PartlyEnded, 5, "jnlp still runs")},
		{"its node is silent", f.Running, deleted(30, "a/b"), is(NodeSilent, 30, "node-1")},
		{"a finalizer", f.Crashed, deleted(0, "a/b"), is(Finalizing, 30, "a/b")},
		{"half deleted, which a run finishes", f.Crashed, deleted(30), Obstacle{}},
	} {
		p := f.Pod("ns", "p", c.shape, end, aged)
		if c.change != nil {
			c.change(p)
		}
		checkObstacle(t, c.name, noKeys.Pod(p).Obstacle, c.want)
	}
}

func TestWhyAJobIsStuck(t *testing.T) {
	type job = batchv1.Job
	for _, c := range []struct {
		name   string
		shape  f.JobShape
		change func(*job)
		want   ObstacleKind
	}{
		{"it can't create pods", f.Started, nil, NoPods},
		{"it has one", f.Active, nil, ""},
		{"it has had some", f.Retrying, nil, ""},
		{"suspended", f.Started, func(j *job) { j.Spec.Suspend = new(true) }, ""},
		{"paused", f.Started, func(j *job) { j.Spec.Parallelism = new(int32(0)) }, ""},
		{"managed elsewhere", f.Started, func(j *job) { j.Spec.ManagedBy = new("kueue.x-k8s.io/multikueue") }, ""},
		{"a finalizer", f.Complete, func(j *job) {
			j.DeletionTimestamp, j.Finalizers = new(metav1.NewTime(end.Add(-time.Hour))), []string{"a/b"}
		}, Finalizing},
	} {
		j := f.Job("ns", "j", c.shape, end, aged)
		if c.change != nil {
			c.change(j)
		}
		checkObstacle(t, c.name, noKeys.Job(j).Obstacle, Obstacle{Kind: c.want, Since: end})
	}
}
