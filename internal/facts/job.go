package facts

import (
	"cmp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Job converts a Kubernetes Job into a Record.
func (k Keys) Job(job *batchv1.Job) *Record {
	r := k.common(Job, &job.ObjectMeta)
	if name := job.Spec.ManagedBy; name != nil && *name != batchv1.JobControllerName {
		r.Metadata.ManagedBy = *name
	}
	if seconds := job.Spec.TTLSecondsAfterFinished; seconds != nil {
		r.Metadata.SpecTTL = ExplicitTTL{SpecTTLField, TTL(time.Duration(*seconds) * time.Second)}
	}
	if len(r.Owners) == 0 {
		r.Evidence.MadeBy = madeBy(&job.ObjectMeta)
	}
	if len(r.Owners) == 0 && len(r.Metadata.DeployTools) == 0 {
		r.Evidence.AppliedBy = appliedBy(&job.ObjectMeta)
	}
	r.BasicPodGroup = hasBasicPodGroup(job, r)
	for _, c := range job.Status.Conditions {
		recordFinish(r, job, c)
	}
	r.Evidence.Attempts, r.Evidence.BackoffLimit = job.Status.Failed, ptr.Deref(job.Spec.BackoffLimit, 6)
	r.StartedAt = cmp.Or(timeOf(job.Status.StartTime), timeOf(&job.CreationTimestamp))
	if r.IsFinished() {
		r.CountsLivePods = job.Status.Active > 0 || ptr.Deref(job.Status.Terminating, 0) > 0
	} else {
		r.Unstarted = unstartedJob(job)
	}
	r.Obstacle = jobObstacle(job, r)
	return r
}

// recordFinish records a Complete or Failed condition. Counts of failed pods, SuccessCriteriaMet and FailureTarget do
// not
// mean that a Job has finished. If a Job has both conditions, in either order, it has failed at the later of their
// times.
func recordFinish(r *Record, job *batchv1.Job, c batchv1.JobCondition) {
	if c.Status != corev1.ConditionTrue || (c.Type != batchv1.JobComplete && c.Type != batchv1.JobFailed) {
		return
	}
	at := cmp.Or(timeOf(&c.LastTransitionTime), lastWrite(&job.ObjectMeta, job.Status.StartTime))
	r.FinishedAt = Later(r.FinishedAt, at)
	if r.Outcome != Failed {
		r.Outcome = Succeeded
	}
	if c.Type == batchv1.JobFailed {
		r.Outcome, r.Failure, r.Evidence.Message = Failed, true, Text(c.Message)
		r.Evidence.addCause(c.Reason)
	}
}
