package policy

import "pod-cleanup/internal/facts"

// A Claim is a way to be deleted. A hold that it doesn't name stops it, so a new hold is safe by default.
type Claim struct {
	Reason Reason
	Passes HoldSet
	// wants says whether the claim is for such an object at all.
	wants func(*Verdict) bool
}

// The claims. pod-cleanup delete makes only the last, and a run the rest.
// docs/rules.md has this table, by make generate.
var (
	// An object that states its own TTL has told us what to do, whatever its owners need.
	ByOwnTTL = Claim{Expired, setOf(
		JobRuns, DisruptedJobRuns, StaysWithJob, StaysWithWaitingJob, Needed, History, NoTTL, InheritedAnnotationRuns,
		SettingsTTLRuns, Annotated, JustEnded, OwnsOthers, PodsAnnotationRuns,
	), statesItsTTL}

	// Any other has its namespace's TTL, or else that of the settings. It passes the three holds that are only for what
	// deletes early. And a disrupted pod says nothing of why its Job still runs, so it needn't wait for that.
	ByInheritedTTL = Claim{Expired, setOf(
		DisruptedJobRuns, Annotated, JustEnded, OwnsOthers,
	), func(v *Verdict) bool { return v.Ended() }}

	// It is the only claim on what has not finished. Otherwise it is held as by an inherited TTL.
	ByNeverStarting = Claim{NeverStarted, setOf(
		NotFinished, Annotated, JustEnded, OwnsOthers,
	), func(v *Verdict) bool { return v.Outcome == facts.Pending }}

	// Of what these three want, early.go chooses which are claimed. The quota and the threshold only shorten a TTL from
	// the settings, so they take nothing that has none.
	BySuperseding = Claim{Superseded, setOf(
		History, NoTTL, SettingsTTLRuns, JustEnded,
	), func(v *Verdict) bool {
		failedRun := v.Kind == facts.Job && v.Outcome == facts.Failed && v.CronJob() != nil
		return failedRun && v.supersededClock().Reason == Expired
	}}

	ByQuota = Claim{Quota, setOf(
		SettingsTTLRuns,
	), func(v *Verdict) bool { return v.Kind == facts.Job && v.plan.settings.QuotaHeadroom > 0 }}

	ByThreshold = Claim{Threshold, setOf(
		DisruptedJobRuns, StaysWithWaitingJob, SettingsTTLRuns,
	), func(v *Verdict) bool { return v.Kind == facts.Pod && v.plan.settings.Threshold > 0 }}

	// A person's choice overrules the settings and a CronJob's history, and nothing that an object or an owner asks for.
	ByRequest = Claim{Requested, setOf(
		StaysWithJob, StaysWithWaitingJob, History, NoTTL, SettingsTTLRuns, Annotated,
	), func(v *Verdict) bool { return v.plan.request != nil && v.plan.request.Chosen(v.Record) }}
)

// allows reports whether the claim wants an object, and passes every hold on it.
func (c *Claim) allows(v *Verdict) bool { return v.holds&^c.Passes == 0 && c.wants(v) }

// take is the only function that makes an object due. It returns whether it has.
func (c *Claim) take(v *Verdict, ruling Ruling) bool {
	if !v.IsKept() || !c.allows(v) {
		return false
	}
	ruling.Reason = c.Reason
	v.claim, v.Ruling = c, ruling
	v.takeDependents()
	return true
}

// usualClaim is the one by which the object would go if nothing held it, and no setting took it early.
func (v *Verdict) usualClaim() *Claim {
	switch {
	case v.plan.request != nil:
		return &ByRequest
	case ByNeverStarting.wants(v):
		return &ByNeverStarting
	case ByOwnTTL.wants(v):
		return &ByOwnTTL
	}
	return &ByInheritedTTL
}

// MayGo reports whether a run could claim the object, whatever the numbers of other objects are.
func (v *Verdict) MayGo() bool {
	return v.usualClaim().allows(v) || BySuperseding.allows(v) || ByQuota.allows(v) || ByThreshold.allows(v)
}
