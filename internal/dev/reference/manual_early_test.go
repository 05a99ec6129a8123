package reference

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file has what rules.md says of deleting before the TTL.

// > A TTL annotation covers it or one of its pods, even one that has passed
func (o *object) annotated() bool {
	covers := func(o *object) bool {
		for _, bearer := range o.bearers() {
			meantFor := func(other *object) bool { return len(annotations(bearer, other)) > 0 }
			if meantFor(o) || (bearer != metav1.Object(o) && slices.ContainsFunc(o.jobs(), meantFor)) {
				return true
			}
		}
		return false
	}
	return covers(o) || slices.ContainsFunc(o.children, func(pod *object) bool {
		return len(annotations(pod, pod)) > 0 || (pod.finished() && covers(pod))
	})
}

func (r reading) mayGoEarly(o *object) bool {
	jobRuns := o.jobRuns() && o.outcome() != disrupted
	return !r.heldFromAll(o) && !o.annotated() && !r.needed(o, false) && !o.ownsOthers() && !jobRuns
}

// > failed Job goes once it is an hour past its end, and a run that started no earlier and ended later has succeeded
func (r reading) superseded(o *object) bool {
	if o.outcome() != failed || o.job == nil || o.cronJob() == nil {
		return false
	}
	later := slices.ContainsFunc(r.objects, func(run *object) bool {
		if run.job == nil || run.cronJob() == nil || run.cronJob().UID != o.cronJob().UID || run.outcome() != succeeded {
			return false
		}
		endedLater := run.finishTime().After(o.finishTime()) && !run.finishTime().After(now)
		return endedLater && !run.job.Status.StartTime.Before(o.job.Status.StartTime)
	})
	return later && passed(o.finishTime(), r.ttl(o, "jobs.supersededTTL")) && r.mayGoEarly(o)
}

// > ended in the last five minutes
func (r reading) mayBeCounted(o *object) bool {
	return r.mayGoEarly(o) && passed(r.lastEnd(o), 5*time.Minute) && !r.isHistory(o)
}

// > Jobs, to keep `quotaHeadroom`
func (r reading) quotaMayTake(o *object) bool {
	return o.job != nil && r.mayBeCounted(o) && r.usualTTL(o) != never
}

// > With a `count/jobs.batch` quota of 1,000 and a headroom of 20, a run deletes just enough Jobs to leave 800
// > Of several quotas, the tightest decides.
func (r reading) jobsAllowed() map[string]int {
	allowed := map[string]int{}
	for _, raw := range r.all {
		quota, isQuota := raw.(*corev1.ResourceQuota)
		if !isQuota || len(quota.Spec.Scopes) > 0 || r.number("quotaHeadroom") == 0 {
			continue
		}
		hard := quota.Spec.Hard["count/jobs.batch"]
		n := int(hard.Value()) * (100 - r.number("quotaHeadroom")) / 100
		if tightest, has := allowed[quota.Namespace]; !has || n < tightest {
			allowed[quota.Namespace] = n
		}
	}
	return allowed
}

// > The same, where that Job waits only for a TTL from the settings or for its CronJob
func (r reading) thresholdMayTake(o *object) bool {
	if o.pod == nil || !r.mayBeCounted(o) {
		return false
	}
	return r.usualTTL(o) != never && (!r.withJob(o) || r.jobsOnlyWait(o))
}

func (r reading) jobsOnlyWait(o *object) bool {
	return !slices.ContainsFunc(o.jobs(), func(job *object) bool {
		waits := r.usualTTL(job) != never && !passed(r.start(job), r.usualTTL(job))
		return len(job.ownTTLs()) > 0 || r.needed(job, false) || (!waits && !r.isHistory(job))
	})
}
