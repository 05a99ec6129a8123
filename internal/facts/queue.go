package facts

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"pod-cleanup/internal/catalog"
)

// Queue is something that keeps a pod from being scheduled until its turn has come.
type Queue uint8

// The queues.
const (
	NotQueued Queue = iota
	BehindGate
	InGang
	// InPodGroup is for a pod with spec.schedulingGroup. That is a gang unless its Job has BasicPodGroup.
	InPodGroup
)

// queueOf says what a pod waits for on purpose.
func queueOf(pod *corev1.Pod) Queue {
	// The condition remains for a moment after the gate is removed.
	isGated := func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonSchedulingGated }
	hasKey := func(key string) bool {
		return metav1.HasLabel(pod.ObjectMeta, key) || metav1.HasAnnotation(pod.ObjectMeta, key)
	}
	switch {
	case len(pod.Spec.SchedulingGates) > 0, slices.ContainsFunc(pod.Status.Conditions, isGated):
		return BehindGate
	case pod.Spec.NodeName != "":
		return NotQueued
	case slices.ContainsFunc(catalog.GangKeys, hasKey):
		return InGang
	case pod.Spec.SchedulingGroup != nil:
		return InPodGroup
	}
	return NotQueued
}

// hasBasicPodGroup reports whether a PodGroup that the Job controller gives this Job schedules each pod by itself.
// With the feature gate WorkloadWithJob, ordinary Jobs get such a group (KEP-5547).
func hasBasicPodGroup(job *batchv1.Job, r *Record) bool {
	spec := &job.Spec
	if spec.Template.Spec.SchedulingGroup != nil || metav1.HasAnnotation(job.ObjectMeta, catalog.GroupTemplate) {
		return false // Someone else has chosen the group.
	}
	if spec.Scheduling != nil {
		return spec.Scheduling.SchedulingPolicy == nil || spec.Scheduling.SchedulingPolicy.Gang == nil
	}
	// Kubernetes 1.36 has no spec.scheduling, and makes a gang of an indexed Job whose pods all run at once.
	parallelism := ptr.Deref(spec.Parallelism, 1)
	isIndexed := ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
	mayBeGang := isIndexed && parallelism > 1 && parallelism == ptr.Deref(spec.Completions, 0)
	hasOtherController := len(r.Owners) > 0 && r.CronJob() == nil
	return !mayBeGang && !hasOtherController
}
