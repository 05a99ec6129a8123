package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/catalog"
)

// This file finds the obstacles of a pod whose phase is Running, although it does no more work.

// crashLoop finds a container of a Job's pod that keeps restarting in place, and is not running now. Other pods are
// meant to keep restarting.
func crashLoop(pod *corev1.Pod, r *Record) *Obstacle {
	const minRestarts = 3
	statuses := pod.Status.InitContainerStatuses
	if pod.Status.Phase == corev1.PodRunning { // An init container that restarts now is a sidecar, which stops last.
		statuses = pod.Status.ContainerStatuses
	}
	for _, c := range statuses {
		exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		isDown := c.State.Running == nil && exit != nil && exit.ExitCode != 0
		if isDown && c.RestartCount >= minRestarts && slices.ContainsFunc(r.Owners, Owner.IsJob) {
			message := fmt.Sprintf("%s keeps restarting, last after %s with exit code %d", c.Name, exit.Reason, exit.ExitCode)
			return obstacle(CrashLoop, timeOf(pod.Status.StartTime), message, "")
		}
	}
	return nil
}

// leftRunning finds a pod that has done its work, but can't finish because other containers still run.
func leftRunning(pod *corev1.Pod, since time.Time) *Obstacle {
	var running, ended []string
	var first *Obstacle
	for _, c := range pod.Status.ContainerStatuses {
		switch {
		case c.State.Running != nil:
			running = append(running, c.Name)
		case hasExitedPermanently(restartPolicyOf(pod, c.Name), c.State.Terminated):
			ended, first = append(ended, c.Name), sooner(first, partlyEnded(c, since))
		}
	}
	if len(ended) == 0 || len(running) == 0 {
		return nil
	}

	stillRuns := strings.Join(running, " and ") + " still runs"
	onlySidecars := len(ended)+len(running) == len(pod.Spec.Containers) && !slices.ContainsFunc(running, mayBeWork)
	switch i := slices.IndexFunc(ended, doesTheWork); {
	case i >= 0:
		return obstacle(SidecarOnly, since, ended[i]+" has ended, and "+stillRuns, ended[i])
	case onlySidecars:
		return obstacle(SidecarOnly, since, "Its work has ended, and only "+stillRuns, running[0])
	}
	first.Message = Text(first.Message + ", and " + stillRuns)
	return first
}

// A container that succeeds may only have prepared something for the others, so that gets more time.
func partlyEnded(c corev1.ContainerStatus, lastChange time.Time) *Obstacle {
	o := obstacle(PartlyEnded, cmp.Or(exitTime(c.State), lastChange), c.Name+" has failed", "")
	if c.State.Terminated.ExitCode == 0 {
		o.Message, o.Patience = c.Name+" has succeeded", 6*time.Hour
	}
	return o
}

func sooner(a, b *Obstacle) *Obstacle {
	if a == nil || b.Since.Add(b.Patience).Before(a.Since.Add(a.Patience)) {
		return b
	}
	return a
}

// restartPolicyOf returns a container's own policy, which it can have from Kubernetes 1.35, or else the pod's.
func restartPolicyOf(pod *corev1.Pod, container string) corev1.RestartPolicy {
	for _, c := range pod.Spec.Containers {
		if c.Name == container && c.RestartPolicy != nil {
			return corev1.RestartPolicy(*c.RestartPolicy)
		}
	}
	return pod.Spec.RestartPolicy
}

func hasExitedPermanently(restart corev1.RestartPolicy, exit *corev1.ContainerStateTerminated) bool {
	if exit == nil || restart == corev1.RestartPolicyAlways {
		return false
	}
	return exit.ExitCode == 0 || restart == corev1.RestartPolicyNever
}

func doesTheWork(container string) bool {
	row := catalog.FindSidecar(container)
	return row != nil && row.DoesTheWork
}

func mayBeWork(container string) bool {
	known := catalog.FindSidecar(container) != nil || slices.Contains(catalog.HandWritten, container)
	return !known || doesTheWork(container)
}
