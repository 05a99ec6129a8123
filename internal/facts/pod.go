package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/catalog"
)

// Pod converts a Kubernetes Pod into a Record.
func (k Keys) Pod(pod *corev1.Pod) *Record {
	r := k.common(Pod, &pod.ObjectMeta)
	if slices.Contains(pod.Finalizers, catalog.KueueFinalizer) {
		r.Metadata.ManagedBy = catalog.KueueFinalizer
	}
	if len(r.Owners) == 0 && pod.Labels[catalog.AirflowPod] != "" {
		r.Metadata.AirflowAwaits = pod.Labels[catalog.AirflowHasRead] == ""
	}
	r.HasJobLabel = hasJobLabel(pod, r)
	for key := range k {
		if field := PodFields[key]; field != nil {
			r.Fields = with(r.Fields, key, strings.ToLower(field(pod)))
		}
	}
	r.Outcome, r.Unstarted = podOutcome(pod), unstartedPod(pod)
	switch {
	case r.IsFinished():
		r.Failure = hasFailed(pod)
		r.FinishedAt = podFinishTime(pod)
		r.Evidence = podEvidence(pod)
	case r.Unstarted != nil:
		r.Evidence = waitingEvidence(pod)
	}
	r.Evidence.Node = Text(pod.Spec.NodeName)
	r.Obstacle = podObstacle(pod, r)
	return r
}

func hasJobLabel(pod *corev1.Pod, r *Record) bool {
	jobs := slices.DeleteFunc(slices.Clone(r.Owners), func(o Owner) bool { return !o.IsJob() })
	return len(jobs) == 1 && jobs[0].UID == UID(pod.Labels[batchv1.ControllerUidLabel])
}

// podOutcome checks the phase first, because a Running pod can have a reason such as Terminated.
func podOutcome(pod *corev1.Pod) Outcome {
	switch status := &pod.Status; {
	case status.Phase != corev1.PodSucceeded && status.Phase != corev1.PodFailed:
		return NotFinished
	case status.Reason != "" && status.Reason != "DeadlineExceeded",
		condition(pod, corev1.DisruptionTarget, corev1.ConditionTrue).Type != "",
		restartsForever(&pod.Spec):
		return Disrupted
	case hasFailed(pod):
		return Failed
	}
	return Succeeded
}

// hasFailed is for a finished pod. If the kernel kills a child process for lack of memory, the container's main process
// can still exit 0, and the phase is then Succeeded. kubectl shows such a pod as OOMKilled.
func hasFailed(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || slices.ContainsFunc(containerStatuses(pod), isSilentOOMKill)
}

const oomKilled = "OOMKilled"

func isSilentOOMKill(c corev1.ContainerStatus) bool {
	return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0 && c.State.Terminated.Reason == oomKilled
}

// restartsForever reports whether a pod can't end by itself. From Kubernetes 1.35 a container
// can override the pod's policy. A sidecar's own policy is Always, which overrides nothing.
func restartsForever(spec *corev1.PodSpec) bool {
	overrides := func(c corev1.Container) bool {
		return c.RestartPolicy != nil && *c.RestartPolicy != corev1.ContainerRestartPolicyAlways
	}
	return spec.RestartPolicy == corev1.RestartPolicyAlways &&
		!slices.ContainsFunc(spec.InitContainers, overrides) && !slices.ContainsFunc(spec.Containers, overrides)
}

// condition returns the pod's condition of that type and status, or the zero value.
func condition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind && c.Status == status {
			return c
		}
	}
	return corev1.PodCondition{}
}

func containerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func exitTime(state corev1.ContainerState) time.Time {
	if state.Terminated == nil {
		return time.Time{}
	}
	return timeOf(&state.Terminated.FinishedAt)
}

// lastChange returns when a container last exited or a condition last changed.
func lastChange(pod *corev1.Pod) (at time.Time) {
	for _, c := range pod.Status.Conditions {
		at = Later(at, timeOf(&c.LastTransitionTime))
	}
	for _, c := range append(containerStatuses(pod), pod.Status.EphemeralContainerStatuses...) {
		at = Later(at, Later(exitTime(c.State), exitTime(c.LastTerminationState)))
	}
	return at
}

func podFinishTime(pod *corev1.Pod) time.Time {
	untimed := func(c corev1.ContainerStatus) bool { return exitTime(c.State).IsZero() }
	statuses := pod.Status.ContainerStatuses
	if len(statuses) < len(pod.Spec.Containers) || slices.ContainsFunc(statuses, untimed) {
		return Later(lastChange(pod), lastWrite(&pod.ObjectMeta, pod.Status.StartTime))
	}
	return lastChange(pod)
}

func podEvidence(pod *corev1.Pod) (e Evidence) {
	disruption := condition(pod, corev1.DisruptionTarget, corev1.ConditionTrue)
	e.addCause(pod.Status.Reason)
	e.addCause(disruption.Reason)
	e.Message = cmp.Or(pod.Status.Message, disruption.Message)
	for i, c := range failedContainers(pod) {
		exit := c.State.Terminated
		e.addCause(exit.Reason)
		if i == 0 {
			e.TerminationMessage = Text(strings.TrimSpace(exit.Message))
			e.Container, e.Image, e.ExitCode = Text(c.Name), imageOf(pod, c.Name), exit.ExitCode
			if exit.Reason == "ContainerStatusUnknown" { // The kubelet wrote this message, not the container.
				e.Message, e.TerminationMessage = cmp.Or(e.Message, e.TerminationMessage), ""
			}
		}
	}
	e.Message = Text(strings.TrimSpace(e.Message))
	return e
}

func (e *Evidence) addCause(cause string) {
	if cause != "" && !slices.Contains(e.Causes, Text(cause)) {
		e.Causes = append(e.Causes, Text(cause))
	}
}

// imageOf uses the spec, because a status may name the image by another of its tags or by a bare digest.
func imageOf(pod *corev1.Pod, container string) string {
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if c.Name == container {
			return Text(c.Image)
		}
	}
	return ""
}

// failedContainers returns the failed containers, with the likeliest cause first. One that ran out of memory comes
// first, and then an app container, because a sidecar is killed when its pod finishes. Among equals, the one that
// exited earliest comes first.
func failedContainers(pod *corev1.Pod) []corev1.ContainerStatus {
	failed := slices.DeleteFunc(containerStatuses(pod), func(c corev1.ContainerStatus) bool {
		exitedWithError := c.State.Terminated != nil && c.State.Terminated.ExitCode != 0
		failsPod := exitedWithError && pod.Status.Phase == corev1.PodFailed
		return !failsPod && !isSilentOOMKill(c)
	})
	rank := func(c corev1.ContainerStatus) int {
		switch {
		case c.State.Terminated.Reason == oomKilled:
			return 0
		case slices.ContainsFunc(pod.Spec.Containers, func(app corev1.Container) bool { return app.Name == c.Name }):
			return 1
		}
		return 2
	}
	slices.SortFunc(failed, func(a, b corev1.ContainerStatus) int {
		return cmp.Or(rank(a)-rank(b), exitTime(a.State).Compare(exitTime(b.State)), cmp.Compare(a.Name, b.Name))
	})
	return failed
}

// HasPodField reports whether a selector names one of PodFields.
func (k Keys) HasPodField() bool {
	for key := range k {
		if PodFields[key] != nil {
			return true
		}
	}
	return false
}

// PodFields are the fields that the API server supports in a field selector for pods.
var PodFields = map[string]func(*corev1.Pod) string{
	"metadata.name":            (*corev1.Pod).GetName,
	"metadata.namespace":       (*corev1.Pod).GetNamespace,
	"spec.hostNetwork":         func(pod *corev1.Pod) string { return strconv.FormatBool(pod.Spec.HostNetwork) },
	"spec.nodeName":            func(pod *corev1.Pod) string { return pod.Spec.NodeName },
	"spec.restartPolicy":       func(pod *corev1.Pod) string { return string(pod.Spec.RestartPolicy) },
	"spec.schedulerName":       func(pod *corev1.Pod) string { return pod.Spec.SchedulerName },
	"spec.serviceAccountName":  func(pod *corev1.Pod) string { return pod.Spec.ServiceAccountName },
	"status.nominatedNodeName": func(pod *corev1.Pod) string { return pod.Status.NominatedNodeName },
	"status.phase":             func(pod *corev1.Pod) string { return string(pod.Status.Phase) },
	"status.podIP":             func(pod *corev1.Pod) string { return pod.Status.PodIP },
}
