package reference

import (
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// This file has timing.md, "Objects that never start".

const (
	volcanoGroup      = "scheduling.k8s.io/group-name"
	coschedulingGroup = "scheduling.x-k8s.io/pod-group"
	groupTemplate     = "scheduling.k8s.io/group-template-name"
)

func (r reading) neverStarted(o *object) bool {
	if o.job != nil {
		return r.jobNeverStarted(o)
	}
	// A Job's pod is deleted only with its Job.
	return o.podNeverStarted() && !slices.ContainsFunc(o.pod.OwnerReferences, isJob)
}

func (o *object) pendingTTLSetting() string { return strings.ToLower(o.kind()) + "s.pendingTTL" }

// usesPendingTTL is true of an object that has never started and has a pendingTTL, and of the pods of such a Job.
func (r reading) usesPendingTTL(o *object) bool {
	hasIt := func(o *object) bool {
		return !o.finished() && r.duration(o, o.pendingTTLSetting()) != never && r.neverStarted(o)
	}
	return hasIt(o) || (o.pod != nil && !o.finished() && slices.ContainsFunc(o.jobs(), hasIt))
}

func (r reading) pendingTTLHasPassed(o *object) bool {
	return r.neverStarted(o) && r.usesPendingTTL(o) && passed(r.lastFinishTime(o), r.duration(o, o.pendingTTLSetting()))
}

// A Job's time is that of its newest pod.
func (o *object) waitingSince() (since time.Time) {
	if o.pod != nil {
		return o.pendingSince()
	}
	for _, pod := range o.pods() {
		since = latest(since, pod.pendingSince())
	}
	return since
}

func isJob(owner metav1.OwnerReference) bool { return strings.EqualFold(kindOf(owner), "Job.batch") }

func (o *object) podNeverStarted() bool {
	if o.pod.Status.Phase != corev1.PodPending || o.isBeingDeleted() {
		return false
	}
	return !o.startedAContainer() && !o.isGated() && !o.waitsForGang()
}

func (o *object) startedAContainer() bool {
	status := o.pod.Status
	all := slices.Concat(status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses)
	return slices.ContainsFunc(all, func(c corev1.ContainerStatus) bool {
		return c.State.Waiting == nil || c.RestartCount > 0 || c.LastTerminationState.Terminated != nil
	})
}

func (o *object) isGated() bool {
	saysGated := func(c corev1.PodCondition) bool { return c.Reason == "SchedulingGated" }
	return len(o.pod.Spec.SchedulingGates) > 0 || slices.ContainsFunc(o.pod.Status.Conditions, saysGated)
}

func (o *object) waitsForGang() bool {
	hasBatchScheduler := o.pod.Annotations[volcanoGroup] != "" || o.pod.Labels[coschedulingGroup] != ""
	isBasic := slices.ContainsFunc(o.jobs(), (*object).hasBasicGroup)
	hasGroup := o.pod.Spec.SchedulingGroup != nil && !isBasic
	return o.pod.Spec.NodeName == "" && (hasBatchScheduler || hasGroup)
}

// hasBasicGroup reports whether the schedulingGroup of this Job's pods counts as Basic.
func (o *object) hasBasicGroup() bool {
	spec := o.job.Spec
	if spec.Template.Spec.SchedulingGroup != nil || o.job.Annotations[groupTemplate] != "" {
		return false
	}
	if spec.Scheduling != nil {
		return spec.Scheduling.SchedulingPolicy == nil || spec.Scheduling.SchedulingPolicy.Gang == nil
	}
	isIndexed := ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
	atOnce := ptr.Deref(spec.Parallelism, 1)
	if isIndexed && atOnce > 1 && atOnce == ptr.Deref(spec.Completions, 0) {
		return false
	}
	return len(o.job.OwnerReferences) == 0 || o.cronJob() != nil
}

// The time counts from the pod's creation or its last change of condition.
func (o *object) pendingSince() time.Time {
	// Since Kubernetes 1.34, the removal of a gate shows in the generation, and the time behind it does not count.
	if o.pod.Generation > 1 && o.pod.Spec.NodeName == "" {
		return latest(o.lastWrite(), o.lastChange())
	}
	return latest(o.pod.CreationTimestamp.Time, o.lastChange())
}

func (r reading) jobNeverStarted(o *object) bool {
	pods := o.pods()
	switch {
	case o.jobEnd() != nil, o.countsOtherPods():
		return false
	case ptr.Deref(o.job.Spec.Suspend, false):
		return false
	case len(pods) == 0, int(o.job.Status.Active) > len(pods):
		return false
	case slices.ContainsFunc(o.dependents, r.neededByControllerOrTool):
		return false
	case o.mayHaveLostAPod():
		return false
	}
	// A pod that another pod or Job owns too keeps it.
	return !slices.ContainsFunc(pods, func(pod *object) bool { return !pod.podNeverStarted() || len(pod.owners) > 1 })
}

// countsOtherPods reports whether the Job's status shows a pod that is not just Pending.
func (o *object) countsOtherPods() bool {
	status := o.job.Status
	counted := status.Succeeded + status.Failed + ptr.Deref(status.Ready, 0) + ptr.Deref(status.Terminating, 0)
	return counted > 0 || status.UncountedTerminatedPods != nil
}

func (o *object) mayHaveLostAPod() bool {
	saysSuspended := func(c batchv1.JobCondition) bool { return c.Type == "Suspended" }
	wasResumed := slices.ContainsFunc(o.job.Status.Conditions, saysSuspended)
	wasEdited := o.job.Generation > 1
	ignoresFailures := o.job.Spec.PodFailurePolicy != nil && o.job.Spec.PodFailurePolicy.Rules[0].Action == "Ignore"
	isLate := func(pod *object) bool {
		return pod.pod.CreationTimestamp.Sub(o.job.CreationTimestamp.Time) > time.Minute
	}
	return (wasResumed || wasEdited || ignoresFailures) && slices.ContainsFunc(o.pods(), isLate)
}
