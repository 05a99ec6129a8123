package reference

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1alpha3 "k8s.io/api/scheduling/v1alpha3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// This file draws each fact that a command reads of one object.

func at(t time.Time) metav1.Time { return metav1.NewTime(t) }

// maybeMissing is sometimes one of the two forms of a time that nobody wrote.
func (d dice) maybeMissing(t time.Time) metav1.Time {
	if d.oneIn(12) {
		return pick(d, metav1.Time{}, at(time.Unix(0, 0)))
	}
	return at(t)
}

// addOwnKeys adds pod-cleanup's labels and annotations, both valid and invalid. The rarer they are, the more objects
// can be deleted.
func (d dice) addOwnKeys(meta *metav1.ObjectMeta, rarity int) {
	ttl := func() string { return pick(d, "0", "1h", " 1H ", "1d12h", "30d", "52w", "never", "Never") }
	if d.oneIn(rarity) {
		metav1.SetMetaDataAnnotation(meta, ttlKey, ttl())
	}
	if d.oneIn(rarity) {
		metav1.SetMetaDataAnnotation(meta, failedTTLKey, ttl())
	}
	set := pick(d, metav1.SetMetaDataAnnotation, metav1.SetMetaDataLabel)
	switch d.IntN(3 * rarity) {
	case 0:
		set(meta, keepKey, pick(d, "true", "", "7d", "false", "False"))
	case 1:
		key := pick(d, "pod-cleanup/Keep", "pod-cleanup/failedTTL", "podcleanup/keep", "pod-cleanup.io/pin",
			"pod-cleanup-keep", "pod_cleanup_ttl", ttlKey, groupKey, "my-pod-cleanup/keep", "pod-cleaner/keep",
			"pod-cleanup", "pod-claim/ttl")
		set(meta, key, pick(d, "true", "7days", "a", "keep"))
	}
}

// groupKey is a label under our prefix that a selector may name.
const groupKey = "pod-cleanup/group"

func (d dice) meta(created time.Time) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{CreationTimestamp: at(created), Generation: pick[int64](d, 1, 1, 1, 1, 2)}
	metav1.SetMetaDataLabel(&meta, "team", pick(d, "a", "a", "a", "a", "b"))
	if d.oneIn(10) {
		delete(meta.Labels, "team")
	}
	if d.oneIn(12) {
		metav1.SetMetaDataLabel(&meta, "retain", "")
	}
	d.addOwnKeys(&meta, 9)
	d.deployed(&meta)
	if d.oneIn(12) {
		meta.Finalizers = []string{pick(d, "orphan", "orphan", "foregroundDeletion", "example.com/hold",
			"kueue.x-k8s.io/managed")}
	}
	if d.oneIn(25) {
		meta.DeletionTimestamp = new(at(d.past()))
	}
	if d.oneIn(3) {
		write := metav1.ManagedFieldsEntry{Manager: "kubelet", Subresource: pick(d, "status", ""), Time: new(at(d.past()))}
		meta.ManagedFields = append(meta.ManagedFields, write)
	}
	return meta
}

func (d dice) deployed(meta *metav1.ObjectMeta) {
	rarity := 40
	if d.oneIn(12) {
		metav1.SetMetaDataAnnotation(meta, helmHook, pick(d, "pre-upgrade", "pre-upgrade", "test", "test,post-install"))
		rarity = 4 // a hook often has the labels or annotations of other tools too
	}
	if d.oneIn(30) {
		metav1.SetMetaDataAnnotation(meta, argoHook, "PreSync")
		rarity = 4
	}
	if d.oneIn(rarity) {
		metav1.SetMetaDataAnnotation(meta, helmRelease, "app")
	}
	if d.oneIn(rarity) {
		metav1.SetMetaDataAnnotation(meta, argoTracking, "app:batch/Job:shop/migrate")
	}
	if d.oneIn(rarity) {
		metav1.SetMetaDataLabel(meta, fluxKustomize, "apps")
	}
	if d.oneIn(rarity) {
		metav1.SetMetaDataLabel(meta, fluxHelm, "app")
	}
	if d.oneIn(40) {
		meta.ManagedFields = append(meta.ManagedFields, metav1.ManagedFieldsEntry{Manager: "Terraform"})
	}
	if d.oneIn(20) { // this does not identify a deploy tool
		metav1.SetMetaDataLabel(meta, "app.kubernetes.io/managed-by", "Helm")
	}
}

func (d dice) pod(phase corev1.PodPhase, changed time.Time) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: d.meta(changed.Add(-pick(d, 0, 30*time.Second, time.Hour, 90*day)))}
	pod.Spec.NodeName = pick(d, "worker-1", "worker-2", "worker-2", "spot-7", "")
	pod.Spec.RestartPolicy = pick[corev1.RestartPolicy](d, "Never", "Never", "Never", "Never", "OnFailure", "Always")
	pod.Status.Phase = phase
	if d.oneIn(10) {
		pod.Labels["kubernetes_pod_operator"] = "True"
	}
	if d.oneIn(3) {
		pod.Labels["already_checked"] = "True"
	}
	for i := range pick(d, 1, 1, 2) {
		container := corev1.Container{Name: fmt.Sprint("c", i), Image: "localhost/app:1"}
		if d.oneIn(10) {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyNever)
		}
		pod.Spec.Containers = append(pod.Spec.Containers, container)
	}
	switch phase {
	case corev1.PodSucceeded, corev1.PodFailed:
		d.end(pod, changed)
	case corev1.PodPending:
		d.wait(pod, changed)
	default:
		pod.Status.Reason = pick(d, "", "", "Terminated")
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "c0", State: d.exit(corev1.PodFailed, changed)}}
	}
	return pod
}

func (d dice) exit(phase corev1.PodPhase, end time.Time) corev1.ContainerState {
	exit := corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: d.maybeMissing(end)}
	if (phase == corev1.PodFailed) != d.oneIn(8) {
		exit.Reason, exit.ExitCode = pick(d, "Error", "Error", "OOMKilled", "StartError", ""), pick[int32](d, 1, 137)
	} else if d.oneIn(12) {
		exit.Reason = "OOMKilled" // with the exit code 0
	}
	return corev1.ContainerState{Terminated: &exit}
}

func (d dice) end(pod *corev1.Pod, end time.Time) {
	status := &pod.Status
	status.Reason = pick(d, "", "", "", "", "", "", "Evicted", "Evicted", "DeadlineExceeded", "NodeShutdown")
	// Most times agree, and any one of them may be the latest.
	when := func() time.Time { return pick(d, end, end, end, end, end, end.Add(-day), d.past()) }
	if !d.oneIn(10) {
		status.StartTime = new(at(pick(d, pod.CreationTimestamp.Time, end)))
		status.Conditions = []corev1.PodCondition{{Type: "Ready", Status: "False",
			LastTransitionTime: d.maybeMissing(when())}}
		for _, c := range pod.Spec.Containers {
			exited := corev1.ContainerStatus{Name: c.Name, State: d.exit(status.Phase, when())}
			status.ContainerStatuses = append(status.ContainerStatuses, exited)
		}
	}
	if d.oneIn(6) {
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type: "DisruptionTarget", Status: pick[corev1.ConditionStatus](d, "True", "True", "False"),
			Reason: pick(d, "PreemptionByScheduler", "TerminationByKubelet"), LastTransitionTime: at(when()),
		})
	}
	if d.oneIn(8) {
		pod.Spec.InitContainers = []corev1.Container{{Name: "sidecar",
			RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
		status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "sidecar", State: d.exit(status.Phase, when())}}
	}
	if d.oneIn(20) {
		status.EphemeralContainerStatuses = []corev1.ContainerStatus{{Name: "debug", State: d.exit(status.Phase, d.past())}}
	}
}

func (d dice) wait(pod *corev1.Pod, since time.Time) {
	status := &pod.Status
	scheduled := corev1.PodCondition{Type: "PodScheduled", Status: "False", Reason: "Unschedulable"}
	scheduled.LastTransitionTime = at(since)
	waiting := corev1.ContainerStatus{Name: "c0"}
	waiting.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}
	switch d.IntN(30) {
	case 0:
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/queue"}}
	case 1:
		scheduled.Reason = "SchedulingGated"
	case 2, 3:
		pod.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: new("gang")}
	case 4:
		waiting.RestartCount = 1
	case 5:
		waiting.LastTerminationState = d.exit(corev1.PodFailed, since)
	case 6:
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
		status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", State: running}}
	case 7:
		status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", State: d.exit(corev1.PodSucceeded, since)}}
	}
	switch d.IntN(16) {
	case 0:
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, volcanoGroup, "gang")
	case 1:
		metav1.SetMetaDataLabel(&pod.ObjectMeta, coschedulingGroup, "gang")
	}
	status.Conditions, status.ContainerStatuses = []corev1.PodCondition{scheduled}, []corev1.ContainerStatus{waiting}
}

func (d dice) job(started time.Time) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: d.meta(started)}
	job.Status.StartTime = new(at(started))
	if d.oneIn(5) {
		job.Spec.TTLSecondsAfterFinished = new(pick[int32](d, 0, 3600, 30*24*3600, 365*24*3600))
	}
	if d.oneIn(20) {
		job.Spec.ManagedBy = new(pick(d, "kubernetes.io/job-controller", "kueue.x-k8s.io/multikueue"))
	}
	if d.oneIn(8) {
		action := pick[batchv1.PodFailurePolicyAction](d, "Ignore", "FailJob")
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{Action: action}}}
	}
	if d.oneIn(6) { // none of these ends a Job
		job.Status.Conditions = []batchv1.JobCondition{pick(d,
			batchv1.JobCondition{Type: "Suspended", Status: "False"},
			batchv1.JobCondition{Type: "Failed", Status: "False", LastTransitionTime: at(started)},
			batchv1.JobCondition{Type: "FailureTarget", Status: "True", LastTransitionTime: at(started)},
			batchv1.JobCondition{Type: "SuccessCriteriaMet", Status: "True", LastTransitionTime: at(started)},
		)}
	}
	return job
}

func (d dice) finishedJob(end time.Time) *batchv1.Job {
	job := d.job(end.Add(-pick(d, time.Minute, time.Minute, 5*day)))
	condition := batchv1.JobCondition{Type: "Complete", Status: "True", LastTransitionTime: at(end)}
	if d.oneIn(2) {
		condition.Type, condition.Reason = "Failed", pick(d, "BackoffLimitExceeded", "DeadlineExceeded", "")
	}
	if d.oneIn(20) {
		condition.LastTransitionTime = metav1.Time{}
	}
	job.Status.Conditions = append(job.Status.Conditions, condition)
	job.Status.Failed = pick[int32](d, 0, 1)
	switch d.IntN(16) {
	case 0:
		job.Status.Active = 1
	case 1:
		job.Status.Terminating = new(int32(1))
	}
	return job
}

// schedule draws what decides whether the schedulingGroup of a Job's pods is Basic.
func (d dice) schedule(job *batchv1.Job) {
	var basic, gang schedulingv1alpha3.WorkloadPodGroupSchedulingPolicy
	basic.Basic = &schedulingv1alpha3.WorkloadPodGroupBasicSchedulingPolicy{}
	gang.Gang = &schedulingv1alpha3.WorkloadPodGroupGangSchedulingPolicy{}
	if d.oneIn(3) {
		job.Spec.Scheduling = &batchv1.JobSchedulingConfiguration{SchedulingPolicy: pick(d, nil, &basic, &gang, &gang)}
	}
	job.Spec.CompletionMode = new(pick(d, batchv1.IndexedCompletion, batchv1.IndexedCompletion, "NonIndexed"))
	job.Spec.Parallelism = new(pick[int32](d, 1, 2, 2, 2))
	job.Spec.Completions = new(*job.Spec.Parallelism + pick[int32](d, 0, 0, 0, 1))
	switch d.IntN(8) {
	case 0:
		job.Spec.Template.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: new("group")}
	case 1:
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, groupTemplate, "workers")
	}
}

// unfinishedJob has that many active pods, and mostly counts just those.
func (d dice) unfinishedJob(started time.Time, pods int) *batchv1.Job {
	job := d.job(started)
	job.Status.Active = int32(pods)
	switch d.IntN(24) {
	case 0:
		job.Status.Failed = 1
	case 1:
		job.Status.Succeeded = 1
	case 2:
		job.Status.Ready = new(int32(1))
	case 3:
		job.Status.Terminating = new(int32(1))
	case 4:
		job.Status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{Failed: []types.UID{"gone"}}
	case 5:
		job.Spec.Suspend = new(true)
	case 6, 7, 8:
		job.Status.Active++
	case 9:
		job.Status.Active = 0
	}
	return job
}
