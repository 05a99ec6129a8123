package facts

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	f "pod-cleanup/internal/dev/fixture"
)

func TestAPodIsUnstartedOnlyIfNothingInItHasEverStarted(t *testing.T) {
	created, scheduled := f.Ago(f.Day), f.Ago(time.Minute)
	build := func() *corev1.Pod {
		pod := f.Pod("ns", "p", f.NoImage, scheduled)
		pod.CreationTimestamp = metav1.NewTime(created)
		return pod
	}
	if unstarted := unstartedPod(build()); unstarted == nil || !unstarted.Since.Equal(scheduled) {
		t.Fatalf("a pod that has just got its node is %+v", unstarted)
	}
	ungated := f.Pod("ns", "p", f.Unschedulable, created)
	ungated.CreationTimestamp, ungated.Generation = metav1.NewTime(created), 2
	ungated.ManagedFields = []metav1.ManagedFieldsEntry{{Subresource: "status", Time: new(metav1.NewTime(scheduled))}}
	if unstarted := unstartedPod(ungated); unstarted == nil || !unstarted.Since.Equal(scheduled) {
		t.Errorf("a pod that the scheduler has only just tried is %+v", unstarted)
	}
	initial := func(c corev1.ContainerStatus) func(*corev1.Pod) {
		return func(p *corev1.Pod) { p.Status.InitContainerStatuses = []corev1.ContainerStatus{c} }
	}
	exited := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
	for name, change := range map[string]func(*corev1.Pod){
		"an init container runs": initial(corev1.ContainerStatus{
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		}),
		"one has terminated":       initial(corev1.ContainerStatus{State: exited}),
		"one is in a crash loop":   initial(corev1.ContainerStatus{LastTerminationState: exited}),
		"one has been restarted":   initial(corev1.ContainerStatus{RestartCount: 1}),
		"it is leaving its node":   func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) },
		"its phase is not Pending": func(p *corev1.Pod) { p.Status.Phase = corev1.PodUnknown },
	} {
		pod := build()
		change(pod)
		if unstartedPod(pod) != nil {
			t.Errorf("it is unstarted, although %s", name)
		}
	}
}

func TestAPodThatWaitsOnPurposeIsQueued(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*corev1.Pod)
		want   Queue
	}{
		"no node fits": {func(*corev1.Pod) {}, NotQueued},
		"behind a gate": {func(p *corev1.Pod) {
			p.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "q"}}
		}, BehindGate},
		"its gate was just lifted": {func(p *corev1.Pod) {
			p.Status.Conditions[0].Reason = corev1.PodReasonSchedulingGated
		}, BehindGate},
		"in a gang, with no condition": {func(p *corev1.Pod) {
			p.Spec.SchedulingGroup, p.Status.Conditions = &corev1.PodSchedulingGroup{}, nil
		}, InPodGroup},
		"in Volcano's gang": {func(p *corev1.Pod) {
			f.Annotated("scheduling.k8s.io/group-name", "g")(&p.ObjectMeta)
		}, InGang},
		"in coscheduling's gang": {func(p *corev1.Pod) {
			f.Labelled("scheduling.x-k8s.io/pod-group", "g")(&p.ObjectMeta)
		}, InGang},
		"in a gang that has been placed": {func(p *corev1.Pod) {
			p.Spec.SchedulingGroup, p.Spec.NodeName = &corev1.PodSchedulingGroup{}, "node-1"
		}, NotQueued},
	} {
		pod := f.Pod("ns", "p", f.Unschedulable, f.Ago(f.Day))
		pod.CreationTimestamp = metav1.NewTime(f.Ago(f.Day))
		c.change(pod)
		if unstarted := unstartedPod(pod); unstarted == nil || unstarted.Queue != c.want {
			t.Errorf("%s: %+v, want the queue %d", name, unstarted, c.want)
		}
	}
}

func TestAJobIsUnstartedOnlyIfItCountsNothingButActivePods(t *testing.T) {
	unstarted := func(change func(*batchv1.Job)) (is, forgets bool) {
		job := f.Job("ns", "j", f.Active, time.Now())
		change(job)
		i := unstartedJob(job)
		return i != nil, i != nil && i.MayHaveLostPod
	}
	for name, c := range map[string]struct {
		change      func(*batchv1.Job)
		is, forgets bool
	}{
		"one active pod": {func(*batchv1.Job) {}, true, false},
		"suspended":      {func(j *batchv1.Job) { j.Spec.Suspend = new(true) }, false, false},
		"a failure":      {func(j *batchv1.Job) { j.Status.Failed = 1 }, false, false},
		"a success":      {func(j *batchv1.Job) { j.Status.Succeeded = 1 }, false, false},
		"a ready pod":    {func(j *batchv1.Job) { j.Status.Ready = new(int32(1)) }, false, false},
		"one is leaving": {func(j *batchv1.Job) { j.Status.Terminating = new(int32(1)) }, false, false},
		"an end that is not yet counted": {func(j *batchv1.Job) {
			j.Status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{Failed: []types.UID{"u"}}
		}, false, false},
		"its spec was changed": {func(j *batchv1.Job) { j.Generation = 2 }, true, true},
		"resumed": {func(j *batchv1.Job) {
			j.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobSuspended, Status: corev1.ConditionFalse}}
		}, true, true},
		"it ignores some failures": {func(j *batchv1.Job) {
			j.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{
				Rules: []batchv1.PodFailurePolicyRule{{Action: batchv1.PodFailurePolicyActionIgnore}},
			}
		}, true, true},
	} {
		if is, forgets := unstarted(c.change); is != c.is || forgets != c.forgets {
			t.Errorf("%s: unstarted is %t, and forgets is %t", name, is, forgets)
		}
	}
}
