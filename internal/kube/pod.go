package kube

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"pod-cleanup/internal/policy"
)

// Kueue holds the ownerless pods of a group with this finalizer, and counts them until the group ends.
const kueueFinalizer = "kueue.x-k8s.io/managed"

func (rec *recorder) pod(pod *corev1.Pod) *policy.Record {
	var managedBy policy.Manager
	if slices.Contains(pod.Finalizers, kueueFinalizer) {
		managedBy = kueueFinalizer
	}
	r := rec.common(policy.Pod, &pod.ObjectMeta, managedBy, policy.StatedTTL{})
	r.FailsFieldSelector = !rec.selectors.PodField.Empty() && !rec.selectors.PodField.Matches(podFields(pod))
	r.Outcome = podOutcome(pod)
	if r.Outcome != policy.NotFinished {
		r.Failure = pod.Status.Phase == corev1.PodFailed
		r.Finished = podFinishTime(pod)
		r.Evidence, r.OtherCauses = podEvidence(pod)
	} else {
		r.Unstarted = unstartedPod(pod)
		if r.Unstarted != nil {
			r.Evidence = waitingEvidence(pod)
		}
	}
	r.Evidence.Node = text(pod.Spec.NodeName)
	r.Obstacle = podObstacle(pod, r)
	return r
}

// podOutcome goes by phase first: a Running pod can have a reason such as Terminated.
func podOutcome(pod *corev1.Pod) policy.Outcome {
	switch status := &pod.Status; {
	case status.Phase != corev1.PodSucceeded && status.Phase != corev1.PodFailed:
		return policy.NotFinished
	case status.Reason != "" && status.Reason != "DeadlineExceeded",
		disruption(pod).Status == corev1.ConditionTrue,
		restartsForEver(&pod.Spec):
		return policy.Disrupted
	case status.Phase == corev1.PodSucceeded:
		return policy.Succeeded
	}
	return policy.Failed
}

// restartsForEver reports whether a pod can't end by itself. From Kubernetes 1.35 a container
// can override the pod's policy. A sidecar's own policy is Always, which overrides nothing.
func restartsForEver(spec *corev1.PodSpec) bool {
	overrides := func(c corev1.Container) bool {
		return c.RestartPolicy != nil && *c.RestartPolicy != corev1.ContainerRestartPolicyAlways
	}
	return spec.RestartPolicy == corev1.RestartPolicyAlways &&
		!slices.ContainsFunc(spec.InitContainers, overrides) && !slices.ContainsFunc(spec.Containers, overrides)
}

func disruption(pod *corev1.Pod) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue {
			return c
		}
	}
	return corev1.PodCondition{}
}

func podFinishTime(pod *corev1.Pod) time.Time {
	var end latest
	ended := func(statuses []corev1.ContainerStatus) (n int) {
		for i := range statuses {
			if t := statuses[i].State.Terminated; t != nil && end.see(&t.FinishedAt) {
				n++
			}
		}
		return n
	}
	ended(pod.Status.InitContainerStatuses)
	ended(pod.Status.EphemeralContainerStatuses)
	if ended(pod.Status.ContainerStatuses) < len(pod.Spec.Containers) {
		end.seeLastWrite(&pod.ObjectMeta, pod.Status.StartTime)
	}
	for i := range pod.Status.Conditions {
		end.see(&pod.Status.Conditions[i].LastTransitionTime)
	}
	return end.Time
}

// podEvidence tells of the first of a pod's causes, and also returns the others.
func podEvidence(pod *corev1.Pod) (e policy.Evidence, otherCauses []string) {
	target := disruption(pod)
	causes := []string{pod.Status.Reason, target.Reason}
	e.Message = cmp.Or(pod.Status.Message, target.Message)
	for i, c := range failedContainers(pod) {
		exit := c.State.Terminated
		causes = append(causes, exit.Reason)
		if i == 0 {
			e.Message = cmp.Or(e.Message, exit.Message)
			e.Container, e.Image, e.ExitCode = text(c.Name), text(imageOf(pod, c.Name)), exit.ExitCode
		}
	}
	e.Cause, e.Message = text(cmp.Or(causes...)), text(strings.TrimSpace(e.Message))
	for _, cause := range causes {
		if cause = text(cause); cause != "" && cause != e.Cause && !slices.Contains(otherCauses, cause) {
			otherCauses = append(otherCauses, cause)
		}
	}
	return e, otherCauses
}

// imageOf goes by the spec, since a status may name the image by another of its tags or by a bare digest.
func imageOf(pod *corev1.Pod, container string) string {
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			if containers[i].Name == container {
				return containers[i].Image
			}
		}
	}
	return ""
}

// failedContainers has the most telling first: one that ran out of memory, and else an app container, since a sidecar
// is killed when its pod ends. Among those it is the first to have ended, whatever their order in the pod.
func failedContainers(pod *corev1.Pod) []corev1.ContainerStatus {
	failed := slices.DeleteFunc(containerStatuses(pod), func(c corev1.ContainerStatus) bool {
		return pod.Status.Phase != corev1.PodFailed || c.State.Terminated == nil || c.State.Terminated.ExitCode == 0
	})
	rank := func(c corev1.ContainerStatus) int {
		isIt := func(app corev1.Container) bool { return app.Name == c.Name }
		switch {
		case c.State.Terminated.Reason == "OOMKilled":
			return 0
		case slices.ContainsFunc(pod.Spec.Containers, isIt):
			return 1
		}
		return 2
	}
	slices.SortFunc(failed, func(a, b corev1.ContainerStatus) int {
		byEnd := a.State.Terminated.FinishedAt.Compare(b.State.Terminated.FinishedAt.Time)
		return cmp.Or(rank(a)-rank(b), byEnd, cmp.Compare(a.Name, b.Name))
	})
	return failed
}

// podFields gives the fields that the API server can select by, in lower case.
func podFields(pod *corev1.Pod) fields.Set {
	set := fields.Set{
		"metadata.name":            pod.Name,
		"metadata.namespace":       pod.Namespace,
		"spec.hostNetwork":         strconv.FormatBool(pod.Spec.HostNetwork),
		"spec.nodeName":            pod.Spec.NodeName,
		"spec.restartPolicy":       string(pod.Spec.RestartPolicy),
		"spec.schedulerName":       pod.Spec.SchedulerName,
		"spec.serviceAccountName":  pod.Spec.ServiceAccountName,
		"status.nominatedNodeName": pod.Status.NominatedNodeName,
		"status.phase":             string(pod.Status.Phase),
		"status.podIP":             pod.Status.PodIP,
	}
	for field, value := range set {
		set[field] = strings.ToLower(value)
	}
	return set
}
