package policy

import "pod-cleanup/internal/facts"

// A DeletionRule is a way for an object to be deleted. The object is deleted if the rule matches it, and the rule
// overrides every protection that it has.
type DeletionRule struct {
	Reason Reason
	// BlockedBy has the protections that the rule does not override.
	BlockedBy ProtectionSet
	matches   func(*Decision) bool
}

// blockedUpTo returns the protections of a level and of every stronger one. A rule overrides the weaker levels.
func blockedUpTo(weakest Level) (set ProtectionSet) {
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
	ByOwnTTL = DeletionRule{Expired, blockedUpTo(LevelAbsolute), hasEffectiveOwnTTL}

	// Nobody has said that the object may be deleted this early, so a controller or a deploy tool might run it again.
	ByShortenedTTL = DeletionRule{Expired, blockedUpTo(LevelNeeded), setsOwnTTL}

	// Any other finished object inherits its namespace's TTL, or else the TTL from the settings.
	ByInheritedTTL = DeletionRule{Expired, blockedUpTo(LevelWaiting), (*Decision).IsFinished}

	// This is the only rule for an object that has not finished.
	ByNeverStarting = DeletionRule{NeverStarted, blockedUpTo(LevelWaiting) &^ setOf(NotFinished), isPending}

	// The next three rules match candidates, and early.go chooses among those.
	BySuperseding = DeletionRule{
		Superseded,
		blockedUpTo(LevelNeeded) | setOf(OwnsOthers, HasTTLAnnotation),
		isOldFailedRun,
	}

	ByQuota = DeletionRule{Quota, blockedUpTo(LevelHistory) | earlyChecks, countsForQuota}

	ByThreshold = DeletionRule{Threshold, blockedUpTo(LevelHistory) | earlyChecks, countsForThreshold}

	// A person's choice overrides the settings and a CronJob's history, but nothing that an object or an owner asks for.
	ByRequest = DeletionRule{Requested, blockedUpTo(LevelNeeded) | setOf(OwnsOthers, JustFinished), isRequested}
)

func isPending(v *Decision) bool { return v.Outcome == facts.Pending }

func isOldFailedRun(v *Decision) bool {
	isFailedRun := v.Kind == facts.Job && v.Outcome == facts.Failed && v.CronJob() != nil
	return isFailedRun && v.supersededTimer().Reason == Expired
}

func countsForQuota(v *Decision) bool {
	return v.Kind == facts.Job && v.plan.Settings.QuotaHeadroom > 0
}

func countsForThreshold(v *Decision) bool {
	return v.Kind == facts.Pod && v.plan.Settings.Threshold > 0
}

func isRequested(v *Decision) bool { return v.plan.Request != nil && v.plan.Request.Chosen(v.Record) }

// allows reports whether the rule matches an object, and overrides all of its protections.
func (r *DeletionRule) allows(v *Decision) bool {
	return v.protections&r.BlockedBy == 0 && r.matches(v)
}

// apply is the only function that makes an object due. It reports whether it has done so.
func (r *DeletionRule) apply(v *Decision, rationale Rationale) bool {
	if !v.IsKept() || !r.allows(v) {
		return false
	}
	rationale.Reason = r.Reason
	v.rule, v.Rationale = r, rationale
	v.deleteDependents()
	return true
}

// usualRule is the rule that would delete the object if nothing protected it, and no setting deleted it early.
func (v *Decision) usualRule() *DeletionRule {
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
func (v *Decision) MayBeDeleted() bool {
	return v.usualRule().allows(v) || BySuperseding.allows(v) || ByQuota.allows(v) || ByThreshold.allows(v)
}
