package facts

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Unstarted describes a Pending pod in which no container has ever started, or a Job whose status counts only active
// pods.
type Unstarted struct {
	Created time.Time
	// Since is a pod's creation or its last change of condition, whichever is later.
	Since time.Time
	// Queue is what a pod waits for on purpose. No pendingTTL applies to it then.
	Queue Queue
	// Active is a Job's count of its pods.
	Active int32
	// MayHaveLostPod is true of a Job that can have lost a pod without counting it:
	// by suspension, a lower parallelism, or its pod failure policy.
	MayHaveLostPod bool
}

// everStarted counts init containers too: a pod is Pending while they run or crash.
func everStarted(pod *corev1.Pod) bool {
	containers := append(containerStatuses(pod), pod.Status.EphemeralContainerStatuses...)
	return slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool {
		return c.State.Running != nil || c.State.Terminated != nil ||
			c.LastTerminationState != corev1.ContainerState{} || c.RestartCount > 0
	})
}

func unstartedPod(pod *corev1.Pod) *Unstarted {
	// Another DELETE of a pod that waits only for its node would force it off that node.
	leaving := pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0
	created := timeOf(&pod.CreationTimestamp)
	if pod.Status.Phase != corev1.PodPending || leaving || everStarted(pod) || created.IsZero() {
		return nil
	}
	since := Later(created, lastChange(pod))
	// Lifting a gate changes the spec, but not the time of a condition that stays False.
	if pod.Generation > 1 && pod.Spec.NodeName == "" {
		since = Later(since, lastWrite(&pod.ObjectMeta, nil))
	}
	return &Unstarted{Created: created, Since: since, Queue: queueOf(pod)}
}

func waitingEvidence(pod *corev1.Pod) (e Evidence) {
	unscheduled := condition(pod, corev1.PodScheduled, corev1.ConditionFalse)
	cause, message := unscheduled.Reason, unscheduled.Message
	// The containers after the blocked one only say that they are waiting for it.
	for _, c := range containerStatuses(pod) {
		w := ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{})
		saysMore := message == "" && w.Message != ""
		if c.State.Waiting != nil && (e.Container == "" || saysMore) {
			cause, message = w.Reason, w.Message
			e.Container, e.Image = Text(c.Name), imageOf(pod, c.Name)
		}
	}
	e.addCause(cause)
	e.Message = Text(message)
	if cause == "CreateContainerError" { // the runtime may quote the command line
		e.Message, e.TerminationMessage = "", e.Message
	}
	return e
}

// unstartedJob looks only at the Job's own status. The package policy checks whether its pods have started.
func unstartedJob(job *batchv1.Job) *Unstarted {
	spec, status := &job.Spec, &job.Status
	uncounted := ptr.Deref(status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	counted := status.Succeeded + status.Failed + ptr.Deref(status.Ready, 0) + ptr.Deref(status.Terminating, 0)
	if ptr.Deref(spec.Suspend, false) || counted > 0 || len(uncounted.Succeeded)+len(uncounted.Failed) > 0 {
		return nil
	}
	isIgnore := func(r batchv1.PodFailurePolicyRule) bool { return r.Action == batchv1.PodFailurePolicyActionIgnore }
	ignores := spec.PodFailurePolicy != nil && slices.ContainsFunc(spec.PodFailurePolicy.Rules, isIgnore)
	resumed := slices.ContainsFunc(status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobSuspended
	})
	return &Unstarted{
		Created:        job.CreationTimestamp.UTC(),
		Active:         status.Active,
		MayHaveLostPod: ignores || resumed || job.Generation > 1,
	}
}
