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

// This file has timing.md, "How an object finished", and who owns what. No setting changes any of it.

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
	switch phase := o.pod.Status.Phase; {
	case phase != corev1.PodSucceeded && phase != corev1.PodFailed:
		return unfinished
	case o.wasDisrupted():
		return disrupted
	case phase == corev1.PodSucceeded && !o.oomKilledWithExitZero():
		return succeeded
	}
	return failed
}

func (o *object) wasDisrupted() bool {
	byReason := o.pod.Status.Reason != "" && o.pod.Status.Reason != "DeadlineExceeded"
	// With restartPolicy Always a pod never finishes by itself, unless a container has its own restart policy.
	hasOwnPolicy := func(c corev1.Container) bool { return c.RestartPolicy != nil }
	neverEnds := o.pod.Spec.RestartPolicy == "Always" && !slices.ContainsFunc(o.pod.Spec.Containers, hasOwnPolicy)
	return byReason || neverEnds || o.disruption() != nil
}

// exits lists how the pod's containers and init containers terminated.
func (o *object) exits() (all []corev1.ContainerStateTerminated) {
	for _, c := range slices.Concat(o.pod.Status.ContainerStatuses, o.pod.Status.InitContainerStatuses) {
		if c.State.Terminated != nil {
			all = append(all, *c.State.Terminated)
		}
	}
	return all
}

func (o *object) oomKilledWithExitZero() bool {
	return slices.ContainsFunc(o.exits(), func(exit corev1.ContainerStateTerminated) bool {
		return exit.Reason == "OOMKilled" && exit.ExitCode == 0
	})
}

func (o *object) disruption() *corev1.PodCondition {
	for _, c := range o.pod.Status.Conditions {
		if c.Type == "DisruptionTarget" && c.Status == "True" {
			return &c
		}
	}
	return nil
}

func (o *object) jobEnd() *batchv1.JobCondition {
	for _, c := range o.job.Status.Conditions {
		if (c.Type == "Complete" || c.Type == "Failed") && c.Status == "True" {
			return &c
		}
	}
	return nil
}

func (o *object) jobOutcome() outcome {
	countsPods := o.job.Status.Active+ptr.Deref(o.job.Status.Terminating, 0) > 0
	switch end := o.jobEnd(); {
	case end == nil, countsPods && !passed(o.jobEndTime(), 10*time.Minute):
		return unfinished
	case end.Type == "Failed":
		return failed
	}
	return succeeded
}

// isFailure reports whether failed-ttl applies (rules.md, "Annotations"). That includes most evicted pods.
func (o *object) isFailure() bool {
	if o.job != nil {
		return o.outcome() == failed
	}
	return o.pod.Status.Phase == corev1.PodFailed || o.oomKilledWithExitZero()
}

// finishTime is zero if the object has not finished.
func (o *object) finishTime() time.Time {
	switch {
	case !o.finished():
		return time.Time{}
	case o.job != nil:
		return o.jobEndTime()
	}
	return o.podEndTime()
}

func (o *object) jobEndTime() time.Time {
	if at := o.jobEnd().LastTransitionTime; !at.IsZero() {
		return at.Time
	}
	return latest(o.lastWrite(), ptr.Deref(o.job.Status.StartTime, metav1.Time{}).Time)
}

// A pod finished with its last container or change of condition. If a time is missing, its other times count too.
func (o *object) podEndTime() time.Time {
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

func (o *object) causes() (causes []string) {
	if o.job != nil && o.isFailure() {
		causes = append(causes, o.jobEnd().Reason)
	}
	if o.pod != nil {
		causes = append(causes, o.pod.Status.Reason, ptr.Deref(o.disruption(), corev1.PodCondition{}).Reason)
		if o.oomKilledWithExitZero() {
			causes = append(causes, "OOMKilled")
		}
		for _, exit := range o.exits() {
			if exit.ExitCode != 0 && o.pod.Status.Phase == corev1.PodFailed {
				causes = append(causes, exit.Reason)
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

// command-line.md, "Filters": any of its causes matches, and so does its outcome.
func (o *object) hasCause(words string) bool {
	if !o.finished() {
		return false
	}
	return slices.ContainsFunc(append(o.causes(), string(o.outcome())), func(cause string) bool {
		return slices.Contains(items(strings.ToLower(words)), strings.ToLower(cause))
	})
}

func (o *object) isBeingDeleted() bool { return o.GetDeletionTimestamp() != nil }

// jobs are what protections.md calls "its Job": any Job that owns the object.
func (o *object) jobs() []*object {
	return slices.DeleteFunc(slices.Clone(o.owners), func(owner *object) bool { return owner.job == nil })
}

// pods are a Job's own pods.
func (o *object) pods() []*object {
	if o.job == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.dependents), func(dependent *object) bool { return dependent.pod == nil })
}

// protections.md, "Dependents"

func (o *object) orphans() bool { return slices.Contains(o.GetFinalizers(), "orphan") }

// deletedWithIt lists all that the object owns, directly or through others, except what an owner with the finalizer
// orphan leaves behind. No drawn object owns itself.
func (o *object) deletedWithIt() (all []*object) {
	if o.orphans() {
		return nil
	}
	for _, dependent := range o.dependents {
		all = append(all, dependent)
		all = append(all, dependent.deletedWithIt()...)
	}
	return all
}
