package sweep

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
)

// withDriver has a due pod that owns a running one in a, and a plain due pod in each of a and b.
func withDriver() (m *simulated.Cluster, executor *corev1.Pod) {
	driver := f.Pod("a", "driver", f.Crashed, f.Ago(2*f.Day))
	m = simulated.New(driver)
	executor = f.Pod("a", "executor", f.Running, f.Ago(2*f.Day), f.OwnedBy(driver))
	m.Add(executor)
	m.AddPods("a", 1)
	m.AddPods("b", 1)
	return m, executor
}

func isSecondList(request memserver.Request) bool { return request.Query.Has("resourceVersionMatch") }

func TestTheOwnerOfARunningPodIsKeptWhateverHappensBetweenTheLists(t *testing.T) {
	for name, meanwhile := range map[string]func(*simulated.Cluster, *corev1.Pod){
		"nothing": func(*simulated.Cluster, *corev1.Pod) {},
		"the pod finishes, and is pinned": func(m *simulated.Cluster, pod *corev1.Pod) {
			pod.Status.Phase, pod.Labels = corev1.PodFailed, map[string]string{"pod-cleanup/keep": "true"}
			m.Put(pod)
		},
		"etcd compacts the version of the first list": func(m *simulated.Cluster, _ *corev1.Pod) { m.Compact() },
	} {
		m, executor := withDriver()
		m.Before = func(request memserver.Request) {
			if isSecondList(request) {
				meanwhile(m, executor)
			}
		}
		s, log := sweeper(t, m)
		if !s.Run(t.Context()).Success || !slices.Equal(m.Deleted(), []string{"a/p0000", "b/p0001"}) ||
			log.Count(`"held-by-pod":1`) != 1 {
			t.Errorf("%s: %v were deleted:\n%s", name, m.Deleted(), log)
		}
	}
}

func TestNothingIsDeletedWhereTheRunningPodsCannotBeRead(t *testing.T) {
	m, _ := withDriver()
	m.Faults["list pods a"] = errBroken
	s, log := sweeper(t, m)
	if s.Run(t.Context()).Success || !slices.Equal(m.Deleted(), []string{"b/p0001"}) {
		t.Errorf("%v were deleted:\n%s", m.Deleted(), log)
	}
}

func TestAJobThatNeverStartedStaysIfItsPodHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		change    func(*corev1.Pod)
		isDeleted bool
	}{
		"another try of the image": {func(p *corev1.Pod) {
			p.Status.ContainerStatuses[0].State.Waiting.Reason = "ErrImagePull"
		}, true},
		"started": {func(p *corev1.Pod) { p.Status.ContainerStatuses[0].RestartCount = 1 }, false},
		"pinned": {func(p *corev1.Pod) {
			p.Annotations = map[string]string{"pod-cleanup/keep": "true"}
		}, false},
		"relabelled":        {func(p *corev1.Pod) { p.Labels["retain"] = "" }, false},
		"queued":            {func(p *corev1.Pod) { p.Spec.SchedulingGates = []corev1.PodSchedulingGate{{}} }, false},
		"joined by another": {func(p *corev1.Pod) { p.Name, p.UID = "second", "" }, false},
	} {
		job := f.Job("a", "job", f.Active, f.Ago(f.Day))
		m := simulated.New(job)
		pod := f.Pod("a", "pod", f.NoImage, f.Ago(f.Day), f.OwnedBy(job),
			f.Labelled("batch.kubernetes.io/controller-uid", string(job.UID)))
		pod.CreationTimestamp.Time = f.Ago(f.Day)
		m.Add(pod)
		m.Before = func(request memserver.Request) {
			if request.Query.Has("labelSelector") {
				c.change(pod)
				m.Put(pod)
			}
		}
		s, log := sweeper(t, m, "JOBS_PENDING_TTL=1h", "LABEL_SELECTOR=!retain")
		if summary := s.Run(t.Context()); (len(m.Deleted()) == 1) != c.isDeleted || len(m.Deleted())+summary.Skipped != 1 {
			t.Errorf("%s: %v were deleted:\n%s", name, m.Deleted(), log)
		}
	}
}
