package reference

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
// > A `never` holds until `maxTTL`, and the object is then judged as if that annotation were absent.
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

// > An object's own TTL counts from its own end.
func (r reading) ownTTLRuns(o *object) bool {
	if !o.finished() {
		return false
	}
	running, _ := r.stated(o, o.ownTTLs(), o.finishTime())
	return running
}

// > Any other counts from when it, its Job and any owner in `finishedOwners`
// > have all ended. But a disrupted pod doesn't wait for its Job's end
func (r reading) start(o *object) time.Time {
	if o.outcome() == disrupted {
		return latest(o.finishTime(), r.ownersEnd(o))
	}
	return r.lastEnd(o)
}

func (r reading) lastEnd(o *object) time.Time {
	end := latest(o.finishTime(), r.ownersEnd(o))
	for _, job := range o.jobs() {
		if job.finished() {
			end = latest(end, job.finishTime())
		}
	}
	return end
}

// > A TTL annotation on its Job or its namespace has not passed
// > On a Job, it also keeps the Job's pods that long.
func (r reading) annotationRuns(o *object) bool { return r.annotationRunsFrom(o, r.start(o)) }

func (r reading) annotationRunsFrom(o *object, start time.Time) bool {
	runs := func(bearer metav1.Object, meantFor *object, start time.Time) bool {
		running, _ := r.stated(o, annotations(bearer, meantFor), start)
		return running
	}
	for _, job := range o.jobs() {
		// > annotation on that Job, or one on the namespace that applies to that Job, counts anew from then.
		start := o.finishTime()
		if job.finished() {
			start = latest(start, job.finishTime())
		}
		if runs(job, job, start) || runs(job, o, start) || runs(o.namespace, job, start) {
			return true
		}
	}
	return runs(o.namespace, o, start)
}

// > A TTL annotation on it or its namespace still keeps something that it owns
func (r reading) childsAnnotationRuns(o *object) bool {
	return slices.ContainsFunc(o.children, func(child *object) bool {
		if !child.finished() {
			return false
		}
		if o.finished() {
			return r.annotationRunsFrom(child, latest(child.finishTime(), o.finishTime()))
		}
		return r.annotationRunsFrom(child, child.finishTime())
	})
}

// > The pods of a Job that will never be deleted don't stay with it. That is a Job with no TTL, or one that a deploy
// > tool or an owner keeps for good. But the pods of a CronJob's Job, or of a Job with `pod-cleanup/ttl: never`, stay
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

// > Its Job has not finished
func (o *object) jobRuns() bool {
	return slices.ContainsFunc(o.jobs(), func(job *object) bool { return !job.finished() })
}

// > It is a pod that was not disrupted, and stays with its finished Job
func (r reading) withJob(o *object) bool {
	return o.pod != nil && o.outcome() != disrupted && slices.ContainsFunc(o.jobs(), func(job *object) bool {
		return job.finished() && !r.neverDeleted(job)
	})
}

// heldFromAll has the holds on a finished object that no claim passes.
func (r reading) heldFromAll(o *object) bool {
	return !o.finished() || o.terminating() || r.protected(o) || r.ownTTLRuns(o) || r.held(o)
}

// > An object is due if a claim wants it, and passes
func (r reading) expired(o *object) bool {
	switch ttls := o.ownTTLs(); {
	case r.heldFromAll(o):
		return false
	// > What states its TTL: in an annotation, or else a Job's `spec.ttlSecondsAfterFinished`
	case len(ttls) > 0 && ttls[0] != never:
		return true
	case r.needed(o, false), r.isHistory(o), o.jobRuns() && o.outcome() != disrupted, r.withJob(o), r.annotationRuns(o):
		return false
	case r.childsAnnotationRuns(o):
		return false
	}
	// > Its namespace's TTL applies, or else a setting such as `pods.failedTTL`.
	isFinite := func(ttl time.Duration) bool { return ttl != never }
	stated := slices.ContainsFunc(append(o.ownTTLs(), annotations(o.namespace, o)...), isFinite)
	return stated || passed(r.start(o), r.usualTTL(o))
}

// > It owns, even through others, a pod or Job that must stay: one that is unfinished, out of scope, pinned or
// > misspelt, or within its own TTL
func (r reading) held(o *object) bool { return r.heldBut(o, nil) }

// heldBut lets those pods be unfinished.
func (r reading) heldBut(o *object, pods []*object) bool {
	return slices.ContainsFunc(o.taken(), func(child *object) bool {
		liveJob := child.job != nil && (!child.finished() || child.finishTime().After(now))
		livePod := child.pod != nil && !child.finished() && child.GetDeletionTimestamp() == nil
		return liveJob || (livePod && !slices.Contains(pods, child)) || r.protected(child) || r.ownTTLRuns(child)
	})
}

// due holds what a run must delete, whatever the settings that delete early do.
func (r reading) due() set {
	return r.where(func(o *object) bool { return r.expired(o) || r.neverStarted(o) })
}
