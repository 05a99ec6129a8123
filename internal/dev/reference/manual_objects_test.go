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

// This file has what the manual says of one object, whatever the settings are.

type outcome string

const (
	unfinished outcome = "unfinished"
	disrupted  outcome = "disrupted"
	succeeded  outcome = "succeeded"
	failed     outcome = "failed"
)

func (o *object) finished() bool { return o.outcome() != unfinished }

func (o *object) outcome() outcome {
	if o.job != nil {
		return o.jobOutcome()
	}
	// > A pod in phase Succeeded or Failed was `disrupted` if something outside ended it, even if it exited 0.
	// > Otherwise it `succeeded` or `failed` by its phase.
	switch phase := o.pod.Status.Phase; {
	case phase != corev1.PodSucceeded && phase != corev1.PodFailed:
		return unfinished
	case o.wasDisrupted():
		return disrupted
	case phase == corev1.PodSucceeded:
		return succeeded
	}
	return failed
}

func (o *object) wasDisrupted() bool {
	// > a `status.reason` such as Evicted, but not DeadlineExceeded
	byReason := o.pod.Status.Reason != "" && o.pod.Status.Reason != "DeadlineExceeded"
	// > `restartPolicy: Always`, since such a pod never ends by itself, unless a container has its own restart policy
	hasOwnPolicy := func(c corev1.Container) bool { return c.RestartPolicy != nil }
	neverEnds := o.pod.Spec.RestartPolicy == "Always" && !slices.ContainsFunc(o.pod.Spec.Containers, hasOwnPolicy)
	return byReason || neverEnds || o.disruption() != nil
}

// > a true `DisruptionTarget` condition
func (o *object) disruption() *corev1.PodCondition {
	for _, c := range o.pod.Status.Conditions {
		if c.Type == "DisruptionTarget" && c.Status == "True" {
			return &c
		}
	}
	return nil
}

// > A Job `succeeded` or `failed` when its `Complete` or `Failed` condition turned true.
func (o *object) jobEnd() *batchv1.JobCondition {
	for _, c := range o.job.Status.Conditions {
		if (c.Type == "Complete" || c.Type == "Failed") && c.Status == "True" {
			return &c
		}
	}
	return nil
}

func (o *object) jobOutcome() outcome {
	// > While it still counts active or terminating pods, it stays `unfinished` for up to ten more minutes.
	countsPods := o.job.Status.Active+ptr.Deref(o.job.Status.Terminating, 0) > 0
	switch end := o.jobEnd(); {
	case end == nil, countsPods && !passed(o.finishTime(), 10*time.Minute):
		return unfinished
	case end.Type == "Failed":
		return failed
	}
	return succeeded
}

// > The TTL for a failed Job, or a pod in phase Failed, evicted ones included.
func (o *object) isFailure() bool {
	return o.outcome() == failed || (o.pod != nil && o.pod.Status.Phase == corev1.PodFailed)
}

// > A pod finished when its last container did or a condition last changed, whichever is later.
// > Where a time is missing, the last write to the status, the start and the creation count too.
func (o *object) finishTime() time.Time {
	if o.job != nil {
		if at := o.jobEnd().LastTransitionTime; !at.IsZero() {
			return at.Time
		}
		return latest(o.lastWrite(), ptr.Deref(o.job.Status.StartTime, metav1.Time{}).Time)
	}
	status := o.pod.Status
	end, timed := o.lastChange(), 0
	for i, c := range slices.Concat(status.ContainerStatuses, status.InitContainerStatuses,
		status.EphemeralContainerStatuses) {
		if t := c.State.Terminated; t != nil && t.FinishedAt.Unix() > 0 {
			end = latest(end, t.FinishedAt.Time)
			if i < len(status.ContainerStatuses) {
				timed++
			}
		}
	}
	if timed < len(o.pod.Spec.Containers) {
		return latest(end, o.lastWrite(), ptr.Deref(status.StartTime, metav1.Time{}).Time)
	}
	return end
}

func (o *object) lastChange() (at time.Time) {
	for _, c := range o.pod.Status.Conditions {
		at = latest(at, c.LastTransitionTime.Time)
	}
	return at
}

func (o *object) lastWrite() time.Time {
	at := o.GetCreationTimestamp().Time
	for _, write := range o.GetManagedFields() {
		if write.Subresource == "status" {
			at = latest(at, write.Time.Time)
		}
	}
	return at
}

// > A pod can have several causes: its `status.reason`, the reason of its `DisruptionTarget` condition and, in phase
// > Failed, that of each container that did not exit 0. A failed Job has the reason of its condition.
// > With none of those, the cause is `Completed`, or for a failure `Unknown`.
func (o *object) causes() (causes []string) {
	if o.job != nil && o.isFailure() {
		causes = append(causes, o.jobEnd().Reason)
	}
	if o.pod != nil {
		causes = append(causes, o.pod.Status.Reason, ptr.Deref(o.disruption(), corev1.PodCondition{}).Reason)
		for _, c := range slices.Concat(o.pod.Status.ContainerStatuses, o.pod.Status.InitContainerStatuses) {
			if t := c.State.Terminated; t != nil && t.ExitCode != 0 && o.isFailure() {
				causes = append(causes, t.Reason)
			}
		}
	}
	switch {
	case strings.Join(causes, "") != "":
		return causes
	case o.isFailure():
		return []string{"Unknown"}
	}
	return []string{"Completed"}
}

// > By any of its causes, or by an outcome: `disrupted`, `failed` or `succeeded`
func (o *object) hasCause(words string) bool {
	if !o.finished() {
		return false
	}
	return slices.ContainsFunc(append(o.causes(), string(o.outcome())), func(cause string) bool {
		return slices.Contains(items(strings.ToLower(words)), strings.ToLower(cause))
	})
}

// > Its deletion has begun, and waits for finalizers
func (o *object) terminating() bool {
	return o.GetDeletionTimestamp() != nil && len(o.GetFinalizers()) > 0
}

// > An owner with the finalizer `orphan` takes nothing with it
func (o *object) orphans() bool { return slices.Contains(o.GetFinalizers(), "orphan") }

// > "Its Job" is any Job that owns it, whether it is a pod or a Job itself.
func (o *object) jobs() []*object {
	return slices.DeleteFunc(slices.Clone(o.owners), func(owner *object) bool { return owner.job == nil })
}

// taken lists all that the object's deletion can take with it, directly or through others.
func (o *object) taken() []*object {
	family := []*object{o}
	for i := 0; i < len(family); i++ {
		for _, child := range family[i].children {
			if !family[i].orphans() && !slices.Contains(family[1:], child) {
				family = append(family, child)
			}
		}
	}
	return family[1:]
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// never is a TTL that does not pass.
const never = 250 * 365 * 24 * time.Hour

func passed(start time.Time, ttl time.Duration) bool { return !start.Add(ttl).After(now) }
