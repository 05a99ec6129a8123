package policy

import (
	"slices"

	"pod-cleanup/internal/facts"
)

// byJobs returns a rationale for each Job that owns the object and matches.
func (d *Decision) byJobs(reason Reason, match func(job *Decision) bool) (found []Rationale) {
	for _, job := range d.jobs {
		found = append(found, when(match(job), Rationale{Reason: reason, Relative: job})...)
	}
	return found
}

// The failed pods of a Job that is still retrying show why it fails. A disrupted pod does not, so it may be deleted.
func jobIsRunning(d *Decision) []Rationale {
	isUnfinishedPod := d.Kind == facts.Pod && !d.IsFinished()
	if isUnfinishedPod || d.Outcome == facts.Disrupted {
		return nil
	}
	return d.byJobs(JobRunning, func(job *Decision) bool { return !job.IsFinished() })
}

// staysWith reports whether a pod is kept as long as its Job, so that its logs are available. A pod that has never
// started is deleted only with its Job, because the Job would replace it.
func (d *Decision) staysWith(job *Decision) bool {
	if d.isPendingPod() {
		return true
	}
	if d.Kind != facts.Pod || d.Outcome == facts.Disrupted || !job.IsFinished() {
		return false
	}
	if !d.Retention.PodsStayWithJob() {
		return job.Has(LeftOut, NotFinished)
	}
	return !job.isPermanent()
}

// A selector such as !retain is a way to keep a Job, and the Job's pods may not have its label.
func staysWithExcludedJob(d *Decision) []Rationale {
	return d.byJobs(WithJob, func(job *Decision) bool { return job.isExcluded() && d.staysWith(job) })
}

// The owner of a Job, such as a JobSet, may read the Job's pods until that owner has finished.
func jobAwaitsOwner(d *Decision) []Rationale {
	return d.byJobs(WithJob, func(job *Decision) bool {
		isUnfinished := func(ref facts.OwnerRef) bool { return job.StatusOf(ref.Owner).State != facts.OwnerFinished }
		return slices.ContainsFunc(d.ownersAwaitedThrough(job), isUnfinished)
	})
}

// ownersAwaitedThrough lists the owners in finishedOwners that a pod waits for because they own its Job.
func (d *Decision) ownersAwaitedThrough(job *Decision) []facts.OwnerRef {
	ranToItsEnd := d.Outcome == facts.Succeeded || d.Outcome == facts.Failed
	if d.Kind != facts.Pod || !ranToItsEnd || !job.IsFinished() {
		return nil
	}
	return job.AwaitedOwners()
}

func staysWithJob(d *Decision) []Rationale {
	return d.byJobs(WithJob, func(job *Decision) bool {
		return !job.isExcluded() && d.staysWith(job) && !d.jobsOnlyWait()
	})
}

func staysWithWaitingJob(d *Decision) []Rationale {
	return d.byJobs(WithJob, func(job *Decision) bool { return d.staysWith(job) && d.jobsOnlyWait() })
}

func (d *Decision) isExcluded() bool { return d.Has(LeftOut) && leftOutBySettings(d) != nil }

// jobsOnlyWait reports whether each of the object's Jobs is kept only by a TTL from the settings, or by its CronJob.
func (d *Decision) jobsOnlyWait() bool {
	return !slices.ContainsFunc(d.jobs, func(job *Decision) bool { return !job.onlyWaits() })
}

func (d *Decision) onlyWaits() bool {
	if !d.IsFinished() || setsOwnTTL(d) {
		return false
	}
	blocking := d.protections & ByInheritedTTL.BlockedBy
	stronger := blocking &^ LevelWaiting.Protections()
	waitsForSettings := blocking != 0 && stronger == 0
	waitsForCronJob := stronger&^setOf(NoTTL) == setOf(CronJobHistory)
	return waitsForSettings || waitsForCronJob
}

// isPermanent reports whether nothing will ever delete a finished Job, and it does not ask for its pods to be kept. The
// pod TTLs then apply to its pods. This must not depend on reading an owner, because that can fail.
func (d *Decision) isPermanent() bool {
	mayChange := d.Has(LeftOut, NotFinished, AwaitsFinalizers, HasPin, HasMistake)
	hasOwnTTL := setsOwnTTL(d) || d.Has(WithinOwnTTL)
	if mayChange || hasOwnTTL || d.CronJob() != nil {
		return false
	}
	isNever := func(r Rationale) bool { return r.Reason == NeverDue }
	hasNoTTL := d.Has(NoTTL) || slices.ContainsFunc(d.namespaceTimers(d.FinishedAt), isNever)
	neverEnds := func(r Rationale) bool { return r.Owner == nil || !d.Retention.Awaits(r.Owner.Kind) }
	return hasNoTTL || slices.ContainsFunc(needed(d), neverEnds)
}
