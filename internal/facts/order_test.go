package facts

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/catalog"
	f "pod-cleanup/internal/dev/fixture"
)

// pairs returns each choice of two of the items, in each order.
func pairs[T any](items ...T) (all [][]T) {
	for _, a := range items {
		for _, b := range items {
			all = append(all, []T{a, b})
		}
	}
	return all
}

// deciding returns a record without the fields that only explain it. Overrides and filters use the causes of finished
// objects.
func deciding(r *Record) *Record {
	r.Obstacle = nil
	if !r.IsFinished() {
		r.Evidence = Evidence{}
	}
	return r
}

// This is the part of law 2 that lies before the records. internal/dev/laws has the rest.
func TestLaw2OrderMeansNothingAmongAPodsConditionsAndContainers(t *testing.T) {
	conditions := pairs(
		corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: after(1)},
		corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: after(20)},
		corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "SchedulingGated"},
		corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, LastTransitionTime: after(3)},
		corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionFalse},
	)
	containers := pairs(
		terminated("done", "Completed", 0, after(10)), terminated("killed", "OOMKilled", 137, after(30)),
		terminated("timeless", "Error", 1, metav1.Time{}), terminated("unstarted", "StartError", 128, after(10)),
		terminated("crashed", "Error", 1, after(10)), waiting("ImagePullBackOff")[0],
	)
	for _, phase := range []corev1.PodPhase{corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed} {
		for _, conditions := range conditions {
			for _, containers := range containers {
				pod := f.Pod("ns", "p", f.Crashed, end, aged)
				pod.Spec.Containers = []corev1.Container{{Name: containers[0].Name}, {Name: containers[1].Name}}
				pod.Status.Phase, pod.Status.Conditions, pod.Status.ContainerStatuses = phase, conditions, containers
				reversed := pod.DeepCopy()
				slices.Reverse(reversed.Spec.Containers)
				slices.Reverse(reversed.Status.Conditions)
				slices.Reverse(reversed.Status.ContainerStatuses)
				if diff := cmp.Diff(deciding(noKeys.Pod(pod)), deciding(noKeys.Pod(reversed))); diff != "" {
					t.Fatalf("%+v:\n%s", pod.Status, diff)
				}
			}
		}
	}
}

func TestLaw2OrderMeansNothingAmongTheConditionsOfAJobOrAnOwner(t *testing.T) {
	for _, conditions := range pairs(
		batchv1.JobCondition{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: after(1)},
		batchv1.JobCondition{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: after(5)},
		batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, LastTransitionTime: after(2)},
		batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, LastTransitionTime: after(3)},
		batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue},
		batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionFalse, LastTransitionTime: after(4)},
		batchv1.JobCondition{Type: batchv1.JobSuspended, Status: corev1.ConditionFalse, LastTransitionTime: after(6)},
	) {
		job := f.Job("ns", "j", f.Active, end, aged)
		job.Status.Conditions = conditions
		reversed := job.DeepCopy()
		slices.Reverse(reversed.Status.Conditions)
		if diff := cmp.Diff(deciding(noKeys.Job(job)), deciding(noKeys.Job(reversed))); diff != "" {
			t.Errorf("a Job with %+v:\n%s", conditions, diff)
		}
		if !finishTimeAsAnOwner(job).Equal(finishTimeAsAnOwner(reversed)) {
			t.Errorf("the end of an owner with %+v depends on their order", conditions)
		}
	}
}

// finishTimeAsAnOwner returns the finish time of an owner of another kind that has the Job's conditions.
func finishTimeAsAnOwner(job *batchv1.Job) time.Time {
	conditions, _ := json.Marshal(job.Status.Conditions)
	o := owner{Status: members{"conditions": conditions}}
	return o.finishTime(catalog.Find("Thing.example.com").FinishedStatus())
}
