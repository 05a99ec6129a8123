package reference

import (
	"slices"
	"time"
)

// This file has what rules.md says of a run, but for what never starts and what goes early.

// protected says whether nothing may delete the object.
func (r reading) protected(o *object) bool {
	return r.outOfScope(o) || o.pinned() || r.badAnnotation(o)
}

// > `maxTTL` is the longest TTL that a pod, a Job or a namespace may state.
func (r reading) capped(o *object, ttl time.Duration) time.Duration {
	return min(ttl, r.ttl(o, "maxTTL"))
}

// stated reads a list of stated TTLs, of which the first counts.
// > a capped `never` makes nothing go sooner than it would without the annotation
func (r reading) stated(o *object, ttls []time.Duration, start time.Time) (running, finite bool) {
	for _, ttl := range ttls {
		if !passed(start, r.capped(o, ttl)) {
			return true, ttl != never
		}
		if ttl != never {
			return false, true
		}
	}
	return false, false
}

func (r reading) ownTTLRuns(o *object) bool {
	ttls := o.ownTTLs()
	return o.finished() && len(ttls) > 0 && !passed(o.finishTime(), r.capped(o, ttls[0]))
}

// start is when the object's TTL begins, unless that is its own.
// > its succeeded pod goes an hour after both have ended
// > A disrupted pod always counts from its own end.
func (r reading) start(o *object) time.Time {
	start := latest(o.finishTime(), r.ownersEnd(o))
	for _, job := range o.jobs() {
		if job.finished() && o.outcome() != disrupted && o.pod != nil {
			start = latest(start, job.finishTime())
		}
	}
	return start
}

// > The pods of a Job that will never be deleted don't wait for it.
// > But the pods of a CronJob's Job, or of a Job with `pod-cleanup/ttl: never`, stay until that Job goes.
func (r reading) neverDeleted(job *object) bool {
	_, hasOwnTTL := r.stated(job, job.ownTTLs(), job.finishTime())
	switch {
	case job.cronJob() != nil, r.ownTTLRuns(job), r.protected(job), job.terminating():
		return false
	case r.needed(job, true) && (!hasOwnTTL || job.ownTTLs()[0] == never):
		return true
	case hasOwnTTL:
		return false
	}
	for _, ttl := range annotations(job.namespace, job) {
		if ttl != never || r.capped(job, ttl) == never {
			return ttl == never
		}
	}
	return r.usualTTL(job) == never
}

// > It stays, because it is a pod of an unfinished Job, and was not disrupted.
func (o *object) jobRuns() bool {
	return o.pod != nil && o.outcome() != disrupted && slices.ContainsFunc(o.jobs(), func(job *object) bool { return !job.finished() })
}

// > It stays as long as its finished Job, unless it was disrupted.
func (r reading) withJob(o *object) bool {
	return o.pod != nil && o.outcome() != disrupted && slices.ContainsFunc(o.jobs(), func(job *object) bool {
		return job.finished() && !r.neverDeleted(job)
	})
}

// > The first row that fits decides.
func (r reading) expired(o *object) bool {
	if !o.finished() || o.terminating() || r.protected(o) {
		return false
	}
	guarded := r.needed(o, false) || r.isHistory(o)
	running, finite := r.stated(o, o.ownTTLs(), o.finishTime())
	switch {
	case running:
		return false
	case finite:
		return o.ownTTLs()[0] != never || !guarded
	case guarded, o.jobRuns(), r.withJob(o):
		return false
	}
	// > Its namespace's TTL decides, or else the setting for its kind and outcome
	running, finite = r.stated(o, annotations(o.namespace, o), r.start(o))
	return !running && (finite || passed(r.start(o), r.usualTTL(o)))
}

// > So an object that would be due stays, as `held-by-pod`, while it owns one of these, directly or through others
func (r reading) held(o *object) bool {
	return slices.ContainsFunc(o.taken(), func(child *object) bool {
		// > a Job that has not finished
		if child.job != nil && (!child.finished() || child.finishTime().After(now)) {
			return true
		}
		// > a finished pod or Job that is `pinned`, `bad-annotation` or `out-of-scope`, or whose own TTL has not passed
		return r.protected(child) || r.ownTTLRuns(child)
	})
}

// due holds what a run must delete, whatever the settings that delete early do.
func (r reading) due() set {
	return r.where(func(o *object) bool { return (r.expired(o) || r.neverStarted(o)) && !r.held(o) })
}
