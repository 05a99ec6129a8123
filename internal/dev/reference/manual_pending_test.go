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

// This file has what rules.md says of pods and Jobs that never start.

// > A pod goes if none of its containers has ever started, init containers included.
func (o *object) waits() bool {
	status := o.pod.Status
	started := func(c corev1.ContainerStatus) bool {
		return c.State.Waiting == nil || c.RestartCount > 0 || c.LastTerminationState.Terminated != nil
	}
	containers := slices.Concat(status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses)
	// > Nor does one that waits behind a scheduling gate or for its gang.
	gated := len(o.pod.Spec.SchedulingGates) > 0 ||
		slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == "SchedulingGated" })
	inGang := o.pod.Spec.SchedulingGroup != nil && o.pod.Spec.NodeName == ""
	return status.Phase == corev1.PodPending && !slices.ContainsFunc(containers, started) && !gated && !inGang
}

// > The time counts from its creation or its last change of condition
func (o *object) waitsSince() time.Time {
	// > Before Kubernetes 1.34, time behind a gate counts once that is lifted
	if o.pod.Generation > 1 && o.pod.Spec.NodeName == "" {
		return latest(o.lastWrite(), o.lastChange())
	}
	return latest(o.pod.CreationTimestamp.Time, o.lastChange())
}

func (o *object) pods() []*object {
	return slices.DeleteFunc(slices.Clone(o.children), func(child *object) bool { return child.pod == nil })
}

// > A Job goes if it has only ever had such pods, even if it is a CronJob's.
func (o *object) onlyHadWaitingPods() bool {
	spec, status := o.job.Spec, o.job.Status
	counted := status.Succeeded + status.Failed + ptr.Deref(status.Ready, 0) + ptr.Deref(status.Terminating, 0)
	hadOthers := counted > 0 || status.UncountedTerminatedPods != nil
	// > It stays if it is suspended, has no pods, or counts more active pods than it has.
	if o.jobEnd() != nil || hadOthers || ptr.Deref(spec.Suspend, false) || len(o.pods()) < max(int(status.Active), 1) {
		return false
	}
	// > A Job that was resumed or edited, or whose `podFailurePolicy` ignores some failures, may have lost a pod without
	// > counting it. It stays if one of its pods was made more than a minute after it.
	resumed := slices.ContainsFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == "Suspended" })
	ignores := spec.PodFailurePolicy != nil && spec.PodFailurePolicy.Rules[0].Action == "Ignore"
	mayHaveLost := resumed || ignores || o.job.Generation > 1
	return !slices.ContainsFunc(o.pods(), func(pod *object) bool {
		late := pod.pod.CreationTimestamp.Sub(o.job.CreationTimestamp.Time) > time.Minute
		return !pod.waits() || len(pod.jobs()) > 1 || (mayHaveLost && late)
	})
}

func (r reading) neverStarted(o *object) bool {
	pods := []*object{o}
	switch {
	case o.job != nil && o.onlyHadWaitingPods():
		pods = o.pods()
	// > A Job's pod never goes by itself, because the Job would make another.
	case o.job != nil, !o.waits(), slices.ContainsFunc(o.pod.OwnerReferences, isJob):
		return false
	}
	ttl := r.ttl(o, strings.ToLower(o.kind())+"s.pendingTTL")
	// > It also stays if one of its pods is being deleted, or something that it owns is needed.
	needed := func(o *object) bool { return r.needed(o, false) }
	if r.protected(o) || needed(o) || (o.job != nil && slices.ContainsFunc(o.children, needed)) {
		return false
	}
	if o.terminating() || o.jobRuns() {
		return false
	}
	if r.heldBut(o, pods) || r.childsAnnotationRuns(o) {
		return false
	}
	// > The time is that of its newest pod.
	return !slices.ContainsFunc(pods, func(pod *object) bool {
		since := latest(pod.waitsSince(), r.ownersEnd(o))
		for _, job := range o.jobs() {
			since = latest(since, job.finishTime())
		}
		return r.isHistory(pod) || pod.GetDeletionTimestamp() != nil || !passed(since, ttl)
	})
}

func isJob(owner metav1.OwnerReference) bool { return strings.EqualFold(kindOf(owner), "Job.batch") }
