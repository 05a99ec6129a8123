package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// A timer is a Rationale that says whether one TTL has passed for one object.

// MinAge is how long the quota and the threshold keep a finished object, so that a program that waits for the object
// can see how it finished.
const MinAge = facts.TTL(5 * time.Minute)

// OlderThan is the Key in a rationale that comes from Request.OlderThan.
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

// timer evaluates one TTL from a start time. The reason in the result is Expired, Waiting or NeverDue. maxTTL shortens
// any TTL that doesn't come from the settings.
func (d *Decision) timer(start time.Time, ttl facts.TTL, source Source, key Key) Rationale {
	timer := Rationale{Reason: NeverDue, Source: source, Key: key, TTL: ttl}
	if source != FromSettings && ttl > d.Retention.TTL(MaxTTL) {
		timer.TTL, timer.Capped = d.Retention.TTL(MaxTTL), true
	}
	if timer.TTL == facts.Never {
		return timer
	}
	timer.Reason, timer.ExpiresAt = Expired, start.Add(time.Duration(timer.TTL))
	if timer.ExpiresAt.After(d.plan.Now) {
		timer.Reason = Waiting
	}
	return timer
}

// explicitTimers evaluates TTLs in order of precedence, and stops at the first that is finite. So a TTL of never
// protects the object until maxTTL, and after that the next TTL applies. That way, adding never can't cause an earlier
// deletion.
func (d *Decision) explicitTimers(ttls []facts.ExplicitTTL, start time.Time, source Source) (found []Rationale) {
	for _, explicit := range ttls {
		timer := d.timer(start, explicit.TTL, source, Key(explicit.Key))
		found = append(found, timer)
		if explicit.TTL != facts.Never || !timer.Capped {
			break
		}
	}
	return found
}

func unexpired(timers []Rationale) []Rationale {
	return slices.DeleteFunc(timers, func(r Rationale) bool { return r.Reason == Expired })
}

// setsOwnTTL reports whether a finished object sets a TTL itself. A TTL of never does not count if maxTTL shortens it,
// because the object's creator has not allowed its deletion at any time.
func setsOwnTTL(d *Decision) bool {
	ttls := d.OwnTTLs()
	if !d.IsFinished() || len(ttls) == 0 {
		return false
	}
	return ttls[0].TTL != facts.Never || d.Retention.TTL(MaxTTL) == facts.Never
}

// hasEffectiveOwnTTL reports whether the object's own TTL decides, and not maxTTL. Once the TTL that the object has set
// has passed too, maxTTL makes no difference.
func hasEffectiveOwnTTL(d *Decision) bool {
	if !setsOwnTTL(d) {
		return false
	}
	ttl := d.OwnTTLs()[0].TTL
	return ttl <= d.Retention.TTL(MaxTTL) || !d.FinishedAt.Add(ttl.Duration()).After(d.plan.Now)
}

// IsShortened reports whether maxTTL has shortened a finite TTL that the object sets itself.
func (d *Decision) IsShortened() bool { return setsOwnTTL(d) && !hasEffectiveOwnTTL(d) }

// ownTimers evaluates the TTLs that an object sets itself, which count from when it finished. For an object that has
// never started, an annotation counts from when it began to wait. It can only make a pendingTTL wait longer.
func (d *Decision) ownTimers() []Rationale {
	switch d.Outcome {
	case facts.NotFinished:
		return nil
	case facts.Pending:
		return d.explicitTimers(d.Metadata.Annotations(d.Record), d.ownStart(), FromObject)
	default:
		return d.explicitTimers(d.OwnTTLs(), d.ownStart(), FromObject)
	}
}

func withinOwnTTL(d *Decision) []Rationale { return unexpired(d.ownTimers()) }

func (d *Decision) namespaceTimers(start time.Time) []Rationale {
	return d.explicitTimers(d.namespace.Metadata.Annotations(d.Record), start, FromNamespace)
}

// inheritedTimers evaluates the TTL annotations on the object's namespace and Jobs. An annotation that applies to a Job
// applies to its pods too, because they hold the Job's logs. So a failed-ttl covers the succeeded pod of a failed Job,
// and also the failed pod of a Job that has succeeded.
func (d *Decision) inheritedTimers(start time.Time) []Rationale {
	if d.Outcome == facts.NotFinished {
		return nil
	}
	found := d.namespaceTimers(start)
	for _, job := range d.jobs {
		start := facts.Later(start, job.FinishedAt)
		found = slices.Concat(found,
			d.explicitTimers(job.Metadata.Annotations(d.Record), start, FromJob),
			d.explicitTimers(job.Metadata.Annotations(job.Record), start, FromJob),
			d.explicitTimers(d.namespace.Metadata.Annotations(job.Record), start, FromNamespace),
		)
	}
	return found
}

func withinInheritedTTL(d *Decision) []Rationale {
	return slices.Compact(unexpired(d.inheritedTimers(d.Start())))
}

// settingsTimer returns the TTL from the settings. The result has no Reason if a finite TTL on the object or on its
// namespace replaces the settings.
func (d *Decision) settingsTimer(start time.Time) Rationale {
	isFinite := func(explicit facts.ExplicitTTL) bool { return explicit.TTL != facts.Never }
	replaced := slices.ContainsFunc(d.OwnTTLs(), isFinite) ||
		slices.ContainsFunc(d.namespace.Metadata.Annotations(d.Record), isFinite)
	if d.Outcome == facts.NotFinished || (d.IsFinished() && replaced) {
		return Rationale{}
	}
	key := TTLKeys[d.Kind][d.Outcome]
	return d.timer(start, d.Retention.TTL(key), FromSettings, key)
}

func noTTL(d *Decision) []Rationale {
	timer := d.settingsTimer(d.Start())
	return when(timer.Reason == NeverDue, timer)
}

func withinSettingsTTL(d *Decision) []Rationale {
	timer := d.settingsTimer(d.Start())
	return when(timer.Reason == Waiting, timer)
}

// overrideTimer returns the TTL that an override sets for a finished pod, if that TTL has not passed.
func (d *Decision) overrideTimer() (timer Rationale, isRunning bool) {
	if d.Kind != facts.Pod || !d.IsFinished() || d.Override == nil {
		return Rationale{}, false
	}
	timer = d.settingsTimer(d.startInFamily())
	timer.Relative = d
	return timer, isUnexpired(timer) && d.IsOverridden(timer.Key)
}

// An override that keeps OOMKilled pods for a week would be useless if they were deleted with their owner after a day.
func dependentWithinOverride(d *Decision) []Rationale {
	var timers []Rationale
	if d.overriddenDependent != nil {
		timer, _ := d.overriddenDependent.overrideTimer()
		timers = append(timers, timer)
	}
	if d.Kind == facts.Job && d.IsFinished() && !d.Orphans {
		for _, pod := range d.dependents {
			// An entry that also sets the TTL of the Job has said how long both are kept.
			setsBoth := pod.Override == d.Override && d.IsOverridden(TTLKeys[facts.Job][d.Outcome])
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

// awaitsInheritedTTL reports whether a finished object sets no TTL of its own, and the TTL that it inherits has not
// passed.
func (d *Decision) awaitsInheritedTTL() bool {
	start := d.startInFamily()
	if !d.IsFinished() || setsOwnTTL(d) {
		return false
	}
	isWithinAnnotation := len(unexpired(d.inheritedTimers(start))) > 0
	isWithinSettings := isUnexpired(d.settingsTimer(start)) || dependentWithinOverride(d) != nil
	return isWithinAnnotation || isWithinSettings
}

func (d *Decision) supersededTimer() Rationale {
	return d.timer(d.FinishedAt, d.Retention.TTL(JobsSupersededTTL), FromSettings, JobsSupersededTTL)
}

// A program that waits for an object, its Job or its workflow should be able to see how it finished. This protection
// blocks only early deletion and the delete command, so a TTL of 0 still works.
func justFinished(d *Decision) []Rationale {
	end, age := d.Start(), MinAge
	for _, job := range d.jobs {
		end = facts.Later(end, job.FinishedAt)
	}
	if d.plan.Request != nil {
		age = d.plan.Request.OlderThan
	}
	timer := d.timer(end, age, FromSettings, OlderThan)
	return when(timer.Reason == Waiting, timer)
}

// A TTL annotation says explicitly when an object should be deleted. So the three settings that delete early skip any
// object that an annotation covers, even after that TTL has expired. Only maxTTL shortens it.
func hasTTLAnnotation(d *Decision) []Rationale {
	covers := func(d *Decision) bool {
		return len(d.Metadata.Annotations(d.Record))+len(d.inheritedTimers(d.Start())) > 0
	}
	return when(covers(d) || slices.ContainsFunc(d.dependents, covers), Rationale{Reason: Waiting})
}

// Start is when the object stopped being needed. Every TTL except the object's own counts from then. A Job's pods are
// needed until the Job finishes, unless they were disrupted. An owner in finishedOwners needs its dependents, and the
// pods of its Jobs, until it finishes.
func (d *Decision) Start() time.Time {
	start, owners := d.startInFamily(), d.AwaitedOwners()
	for _, job := range d.jobs {
		owners = append(owners, d.ownersAwaitedThrough(job)...)
	}
	for _, owner := range owners {
		start = facts.Later(start, d.plan.OwnerStatuses[owner].FinishedAt)
	}
	return start
}

// startInFamily is like Start, but ignores the owners in finishedOwners. It is used where the object protects its own
// owner, because a failed read must not remove that protection.
func (d *Decision) startInFamily() time.Time {
	start := d.ownStart()
	for _, job := range d.jobs {
		if d.Outcome != facts.Disrupted {
			start = facts.Later(start, job.FinishedAt)
		}
	}
	return start
}

// ownStart is when the object finished or, if it has never started, when it began to wait.
func (d *Decision) ownStart() time.Time {
	if d.Outcome == facts.Pending {
		return d.Unstarted.Since
	}
	return d.FinishedAt
}

// lastTimer returns the timer that expired last. The record of a deletion names that TTL.
func (d *Decision) lastTimer() Rationale {
	all := d.ownTimers()
	if !setsOwnTTL(d) {
		all = slices.Concat(all, d.inheritedTimers(d.Start()), []Rationale{d.settingsTimer(d.Start())})
	}
	return slices.MaxFunc(all, func(a, b Rationale) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
}
