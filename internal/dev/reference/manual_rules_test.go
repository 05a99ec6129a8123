package reference

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// This file has protections.md, "Deletion rules": one function for each row of its table, in their order.

// A deletionRule is a row of that table, with the further checks that apply to it.
type deletionRule struct {
	matches   func(*object) bool
	overrides []level
	checks    []protection
}

// isDeleted reports whether the rule matches the object, and overrides every protection that it has.
func (r reading) isDeleted(o *object, rule deletionRule) bool {
	if !rule.matches(o) {
		return false
	}
	for _, l := range []level{absolute, needed, history, waiting} {
		if !slices.Contains(rule.overrides, l) && o.hasAny(r.protections(l)...) {
			return false
		}
	}
	return !o.hasAny(rule.checks...)
}

func (r reading) ownTTLRule() deletionRule {
	return deletionRule{
		matches: func(o *object) bool {
			return o.finished() && r.ownTTL(o).isSet && !r.ownTTL(o).passesOnlyByMaxTTL()
		},
		overrides: []level{needed, history, waiting},
	}
}

func (r reading) shortenedTTLRule() deletionRule {
	return deletionRule{
		matches:   func(o *object) bool { return o.finished() && r.ownTTL(o).passesOnlyByMaxTTL() },
		overrides: []level{history, waiting},
	}
}

func (r reading) inheritedTTLRule() deletionRule {
	return deletionRule{matches: func(o *object) bool { return o.finished() && !r.ownTTL(o).isSet }}
}

func (r reading) neverStartedRule() deletionRule { return deletionRule{matches: r.neverStarted} }

func (r reading) deleteRule(q request) deletionRule {
	return deletionRule{
		matches:   func(o *object) bool { return o.finished() && r.isSelected(q, o) },
		overrides: []level{history, waiting},
		checks:    []protection{r.ownsMoreThanItsPods, r.finishedInTheLast(cmp.Or(q["older-than"], "5m"))},
	}
}

func (r reading) supersededRule() deletionRule {
	return deletionRule{
		matches:   r.laterRunSucceeded,
		overrides: []level{history, waiting},
		checks:    []protection{r.ownsMoreThanItsPods, r.coveredByAnnotation},
	}
}

// How many Jobs quotaHeadroom needs is left to checkNumbers.
func (r reading) quotaRule() deletionRule {
	return deletionRule{
		matches:   func(o *object) bool { return o.job != nil && o.finished() && r.number("quotaHeadroom") > 0 },
		overrides: []level{waiting},
		checks:    []protection{r.ownsMoreThanItsPods, r.finishedInTheLast("5m"), r.coveredByAnnotation},
	}
}

// How many pods pods.threshold needs is left to checkNumbers.
func (r reading) thresholdRule() deletionRule {
	return deletionRule{
		matches:   func(o *object) bool { return o.pod != nil && o.finished() && r.number("pods.threshold") > 0 },
		overrides: []level{waiting},
		checks:    []protection{r.ownsMoreThanItsPods, r.finishedInTheLast("5m"), r.coveredByAnnotation},
	}
}

// due is what a run deletes, apart from the settings that delete before the TTL.
func (r reading) due() set {
	rules := []deletionRule{r.ownTTLRule(), r.shortenedTTLRule(), r.inheritedTTLRule(), r.neverStartedRule()}
	return r.where(func(o *object) bool {
		return slices.ContainsFunc(rules, func(rule deletionRule) bool { return r.isDeleted(o, rule) })
	})
}

// requested is what the command delete deletes.
func (r reading) requested(q request) set {
	rule := r.deleteRule(q)
	return r.where(func(o *object) bool { return r.isDeleted(o, rule) })
}

func (r reading) superseded(o *object) bool         { return r.isDeleted(o, r.supersededRule()) }
func (r reading) quotaMayDelete(o *object) bool     { return r.isDeleted(o, r.quotaRule()) }
func (r reading) thresholdMayDelete(o *object) bool { return r.isDeleted(o, r.thresholdRule()) }

// timing.md, "Deleting before the TTL"

func (r reading) laterRunSucceeded(o *object) bool {
	if o.job == nil || o.cronJob() == nil || o.outcome() != failed {
		return false
	}
	if !passed(r.lastFinishTime(o), r.duration(o, "jobs.supersededTTL")) {
		return false
	}
	return slices.ContainsFunc(r.objects, func(run *object) bool {
		if run.job == nil || run.cronJob() == nil || run.cronJob().UID != o.cronJob().UID {
			return false
		}
		if run.outcome() != succeeded || run.finishTime().After(now) {
			return false
		}
		startedNoEarlier := !run.startTime().Before(o.startTime())
		return startedNoEarlier && run.finishTime().After(o.finishTime())
	})
}

func (o *object) startTime() time.Time {
	return ptr.Deref(o.job.Status.StartTime, o.job.CreationTimestamp).Time
}

// jobsAllowed is how many Jobs quotaHeadroom leaves in each namespace that has a quota. The tightest decides.
func (r reading) jobsAllowed() map[string]int {
	allowed := map[string]int{}
	for _, raw := range r.all {
		quota, isQuota := raw.(*corev1.ResourceQuota)
		if !isQuota || len(quota.Spec.Scopes) > 0 || r.number("quotaHeadroom") == 0 {
			continue
		}
		hard := quota.Spec.Hard["count/jobs.batch"]
		jobs := int(hard.Value()) * (100 - r.number("quotaHeadroom")) / 100
		if other, hasOther := allowed[quota.Namespace]; !hasOther || jobs < other {
			allowed[quota.Namespace] = jobs
		}
	}
	return allowed
}
