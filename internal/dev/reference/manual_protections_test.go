package reference

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file has protections.md, "Protections": one function for each row of its tables, in their order.

type level string

const (
	absolute level = "Absolute"
	needed   level = "Needed"
	history  level = "History"
	waiting  level = "Waiting"
)

// A protection reports whether it keeps the object.
type protection func(*object) bool

func (r reading) protections(l level) []protection {
	switch l {
	case absolute:
		return []protection{r.outOfScope, r.hasNotFinished, r.waitsForFinalizers, r.pinned, r.badAnnotation,
			r.withinOwnTTL, r.ownsProtectedDependent}
	case needed:
		return []protection{r.itsJobHasNotFinished, r.itsJobIsLeftOut, r.itsJobsOwnerHasNotFinished,
			r.neededByControllerOrTool,
			r.withinInheritedAnnotation, r.dependentIsWithinAnnotation, r.ownsJobWithinTTL}
	case history:
		return []protection{r.staysWithFinishedJob, r.inCronJobHistory, r.hasNoTTL}
	default:
		return []protection{r.staysWithWaitingJob, r.withinTTLFromSettings, r.podIsWithinTTLFromOverride}
	}
}

func (o *object) hasAny(protections ...protection) bool {
	return slices.ContainsFunc(protections, func(keeps protection) bool { return keeps(o) })
}

// Absolute.

func (s settings) outOfScope(o *object) bool {
	excluded := matchesGlob(s.values["excludeNamespaces"], o.GetNamespace())
	return !s.match(o) || excluded || !s.matchesFields(o)
}

// Only a pendingTTL overrides this.
func (r reading) hasNotFinished(o *object) bool { return !o.finished() && !r.pendingTTLHasPassed(o) }

func (reading) waitsForFinalizers(o *object) bool {
	return o.isBeingDeleted() && len(o.GetFinalizers()) > 0
}

func (reading) pinned(o *object) bool { return slices.ContainsFunc(o.withJobsAndNamespace(), hasPin) }

func (r reading) badAnnotation(o *object) bool {
	return slices.ContainsFunc(o.withJobsAndNamespace(), r.hasMistake)
}

func (r reading) withinOwnTTL(o *object) bool { return r.ownTTL(o).isRunning() }

func (r reading) ownsProtectedDependent(o *object) bool {
	return slices.ContainsFunc(o.deletedWithIt(), func(dependent *object) bool {
		// timing.md, "Fine print"
		isStopping := dependent.pod != nil && dependent.isBeingDeleted()
		// timing.md, "Objects that never start"
		isPodOfNeverStarted := slices.Contains(o.pods(), dependent) && r.pendingTTLHasPassed(o)
		if !dependent.finished() && !isStopping && !isPodOfNeverStarted {
			return true
		}
		if dependent.job != nil && dependent.finishTime().After(now) { // by a clock that is ahead
			return true
		}
		return dependent.hasAny(r.outOfScope, r.pinned, r.badAnnotation, r.withinOwnTTL)
	})
}

// protected reports whether the object must not be deleted in any way, not even by the garbage collector.
func (r reading) protected(o *object) bool {
	return o.hasAny(r.outOfScope, r.pinned, r.badAnnotation, r.withinOwnTTL)
}

// Needed.

func (reading) itsJobHasNotFinished(o *object) bool {
	isUnfinished := func(job *object) bool { return !job.finished() }
	return slices.ContainsFunc(o.jobs(), isUnfinished) && o.outcome() != disrupted
}

func (r reading) itsJobIsLeftOut(o *object) bool {
	return o.pod != nil && o.outcome() != disrupted && slices.ContainsFunc(o.jobs(), r.outOfScope)
}

func (r reading) itsJobsOwnerHasNotFinished(o *object) bool {
	hasNotFinished := func(owner metav1.OwnerReference) bool { return r.finishTimeOf(owner).IsZero() }
	return slices.ContainsFunc(r.finishedOwnersOfItsJobs(o), hasNotFinished)
}

func (r reading) neededByControllerOrTool(o *object) bool {
	return r.neededPermanently(o) || r.neededForNow(o)
}

func (r reading) withinInheritedAnnotation(o *object) bool {
	return slices.ContainsFunc(r.inheritedAnnotations(o), ttl.isRunning)
}

// For direct dependents, this applies even with the finalizer orphan.
func (r reading) dependentIsWithinAnnotation(o *object) bool {
	isWithin := func(dependent *object) bool { return r.withinInheritedAnnotation(dependent.asDependent()) }
	if slices.ContainsFunc(o.deletedWithIt(), isWithin) {
		return true
	}
	return slices.ContainsFunc(o.dependents, func(dependent *object) bool {
		if !dependent.finished() {
			return false
		}
		dependent = dependent.asDependent()
		// For its owner, the TTL from the namespace's annotation does not begin before that owner has finished.
		begins := latest(r.lastFinishTime(dependent), o.finishTime())
		fromOwnersEnd := r.firstTTL(dependent, annotatedTTLs(o.namespace, dependent), begins)
		return r.withinInheritedAnnotation(dependent) || fromOwnersEnd.isRunning()
	})
}

func (r reading) ownsJobWithinTTL(o *object) bool {
	return slices.ContainsFunc(o.deletedWithIt(), func(dependent *object) bool {
		ownTTL := r.ownTTL(dependent)
		if dependent.managedByAnother() || dependent.hasKueueFinalizer() {
			return !ownTTL.hasPassed() || ownTTL.passesOnlyByMaxTTL()
		}
		if dependent.job == nil || ownTTL.hasPassed() {
			return false
		}
		return dependent.asDependent().hasAny(
			r.hasNoTTL, r.withinInheritedAnnotation, r.withinTTLFromSettings, r.podIsWithinTTLFromOverride)
	})
}

// History.

// If that Job only waits, the row of the level Waiting applies instead.
func (r reading) staysWithFinishedJob(o *object) bool {
	return slices.ContainsFunc(o.jobs(), func(job *object) bool { return r.staysWith(o, job) && !r.onlyWaits(job) })
}

func (r reading) inCronJobHistory(o *object) bool {
	return o.cronJob() != nil && o.finished() && !r.lists(o, "owners", *o.cronJob())
}

func (r reading) hasNoTTL(o *object) bool { return r.usesSettings(o) && !r.settingsTTL(o).isFinite() }

// Waiting.

func (r reading) staysWithWaitingJob(o *object) bool {
	return slices.ContainsFunc(o.jobs(), func(job *object) bool { return r.staysWith(o, job) && r.onlyWaits(job) })
}

func (r reading) withinTTLFromSettings(o *object) bool {
	fromSettings := r.settingsTTL(o)
	return r.usesSettings(o) && fromSettings.isFinite() && fromSettings.isRunning()
}

func (r reading) podIsWithinTTLFromOverride(o *object) bool {
	isWithin := func(pod *object) bool {
		if pod.pod == nil || !pod.finished() || r.override(pod)[pod.ttlSetting()] == "" {
			return false
		}
		return r.usesSettings(pod.asDependent()) && r.settingsTTL(pod.asDependent()).isRunning()
	}
	for _, owner := range append(o.deletedWithIt(), o) {
		if owner.pod != nil && !owner.orphans() && slices.ContainsFunc(owner.dependents, isWithin) {
			return true
		}
	}
	if !o.finished() || o.orphans() {
		return false
	}
	return slices.ContainsFunc(o.pods(), func(pod *object) bool {
		entry := r.override(pod)
		setsBoth := entry["name"] == r.override(o)["name"] && entry[o.ttlSetting()] != ""
		return isWithin(pod) && !setsBoth
	})
}

// The three more checks, for the rules that delete an object before its TTL.

func (reading) ownsMoreThanItsPods(o *object) bool {
	return slices.ContainsFunc(o.dependents, func(dependent *object) bool {
		isOwnPod := slices.Contains(o.pods(), dependent)
		return !isOwnPod || len(dependent.dependents) > 0
	})
}

func (r reading) finishedInTheLast(duration string) protection {
	length, _ := parseTTL(duration)
	return func(o *object) bool { return !passed(r.lastFinishTime(o), length) }
}

// This includes a TTL of never after maxTTL has passed, and a Job's ttlSecondsAfterFinished.
func (r reading) coveredByAnnotation(o *object) bool {
	return slices.ContainsFunc(append(o.pods(), o), func(covered *object) bool {
		covers := func(bearer metav1.Object) bool { return len(annotatedTTLs(bearer, covered)) > 0 }
		if slices.ContainsFunc(covered.withJobsAndNamespace(), covers) {
			return true
		}
		return len(covered.ownLengths()) > 0 || len(r.inheritedAnnotations(covered)) > 0
	})
}

// protections.md, "When a Job's pods use the pod TTLs"

func (r reading) staysWith(pod, job *object) bool {
	switch {
	case pod.pod == nil, !job.finished():
		return false
	case pod.outcome() == disrupted:
		return false
	case r.outOfScope(job): // whatever its TTL and pods.stayWithJob are
		return true
	case r.willNeverBeDeleted(job):
		return false
	}
	return r.get(pod, "pods.stayWithJob") == "true"
}

// onlyWaits reports whether the Job sets no TTL of its own, and only the settings or its CronJob keep it.
func (r reading) onlyWaits(job *object) bool {
	hasHigherProtection := job.hasAny(r.protections(absolute)...) || job.hasAny(r.protections(needed)...)
	return !r.ownTTL(job).isSet && !hasHigherProtection
}

func (r reading) willNeverBeDeleted(job *object) bool {
	if job.cronJob() != nil || r.ownTTL(job).isSet {
		return false
	}
	// Nor does a Job count as that while it has one of these protections.
	if job.hasAny(r.waitsForFinalizers, r.pinned, r.badAnnotation) {
		return false
	}
	return r.hasNoTTL(job) || r.neededPermanently(job)
}
