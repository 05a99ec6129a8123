package facts

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/catalog"
)

// leftRunning is the obstacle of a pod whose work has ended, and that can't end because of other containers.
func leftRunning(pod *corev1.Pod, since time.Time) *Obstacle {
	var running, ended []string
	for _, c := range pod.Status.ContainerStatuses {
		switch {
		case c.State.Running != nil:
			running = append(running, c.Name)
		case endedForGood(pod.Spec.RestartPolicy, c.State.Terminated):
			ended = append(ended, c.Name)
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
	return nil
}

func endedForGood(restart corev1.RestartPolicy, exit *corev1.ContainerStateTerminated) bool {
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
