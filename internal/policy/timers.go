package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// MinAge is how long the quota and the threshold leave an object, so that whoever waits for it sees it end.
const MinAge = facts.TTL(5 * time.Minute)

// OlderThan is the key of a ruling by Request.OlderThan.
const OlderThan Key = "--older-than"

// timedProtections are the protections that end with time, unless their TTL is never.
var timedProtections = setOf(
	WithinOwnTTL,
	WithinInheritedTTL,
	NoTTL,
	WithinSettingsTTL,
	DependentWithinOverride,
	JustFinished,
)

// timer says whether a TTL has passed: its reason is Expired, Waiting or NeverDue.
// maxTTL shortens any TTL that doesn't come from the settings.
func (v *Decision) timer(start time.Time, ttl facts.TTL, source Source, key Key) Rationale {
	rationale := Rationale{Reason: NeverDue, Source: source, Key: key, TTL: ttl}
	if source != FromSettings && ttl > v.Retention.TTL(MaxTTL) {
		rationale.TTL, rationale.Capped = v.Retention.TTL(MaxTTL), true
	}
	if rationale.TTL == facts.Never {
		return rationale
	}
	rationale.Reason, rationale.ExpiresAt = Expired, start.Add(time.Duration(rationale.TTL))
	if rationale.ExpiresAt.After(v.plan.Now) {
		rationale.Reason = Waiting
	}
	return rationale
}

// explicitTimers evaluates TTLs in order of precedence, and stops at the first that is finite. So a TTL of never
// protects
// the object until maxTTL, and after that the next TTL applies. Setting never can't make an object be deleted sooner.
func (v *Decision) explicitTimers(ttls []facts.ExplicitTTL, start time.Time, source Source) (found []Rationale) {
	for _, explicit := range ttls {
		rationale := v.timer(start, explicit.TTL, source, Key(explicit.Key))
		found = append(found, rationale)
		if explicit.TTL != facts.Never || !rationale.Capped {
			break
		}
	}
	return found
}

func unexpired(timers []Rationale) []Rationale {
	return slices.DeleteFunc(timers, func(r Rationale) bool { return r.Reason == Expired })
}

// setsOwnTTL is false of a never that maxTTL has shortened: nobody has said that such an object may be run again.
func setsOwnTTL(v *Decision) bool {
	ttls := v.OwnTTLs()
	return v.IsFinished() && len(ttls) > 0 && (ttls[0].TTL != facts.Never || v.Retention.TTL(MaxTTL) == facts.Never)
}

// hasEffectiveOwnTTL is false while only maxTTL makes the object's own TTL pass. Once the TTL that the object has set
// has passed too, maxTTL makes no difference.
func hasEffectiveOwnTTL(v *Decision) bool {
	if !setsOwnTTL(v) {
		return false
	}
	ttl := v.OwnTTLs()[0].TTL
	return ttl <= v.Retention.TTL(MaxTTL) || !v.FinishedAt.Add(ttl.Duration()).After(v.plan.Now)
}

// IsShortened reports whether maxTTL has shortened a finite TTL that the object sets itself.
func (v *Decision) IsShortened() bool { return setsOwnTTL(v) && !hasEffectiveOwnTTL(v) }

// ownTimers evaluates the TTLs that an object sets itself, which count from when it finished. For an object that has
// never started, an annotation counts from when it began to wait. It can only make a pendingTTL wait longer.
func (v *Decision) ownTimers() []Rationale {
	switch v.Outcome {
	case facts.NotFinished:
		return nil
	case facts.Pending:
		return v.explicitTimers(v.Metadata.Annotations(v.Record), v.ownStart(), FromObject)
	default:
		return v.explicitTimers(v.OwnTTLs(), v.ownStart(), FromObject)
	}
}

func withinOwnTTL(v *Decision) []Rationale { return unexpired(v.ownTimers()) }

func (v *Decision) namespaceTimers(start time.Time) []Rationale {
	return v.explicitTimers(v.namespace.Metadata.Annotations(v.Record), start, FromNamespace)
}

// inheritedTimers has the annotations on the object's namespace and Jobs that are meant for it. Those that are meant
// for its Job count too, since a Job's pods are its logs. So a failed-ttl covers the succeeded pod of a failed Job, and
// the failed attempt of a Job that has succeeded.
func (v *Decision) inheritedTimers(start time.Time) []Rationale {
	if v.Outcome == facts.NotFinished {
		return nil
	}
	found := v.namespaceTimers(start)
	for _, job := range v.jobs {
		start := facts.Later(start, job.FinishedAt)
		found = slices.Concat(found,
			v.explicitTimers(job.Metadata.Annotations(v.Record), start, FromJob),
			v.explicitTimers(job.Metadata.Annotations(job.Record), start, FromJob),
			v.explicitTimers(v.namespace.Metadata.Annotations(job.Record), start, FromNamespace),
		)
	}
	return found
}

func withinInheritedTTL(v *Decision) []Rationale {
	return slices.Compact(unexpired(v.inheritedTimers(v.Start())))
}

// settingsTimer returns the TTL from the settings. The result has no Reason if a finite TTL on the object or on its
// namespace replaces the settings.
func (v *Decision) settingsTimer(start time.Time) Rationale {
	isFinite := func(explicit facts.ExplicitTTL) bool { return explicit.TTL != facts.Never }
	replaced := slices.ContainsFunc(v.OwnTTLs(), isFinite) ||
		slices.ContainsFunc(v.namespace.Metadata.Annotations(v.Record), isFinite)
	if v.Outcome == facts.NotFinished || (v.IsFinished() && replaced) {
		return Rationale{}
	}
	key := TTLKeys[v.Kind][v.Outcome]
	return v.timer(start, v.Retention.TTL(key), FromSettings, key)
}

func noTTL(v *Decision) []Rationale {
	rationale := v.settingsTimer(v.Start())
	return when(rationale.Reason == NeverDue, rationale)
}

func withinSettingsTTL(v *Decision) []Rationale {
	rationale := v.settingsTimer(v.Start())
	return when(rationale.Reason == Waiting, rationale)
}

// overrideTimer returns the TTL that an override sets for a finished pod, if that TTL has not passed.
func (v *Decision) overrideTimer() (timer Rationale, isRunning bool) {
	if v.Kind != facts.Pod || !v.IsFinished() || v.Override == nil {
		return Rationale{}, false
	}
	timer = v.settingsTimer(v.startInFamily())
	timer.Relative = v
	return timer, isUnexpired(timer) && v.IsOverridden(timer.Key)
}

// An override that keeps OOMKilled pods for a week would be useless if they were deleted with their owner after a day.
func dependentWithinOverride(v *Decision) []Rationale {
	var timers []Rationale
	if v.overriddenDependent != nil {
		timer, _ := v.overriddenDependent.overrideTimer()
		timers = append(timers, timer)
	}
	if v.Kind == facts.Job && v.IsFinished() && !v.Orphans {
		for _, pod := range v.dependents {
			// An entry that also sets the TTL of the Job has said how long both are kept.
			setsBoth := pod.Override == v.Override && v.IsOverridden(TTLKeys[facts.Job][v.Outcome])
			if timer, isRunning := pod.overrideTimer(); isRunning && !setsBoth {
				timers = append(timers, timer)
			}
		}
	}
	if timers == nil {
		return nil
	}
	return []Rationale{slices.MinFunc(timers, longestFirst)}
}

func isUnexpired(timer Rationale) bool { return timer.Reason == Waiting || timer.Reason == NeverDue }

// outlasts reports whether one unexpired timer expires after another.
func outlasts(a, b Rationale) bool {
	return b.Reason != NeverDue && (a.Reason == NeverDue || a.ExpiresAt.After(b.ExpiresAt))
}

// longestFirst orders unexpired timers.
func longestFirst(a, b Rationale) int {
	switch {
	case outlasts(a, b):
		return -1
	case outlasts(b, a):
		return 1
	}
	return 0
}

// awaitsInheritedTTL reports whether a finished object that sets no TTL of its own has not reached the one it inherits.
func (v *Decision) awaitsInheritedTTL() bool {
	start := v.startInFamily()
	if !v.IsFinished() || setsOwnTTL(v) {
		return false
	}
	return len(unexpired(v.inheritedTimers(start))) > 0 || isUnexpired(v.settingsTimer(start)) ||
		dependentWithinOverride(v) != nil
}

func (v *Decision) supersededTimer() Rationale {
	return v.timer(v.FinishedAt, v.Retention.TTL(JobsSupersededTTL), FromSettings, JobsSupersededTTL)
}

// Whoever waits for an object, its Job or its workflow should be able to see how it finished. This protection only
// stops early deletion and the delete command: a TTL of 0 is obeyed.
func justFinished(v *Decision) []Rationale {
	end, age := v.Start(), MinAge
	for _, job := range v.jobs {
		end = facts.Later(end, job.FinishedAt)
	}
	if v.plan.Request != nil {
		age = v.plan.Request.OlderThan
	}
	rationale := v.timer(end, age, FromSettings, OlderThan)
	return when(rationale.Reason == Waiting, rationale)
}

// A TTL annotation says explicitly when an object should be deleted. So the three settings that delete early skip any
// object that an annotation covers, even after that TTL has expired. Only maxTTL shortens it.
func hasTTLAnnotation(v *Decision) []Rationale {
	covers := func(v *Decision) bool {
		return len(v.Metadata.Annotations(v.Record))+len(v.inheritedTimers(v.Start())) > 0
	}
	return when(covers(v) || slices.ContainsFunc(v.dependents, covers), Rationale{Reason: Waiting})
}

// Start is when the object stopped being needed. Every TTL except the object's own counts from then. A Job's pods are
// needed until the Job finishes, unless they were disrupted. The dependents of an owner in finishedOwners are needed
// until that owner finishes.
func (v *Decision) Start() time.Time {
	start := v.startInFamily()
	for _, owner := range v.AwaitedOwners() {
		start = facts.Later(start, v.plan.OwnerStatuses[owner].FinishedAt)
	}
	return start
}

// startInFamily is Start without the owners that have to be read. It is for protecting a pod or Job that owns this
// object, which a failed read must not expose.
func (v *Decision) startInFamily() time.Time {
	start := v.ownStart()
	for _, job := range v.jobs {
		if v.Outcome != facts.Disrupted {
			start = facts.Later(start, job.FinishedAt)
		}
	}
	return start
}

// ownStart is when the object finished or, if it has never started, when it began to wait.
func (v *Decision) ownStart() time.Time {
	if v.Outcome == facts.Pending {
		return v.Unstarted.Since
	}
	return v.FinishedAt
}

// lastTimer is the one that ran out last, of those that had to. It is what a deletion's record names.
func (v *Decision) lastTimer() Rationale {
	all := v.ownTimers()
	if !setsOwnTTL(v) {
		all = slices.Concat(all, v.inheritedTimers(v.Start()), []Rationale{v.settingsTimer(v.Start())})
	}
	return slices.MaxFunc(all, func(a, b Rationale) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
}
