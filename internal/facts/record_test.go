package facts

import (
	stdcmp "cmp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/catalog"
	f "pod-cleanup/internal/dev/fixture"
)

var (
	end     = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	noKeys  Keys
	written = end.Add(time.Hour)
)

func after(seconds int) metav1.Time {
	return metav1.NewTime(end.Add(time.Duration(seconds) * time.Second))
}

// aged is an object that is a month old, and was written to after it finished.
func aged(m *metav1.ObjectMeta) {
	m.CreationTimestamp = metav1.NewTime(end.Add(-30 * f.Day))
	m.ManagedFields = []metav1.ManagedFieldsEntry{
		{Manager: "kubelet", Subresource: "status", Time: new(metav1.NewTime(written))},
		{Manager: "kubectl-label", Time: new(metav1.NewTime(written.Add(time.Hour)))},
	}
}

func terminated(name, reason string, code int32, at metav1.Time) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: name, State: corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code, FinishedAt: at},
	}}
}

func waiting(reason string) []corev1.ContainerStatus {
	return []corev1.ContainerStatus{
		{Name: "app", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}},
	}
}

type ending struct {
	Outcome          Outcome
	Finished         time.Time
	Cause, Container string
}

func checkEnding(t *testing.T, name string, r *Record, want ending) {
	t.Helper()
	if diff := cmp.Diff(want,
		ending{r.Outcome, r.FinishedAt, stdcmp.Or(r.Evidence.Causes...), r.Evidence.Container}); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestHowAPodFinished(t *testing.T) {
	type pod = corev1.Pod
	for _, c := range []struct {
		name   string
		shape  f.PodShape
		change func(*pod)
		want   ending
	}{
		{"running", f.Running, nil, ending{}},
		{"running, with a reason", f.Running, func(p *pod) { p.Status.Reason = "Terminated" }, ending{}},
		{"running, with its container terminated", f.Crashed, func(p *pod) { p.Status.Phase = corev1.PodRunning }, ending{}},
		{"in a crash loop", f.Running, func(p *pod) { p.Status.ContainerStatuses = waiting("CrashLoopBackOff") }, ending{}},
		{"unschedulable", f.Running, func(p *pod) { p.Status = corev1.PodStatus{Phase: corev1.PodPending} }, ending{}},
		{"on a lost node", f.Evicted, func(p *pod) { p.Status.Phase = "Unknown" }, ending{}},
		{"completed", f.Completed, nil, ending{Succeeded, end, "", ""}},
		{"crashed", f.Crashed, nil, ending{Failed, end, "Error", "app"}},
		{"out of memory", f.OOMKilled, nil, ending{Failed, end, "OOMKilled", "app"}},
		{"shut down with exit 0", f.ShutDown, func(p *pod) { p.Spec.RestartPolicy = "Never" },
			ending{Disrupted, end, "TerminationByKubelet", ""}},
		{"a server that exited with no reason", f.Completed, func(p *pod) { p.Spec.RestartPolicy = "Always" },
			ending{Disrupted, end, "", ""}},
		{"a server that an init container failed", f.Crashed, func(p *pod) {
			p.Spec.RestartPolicy = "Always"
			p.Spec.InitContainers = []corev1.Container{{RestartPolicy: new(corev1.ContainerRestartPolicyNever)}}
		}, ending{Failed, end, "Error", "app"}},
		{"a server whose container may end", f.Completed, func(p *pod) {
			p.Spec.RestartPolicy, p.Spec.Containers[0].RestartPolicy = "Always", new(corev1.ContainerRestartPolicyOnFailure)
		}, ending{Succeeded, end, "", ""}},
		{"a server with a sidecar", f.Completed, func(p *pod) {
			p.Spec.RestartPolicy = "Always"
			p.Spec.InitContainers = []corev1.Container{{RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
		}, ending{Disrupted, end, "", ""}},
		{"past its deadline", f.Crashed, func(p *pod) { p.Status.Reason = "DeadlineExceeded" },
			ending{Failed, end, "DeadlineExceeded", "app"}},
		{"a disruption that was called off", f.Crashed, func(p *pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: "False", Reason: "Preempted"}}
		}, ending{Failed, end, "Error", "app"}},
		{"a condition changed last", f.Completed, func(p *pod) {
			p.Status.Conditions[0].LastTransitionTime = after(2)
		}, ending{Succeeded, after(2).Time, "", ""}},
		{"a sidecar was killed last", f.Completed, func(p *pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{terminated("proxy", "Error", 137, after(3))}
		}, ending{Succeeded, after(3).Time, "", ""}},
		{"an init container failed beside a sidecar", f.Crashed, func(p *pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{
				terminated("proxy", "Error", 137, after(1)),
				terminated("setup", "Error", 1, after(0)),
			}
			p.Status.ContainerStatuses = waiting("PodInitializing")
		}, ending{Failed, written, "Error", "setup"}},
		{"evicted with no finish time", f.Evicted, func(p *pod) {
			p.Status.ContainerStatuses[0] = terminated("app", "ContainerStatusUnknown", 137, metav1.Time{})
		}, ending{Disrupted, written, "Evicted", "app"}},
		{"finished in 1970", f.Crashed, func(p *pod) {
			p.Status.ContainerStatuses[0] = terminated("app", "StartError", 128, metav1.Unix(0, 0))
		}, ending{Failed, written, "StartError", "app"}},
		{"one of two containers has no status", f.Crashed, func(p *pod) {
			p.Spec.Containers = append(p.Spec.Containers, corev1.Container{Name: "other"})
		}, ending{Failed, written, "Error", "app"}},
		{"rejected by the kubelet", f.Crashed, func(p *pod) {
			p.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfcpu"}
		}, ending{Disrupted, written, "OutOfcpu", ""}},
		{"rejected, with no managed fields", f.Crashed, func(p *pod) {
			p.ManagedFields = nil
			p.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfcpu", StartTime: new(after(0))}
		}, ending{Disrupted, end, "OutOfcpu", ""}},
	} {
		p := f.Pod("ns", "p", c.shape, end, aged)
		if c.change != nil {
			c.change(p)
		}
		r := noKeys.Pod(p)
		checkEnding(t, c.name, r, c.want)
		if r.Failure != (p.Status.Phase == corev1.PodFailed) {
			t.Errorf("%s: failure = %v in phase %s", c.name, r.Failure, p.Status.Phase)
		}
	}
}

func TestHowAJobFinished(t *testing.T) {
	type job = batchv1.Job
	for _, c := range []struct {
		name   string
		shape  f.JobShape
		change func(*job)
		want   ending
	}{
		{"new", f.New, nil, ending{}},
		{"between attempts", f.Retrying, nil, ending{}},
		{"suspended", f.New, func(j *job) {
			j.Status.Conditions = []batchv1.JobCondition{{Type: "Suspended", Status: "True"}}
		}, ending{}},
		{"success criteria met", f.Complete, func(j *job) { j.Status.Conditions = j.Status.Conditions[:1] }, ending{}},
		{"a failure target", f.GaveUp, func(j *job) { j.Status.Conditions = j.Status.Conditions[:1] }, ending{}},
		{"Failed is False", f.GaveUp, func(j *job) { j.Status.Conditions[1].Status = "False" }, ending{}},
		{"complete after failures", f.Complete, func(j *job) { j.Status.Failed = 3 }, ending{Succeeded, end, "", ""}},
		{"failed after its target", f.GaveUp, func(j *job) {
			j.Status.Conditions[1].LastTransitionTime = after(4)
		}, ending{Failed, after(4).Time, "BackoffLimitExceeded", ""}},
		{"a condition with no time", f.Complete, func(j *job) {
			j.Status.Conditions[1].LastTransitionTime = metav1.Time{}
		}, ending{Succeeded, written, "", ""}},
	} {
		j := f.Job("ns", "j", c.shape, end, aged)
		if c.change != nil {
			c.change(j)
		}
		checkEnding(t, c.name, noKeys.Job(j), c.want)
	}
}

func TestAFinishedJobMayStillCountPods(t *testing.T) {
	for status, want := range map[[2]int32]bool{{0, 0}: false, {1, 0}: true, {0, 1}: true} {
		job := f.Job("ns", "j", f.GaveUp, end)
		job.Status.Active, job.Status.Terminating = status[0], &status[1]
		if got := noKeys.Job(job).CountsLivePods; got != want {
			t.Errorf("with active and terminating at %v, it counts live pods: %v", status, got)
		}
	}
}

func TestMetadata(t *testing.T) {
	manager := func(name string) f.Edit {
		return func(m *metav1.ObjectMeta) { m.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: name}} }
	}
	deleting := func(m *metav1.ObjectMeta) { m.DeletionTimestamp = new(after(0)) }
	hook := func(ids ...string) Metadata { return Metadata{DeployTools: ids, HookOf: ids} }
	tool := func(names ...string) Metadata { return Metadata{DeployTools: names} }
	for _, c := range []struct {
		want  Metadata
		edits []f.Edit
	}{
		{tool("flux"), []f.Edit{f.Labelled("kustomize.toolkit.fluxcd.io/name", "x")}},
		{tool("flux"), []f.Edit{f.Labelled("helm.toolkit.fluxcd.io/name", "x")}},
		{tool("flux"), []f.Edit{f.Labelled("resourceset.fluxcd.controlplane.io/name", "x")}},
		{tool("helm"), []f.Edit{f.Annotated("meta.helm.sh/release-name", "x")}},
		{hook("helm"), []f.Edit{f.Annotated("helm.sh/hook", "pre-install")}},
		{tool("argocd"), []f.Edit{f.Annotated("argocd.argoproj.io/tracking-id", "x")}},
		{hook("argocd"), []f.Edit{f.Annotated("argocd.argoproj.io/hook", "PreSync")}},
		{tool("argocd"), []f.Edit{f.Labelled("argocd.argoproj.io/instance", "x")}},
		{tool("argocd"), []f.Edit{manager("argocd-controller")}},
		{tool("configsync"), []f.Edit{f.Annotated("configmanagement.gke.io/managed", "enabled")}},
		{tool("rancher"), []f.Edit{f.Annotated("objectset.rio.cattle.io/owner-gvk", "")}},
		{tool("terraform"), []f.Edit{manager("Terraform")}},
		{tool("terraform"), []f.Edit{manager("HashiCorp")}},
		{tool("crossplane"), []f.Edit{manager("provider-kubernetes/migration")}},
		{Metadata{}, []f.Edit{manager("provider-kubernetes-fork"), f.Annotated("helm.sh/hook", "test")}},
		{Metadata{}, []f.Edit{f.Annotated("helm.sh/hook", " Test-Success, test,")}},
		{hook("helm"), []f.Edit{f.Annotated("helm.sh/hook", "test,post-install")}},
		{hook("helm"), []f.Edit{f.Annotated("helm.sh/hook", "")}},
		{tool("flux"), []f.Edit{f.Annotated("helm.sh/hook", "test"), f.Labelled("kustomize.toolkit.fluxcd.io/name", "x")}},
		{Metadata{}, []f.Edit{f.Labelled("app.kubernetes.io/managed-by", "Helm"),
			f.Labelled("app.kubernetes.io/instance", "x")}},
		{Metadata{}, []f.Edit{f.Annotated("helm.sh/hook", "test"), f.Labelled("helm.toolkit.fluxcd.io/name", "x")}},
		{hook("flux", "helm"), []f.Edit{f.Annotated("helm.sh/hook", "pre-install"), f.Labelled(catalog.FluxRelease, "x")}},
		{hook("argocd", "helm"), []f.Edit{f.Annotated("helm.sh/hook", "pre-install"), manager("argocd-controller")}},
		{Metadata{DeployTools: []string{"flux", "helm"}, HookOf: []string{"helm"}},
			[]f.Edit{f.Annotated("helm.sh/hook", "pre-install"), f.Labelled("kustomize.toolkit.fluxcd.io/name", "x")}},
		{Metadata{DeployTools: []string{"argocd", "helm"}, HookOf: []string{"argocd"}},
			[]f.Edit{f.Annotated("argocd.argoproj.io/hook", "Sync"), f.Annotated("meta.helm.sh/release-name", "x")}},
		{Metadata{AirflowAwaits: true}, []f.Edit{f.Labelled("kubernetes_pod_operator", "True")}},
		{Metadata{}, []f.Edit{f.Labelled("kubernetes_pod_operator", "True"), f.Labelled("already_checked", "True")}},
		{Metadata{Keep: true}, []f.Edit{f.Labelled(KeepKey, "")}},
		{Metadata{ManagedBy: catalog.KueueFinalizer}, []f.Edit{f.Finalized(catalog.KueueFinalizer)}},
		{Metadata{Finalizers: "a/b, c/d"}, []f.Edit{deleting, f.Finalized("a/b"), f.Finalized("c/d")}},
		{Metadata{}, []f.Edit{deleting}},
		{Metadata{}, []f.Edit{f.Finalized("a/b")}},
	} {
		pod := f.Pod("ns", "p", f.Crashed, end, c.edits...)
		if diff := cmp.Diff(c.want, noKeys.Pod(pod).Metadata); diff != "" {
			t.Errorf("%v:\n%s", &pod.ObjectMeta, diff)
		}
	}

	testJob := f.Job("ns", "j", f.Complete, end, f.Annotated("helm.sh/hook", "test"))
	if diff := cmp.Diff(hook("helm"), noKeys.Job(testJob).Metadata); diff != "" {
		t.Errorf("a test hook that is a Job:\n%s", diff)
	}

	job := f.Job("ns", "j", f.WithTTL(f.Complete, 0), end)
	for managedBy, want := range map[string]string{
		batchv1.JobControllerName:   "",
		"kueue.x-k8s.io/multikueue": "kueue.x-k8s.io/multikueue",
	} {
		job.Spec.ManagedBy = &managedBy
		wantMetadata := Metadata{ManagedBy: want, SpecTTL: ExplicitTTL{Key: SpecTTLField}}
		if diff := cmp.Diff(wantMetadata, noKeys.Job(job).Metadata); diff != "" {
			t.Errorf("managedBy %s:\n%s", managedBy, diff)
		}
	}
}

func TestAnOwnerIsKnownByGroupAndKind(t *testing.T) {
	pod := f.Pod("ns", "p", f.Crashed, end)
	pod.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "batch/v1", Kind: "Job", Name: "a", UID: "1", Controller: new(true)},
		{APIVersion: "batch.volcano.sh/v1alpha1", Kind: "Job", Name: "b", UID: "2", Controller: new(false)},
		{APIVersion: "v1", Kind: "Node", Name: "c", UID: "3"},
	}
	want := []Owner{
		{Kind: JobOwner, Version: "v1", Name: "a", UID: "1", Controller: true},
		{Kind: "Job.batch.volcano.sh", Version: "v1alpha1", Name: "b", UID: "2"},
		{Kind: "Node", Version: "v1", Name: "c", UID: "3"},
	}
	if diff := cmp.Diff(want, noKeys.Pod(pod).Owners); diff != "" {
		t.Error(diff)
	}
}

func TestARecordKeepsLittleOfALongMessage(t *testing.T) {
	pod := f.Pod("ns", "p", f.Evicted, end)
	pod.Status.Message = strings.Repeat("€", 70_000)
	if got, want := noKeys.Pod(pod).Evidence.Message, strings.Repeat("€", maxText/3)+"..."; got != want {
		t.Errorf("message = %.300q", got)
	}
}

func TestAWorkloadsOwnTextIsKeptApartFromTheMessage(t *testing.T) {
	const text = "The container could not be located: postgres://app:secret@db"
	terminatedWith := func(reason string) f.PodShape {
		return func(p *corev1.Pod, at metav1.Time) {
			f.Crashed(p, at)
			exit := p.Status.ContainerStatuses[0].State.Terminated
			exit.Reason, exit.Message = reason, text
		}
	}
	for name, c := range map[string]struct {
		shape                f.PodShape
		message, termination string
	}{
		"its termination message":   {terminatedWith("Error"), "", text},
		"a command that is missing": {f.Waiting("CreateContainerError", text), "", text},
		"the kubelet's message":     {terminatedWith("ContainerStatusUnknown"), text, ""},
		"the registry's words":      {f.Waiting("ErrImagePull", text), text, ""},
	} {
		e := noKeys.Pod(f.Pod("ns", "p", c.shape, end, aged)).Evidence
		if e.Message != c.message || e.TerminationMessage != c.termination {
			t.Errorf("%s: %+v", name, e)
		}
	}
}

func TestAContainerThatWasOOMKilledHasFailedWhateverItsExitCode(t *testing.T) {
	pod := f.Pod("ns", "p", f.Completed, end)
	pod.Status.ContainerStatuses[0].State.Terminated.Reason = "OOMKilled"
	r := noKeys.Pod(pod)
	if r.Outcome != Failed || !r.Failure || r.Cause() != "OOMKilled" || r.HasCause("succeeded") {
		t.Errorf("it has the outcome %v and the causes %q", r.Outcome, r.Causes())
	}
}
