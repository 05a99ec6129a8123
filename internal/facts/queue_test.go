package facts

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1alpha3 "k8s.io/api/scheduling/v1alpha3"

	"pod-cleanup/internal/catalog"
	f "pod-cleanup/internal/dev/fixture"
)

func TestWhichJobsHaveABasicPodGroup(t *testing.T) {
	type groupPolicy = schedulingv1alpha3.WorkloadPodGroupSchedulingPolicy
	with := func(policy *groupPolicy) func(*batchv1.Job) {
		return func(j *batchv1.Job) {
			j.Spec.Scheduling = &batchv1.JobSchedulingConfiguration{SchedulingPolicy: policy}
		}
	}
	basic := &groupPolicy{Basic: &schedulingv1alpha3.WorkloadPodGroupBasicSchedulingPolicy{}}
	gang := &groupPolicy{Gang: &schedulingv1alpha3.WorkloadPodGroupGangSchedulingPolicy{}}
	ownGroup := func(j *batchv1.Job) { j.Spec.Template.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{} }
	indexed := func(completions int32) func(*batchv1.Job) {
		return func(j *batchv1.Job) {
			j.Spec.CompletionMode = new(batchv1.IndexedCompletion)
			j.Spec.Parallelism, j.Spec.Completions = new(int32(4)), &completions
		}
	}
	for name, c := range map[string]struct {
		change func(*batchv1.Job)
		want   bool
	}{
		"an ordinary Job":          {func(*batchv1.Job) {}, true},
		"no policy":                {with(nil), true},
		"the Basic policy":         {with(basic), true},
		"the Gang policy":          {with(gang), false},
		"all indexes at once":      {indexed(4), false},
		"some indexes at once":     {indexed(9), true},
		"a group of its own":       {ownGroup, false},
		"a group from its parent":  {func(j *batchv1.Job) { f.Annotated(catalog.GroupTemplate, "a")(&j.ObjectMeta) }, false},
		"another controller's Job": {func(j *batchv1.Job) { f.OwnedBy(f.ReplicaSet("ns", "r"))(&j.ObjectMeta) }, false},
	} {
		job := f.Job("ns", "j", f.Active, end)
		c.change(job)
		if got := noKeys.Job(job).BasicPodGroup; got != c.want {
			t.Errorf("%s: BasicPodGroup is %v", name, got)
		}
	}
}
