//go:build cluster

package cluster

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// finish gives a pod a finished status, as a kubelet would.
func finish(w *e2e.World, pod *corev1.Pod, shape f.PodShape, at time.Time) {
	w.T.Helper()
	finished := pod.DeepCopy()
	finished.Status = f.Pod("", "", shape, at).Status
	finished.Status.QOSClass = corev1.PodQOSBestEffort
	e2e.Check(w.T, w.Status().Patch(w.T.Context(), finished, client.MergeFrom(pod)))
}

// nextPod waits for the Job controller to make a pod.
func nextPod(w *e2e.World) *corev1.Pod {
	w.T.Helper()
	var pods corev1.PodList
	e2e.Await(w.T, "there is a new pod", func() bool {
		pending := client.MatchingFields{"status.phase": "Pending"}
		e2e.Check(w.T, w.List(w.T.Context(), &pods, client.InNamespace(w.NS), pending))
		return len(pods.Items) > 0
	})
	return &pods.Items[0]
}

func awaitJob(w *e2e.World, name string, condition batchv1.JobConditionType) {
	w.T.Helper()
	e2e.Await(w.T, name+" is "+string(condition), func() bool {
		var job batchv1.Job
		e2e.Check(w.T, w.Get(w.T.Context(), client.ObjectKey{Namespace: w.NS, Name: name}, &job))
		return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == condition })
	})
}
