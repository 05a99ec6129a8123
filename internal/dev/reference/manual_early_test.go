package reference

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// This file has what rules.md says of deleting before the TTL.

// > a TTL annotation (on itself, its Job or its namespace)
func (o *object) annotated() bool {
	for _, bearer := range o.bearers() {
		if len(annotations(bearer, o)) > 0 {
			return true
		}
	}
	return false
}

// > They take nothing that has a TTL annotation (on itself, its Job or its namespace), that is pinned, that a deploy
// > tool or an owner other than a CronJob keeps, or that owns something that must stay.
func (r reading) mayGoEarly(o *object) bool {
	if !o.finished() || o.terminating() || r.protected(o) || r.ownTTLRuns(o) {
		return false
	}
	return !o.annotated() && !r.needed(o, false) && !r.held(o)
}

// > a failed Job goes once it is an hour past its end, and a run that started no earlier and ended later has succeeded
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

// > They leave what ended in the last five minutes
func (r reading) mayBeCounted(o *object) bool {
	return r.mayGoEarly(o) && passed(r.start(o), 5*time.Minute) && !r.isHistory(o) && !o.jobRuns()
}

// > It takes only Jobs that wait on `jobs.succeededTTL` or `jobs.failedTTL`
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

// > The threshold takes pods that wait on a TTL from the settings. It also takes the pods of a Job that waits on such a
// > TTL or that its CronJob keeps, and leaves the Job.
func (r reading) thresholdMayTake(o *object) bool {
	if o.pod == nil || !r.mayBeCounted(o) {
		return false
	}
	if !r.withJob(o) {
		return r.usualTTL(o) != never
	}
	return !slices.ContainsFunc(o.jobs(), func(job *object) bool {
		waits := r.usualTTL(job) != never && !passed(r.start(job), r.usualTTL(job))
		return len(job.ownTTLs()) > 0 || r.needed(job, false) || (!waits && !r.isHistory(job))
	})
}
