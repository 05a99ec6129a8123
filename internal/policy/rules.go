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
	// The creator of an object that sets its own TTL has allowed its deletion, whatever its owners need.
	ByOwnTTL = DeletionRule{Expired, blockedUpTo(LevelAbsolute), hasEffectiveOwnTTL}

	// If only maxTTL makes the TTL pass, the object's creator has not allowed this. A controller or a deploy tool might
	// run the object again, so the level Needed still applies.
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

func isPending(d *Decision) bool { return d.Outcome == facts.Pending }

func isOldFailedRun(d *Decision) bool {
	isFailedRun := d.Kind == facts.Job && d.Outcome == facts.Failed && d.CronJob() != nil
	return isFailedRun && d.supersededTimer().Reason == Expired
}

func countsForQuota(d *Decision) bool {
	return d.Kind == facts.Job && d.plan.Settings.QuotaHeadroom > 0
}

func countsForThreshold(d *Decision) bool {
	return d.Kind == facts.Pod && d.plan.Settings.Threshold > 0
}

func isRequested(d *Decision) bool { return d.plan.Request != nil && d.plan.Request.Chosen(d.Record) }

// allows reports whether the rule matches an object, and overrides all of its protections.
func (r *DeletionRule) allows(d *Decision) bool {
	return d.protections&r.BlockedBy == 0 && r.matches(d)
}

// apply is the only function that makes an object due. It reports whether it has done so.
func (r *DeletionRule) apply(d *Decision, rationale Rationale) bool {
	if !d.IsKept() || !r.allows(d) {
		return false
	}
	rationale.Reason = r.Reason
	d.rule, d.Rationale = r, rationale
	d.deleteDependents()
	return true
}

// usualRule is the rule that would delete the object if nothing protected it, and no setting deleted it early.
func (d *Decision) usualRule() *DeletionRule {
	switch {
	case d.plan.Request != nil:
		return &ByRequest
	case ByNeverStarting.matches(d):
		return &ByNeverStarting
	case ByOwnTTL.matches(d):
		return &ByOwnTTL
	case ByShortenedTTL.matches(d):
		return &ByShortenedTTL
	}
	return &ByInheritedTTL
}

// MayBeDeleted reports whether a run could delete the object, however many other objects there are.
func (d *Decision) MayBeDeleted() bool {
	return d.usualRule().allows(d) || BySuperseding.allows(d) || ByQuota.allows(d) || ByThreshold.allows(d)
}
