package policy

import "pod-cleanup/internal/facts"

// A DeletionRule is a way for an object to be deleted. The object is deleted if the rule matches it, and the rule
// overrides every protection that it has.
type DeletionRule struct {
	Reason Reason
	// StoppedBy has the protections that the rule does not override.
	StoppedBy ProtectionSet
	matches   func(*Verdict) bool
}

// stoppedUpTo returns the protections of a level and of every stronger one. A rule overrides the weaker levels.
func stoppedUpTo(weakest Level) (set ProtectionSet) {
	for _, level := range Levels {
		if level <= weakest {
			set |= level.Protections()
		}
	}
	return set
}

// The deletion rules. pod-cleanup delete uses only the last, and a run uses all the others.
var (
	// An object that sets its own TTL has told us what to do, whatever its owners need.
	ByOwnTTL = DeletionRule{Expired, stoppedUpTo(LevelAbsolute), hasEffectiveOwnTTL}

	// Nobody has said that the object may be deleted this early, so a controller or a deploy tool might run it again.
	ByShortenedTTL = DeletionRule{Expired, stoppedUpTo(LevelNeeded), setsOwnTTL}

	// Any other finished object inherits its namespace's TTL, or else the TTL from the settings.
	ByInheritedTTL = DeletionRule{Expired, stoppedUpTo(LevelWaiting), (*Verdict).Ended}

	// This is the only rule for an object that has not finished.
	ByNeverStarting = DeletionRule{NeverStarted, stoppedUpTo(LevelWaiting) &^ setOf(NotFinished), isPending}

	// The next three rules match candidates, and early.go chooses among those.
	BySuperseding = DeletionRule{Superseded, stoppedUpTo(LevelNeeded) | setOf(OwnsOthers, Annotated), isOldFailedRun}

	ByQuota = DeletionRule{Quota, stoppedUpTo(LevelHistory) | earlyChecks, countsForQuota}

	ByThreshold = DeletionRule{Threshold, stoppedUpTo(LevelHistory) | earlyChecks, countsForThreshold}

	// A person's choice overrides the settings and a CronJob's history, but nothing that an object or an owner asks for.
	ByRequest = DeletionRule{Requested, stoppedUpTo(LevelNeeded) | setOf(OwnsOthers, JustEnded), isRequested}
)

func isPending(v *Verdict) bool { return v.Outcome == facts.Pending }

func isOldFailedRun(v *Verdict) bool {
	isFailedRun := v.Kind == facts.Job && v.Outcome == facts.Failed && v.CronJob() != nil
	return isFailedRun && v.supersededClock().Reason == Expired
}

func countsForQuota(v *Verdict) bool { return v.Kind == facts.Job && v.plan.Settings.QuotaHeadroom > 0 }

func countsForThreshold(v *Verdict) bool { return v.Kind == facts.Pod && v.plan.Settings.Threshold > 0 }

func isRequested(v *Verdict) bool { return v.plan.Request != nil && v.plan.Request.Chosen(v.Record) }

// allows reports whether the rule matches an object, and overrides all of its protections.
func (r *DeletionRule) allows(v *Verdict) bool { return v.protections&r.StoppedBy == 0 && r.matches(v) }

// apply is the only function that makes an object due. It reports whether it has done so.
func (r *DeletionRule) apply(v *Verdict, ruling Ruling) bool {
	if !v.IsKept() || !r.allows(v) {
		return false
	}
	ruling.Reason = r.Reason
	v.rule, v.Ruling = r, ruling
	v.deleteDependents()
	return true
}

// usualRule is the rule that would delete the object if nothing protected it, and no setting deleted it early.
func (v *Verdict) usualRule() *DeletionRule {
	switch {
	case v.plan.Request != nil:
		return &ByRequest
	case ByNeverStarting.matches(v):
		return &ByNeverStarting
	case ByOwnTTL.matches(v):
		return &ByOwnTTL
	case ByShortenedTTL.matches(v):
		return &ByShortenedTTL
	}
	return &ByInheritedTTL
}

// MayBeDeleted reports whether a run could delete the object, however many other objects there are.
func (v *Verdict) MayBeDeleted() bool {
	return v.usualRule().allows(v) || BySuperseding.allows(v) || ByQuota.allows(v) || ByThreshold.allows(v)
}
