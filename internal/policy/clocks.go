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

// clocks are the protections that end with time, unless their TTL is never.
var clocks = setOf(OwnTTLRuns, InheritedAnnotationRuns, NoTTL, SettingsTTLRuns, PodsOverrideRuns, JustEnded)

// clock says whether a TTL has passed: its reason is Expired, Waiting or NeverDue.
// maxTTL shortens any TTL that doesn't come from the settings.
func (v *Verdict) clock(start time.Time, ttl facts.TTL, source Source, key Key) Ruling {
	ruling := Ruling{Reason: NeverDue, Source: source, Key: key, TTL: ttl}
	if source != FromSettings && ttl > v.Rules.TTL(MaxTTL) {
		ruling.TTL, ruling.Capped = v.Rules.TTL(MaxTTL), true
	}
	if ruling.TTL == facts.Never {
		return ruling
	}
	ruling.Reason, ruling.Due = Expired, start.Add(time.Duration(ruling.TTL))
	if ruling.Due.After(v.plan.Now) {
		ruling.Reason = Waiting
	}
	return ruling
}

// statedClocks evaluates TTLs in order of precedence, and stops at the first that is finite. So a TTL of never protects
// the object until maxTTL, and after that the next TTL applies. Setting never can't make an object be deleted sooner.
func (v *Verdict) statedClocks(ttls []facts.StatedTTL, start time.Time, source Source) (found []Ruling) {
	for _, stated := range ttls {
		ruling := v.clock(start, stated.TTL, source, Key(stated.Key))
		found = append(found, ruling)
		if stated.TTL != facts.Never || !ruling.Capped {
			break
		}
	}
	return found
}

func running(clocks []Ruling) []Ruling {
	return slices.DeleteFunc(clocks, func(r Ruling) bool { return r.Reason == Expired })
}

// setsOwnTTL is false of a never that maxTTL has shortened: nobody has said that such an object may be run again.
func setsOwnTTL(v *Verdict) bool {
	ttls := v.OwnTTLs()
	return v.Ended() && len(ttls) > 0 && (ttls[0].TTL != facts.Never || v.Rules.TTL(MaxTTL) == facts.Never)
}

// hasEffectiveOwnTTL is false while only maxTTL makes the object's own TTL pass. Once the TTL that the object has set
// has passed too, maxTTL makes no difference.
func hasEffectiveOwnTTL(v *Verdict) bool {
	if !setsOwnTTL(v) {
		return false
	}
	ttl := v.OwnTTLs()[0].TTL
	return ttl <= v.Rules.TTL(MaxTTL) || !v.Finished.Add(ttl.Duration()).After(v.plan.Now)
}

// IsShortened reports whether maxTTL has shortened a finite TTL that the object sets itself.
func (v *Verdict) IsShortened() bool { return setsOwnTTL(v) && !hasEffectiveOwnTTL(v) }

// An object's own TTL counts from its own end. No annotation gives a TTL to what has never started.
func (v *Verdict) ownClocks() []Ruling {
	if !v.Ended() {
		return nil
	}
	return v.statedClocks(v.OwnTTLs(), v.Finished, FromObject)
}

func ownTTLRuns(v *Verdict) []Ruling { return running(v.ownClocks()) }

func (v *Verdict) namespaceClocks(start time.Time) []Ruling {
	return v.statedClocks(v.namespace.Marks.Annotations(v.Record), start, FromNamespace)
}

// inheritedClocks has the annotations on the object's namespace and Jobs that are meant for it. Those that are meant
// for its Job count too, since a Job's pods are its logs. So a failed-ttl covers the succeeded pod of a failed Job, and
// the failed attempt of a Job that has succeeded.
func (v *Verdict) inheritedClocks(start time.Time) []Ruling {
	if !v.Ended() {
		return nil
	}
	found := v.namespaceClocks(start)
	for _, job := range v.jobs {
		start := facts.Later(start, job.Finished)
		found = slices.Concat(found,
			v.statedClocks(job.Marks.Annotations(v.Record), start, FromJob),
			v.statedClocks(job.Marks.Annotations(job.Record), start, FromJob),
			v.statedClocks(v.namespace.Marks.Annotations(job.Record), start, FromNamespace),
		)
	}
	return found
}

func inheritedAnnotationRuns(v *Verdict) []Ruling {
	return slices.Compact(running(v.inheritedClocks(v.Start())))
}

// settingsClock returns the TTL from the settings. The result has no Reason if a finite TTL on the object or on its
// namespace replaces the settings.
func (v *Verdict) settingsClock(start time.Time) Ruling {
	isFinite := func(stated facts.StatedTTL) bool { return stated.TTL != facts.Never }
	replaced := slices.ContainsFunc(v.OwnTTLs(), isFinite) ||
		slices.ContainsFunc(v.namespace.Marks.Annotations(v.Record), isFinite)
	if v.Outcome == facts.NotFinished || (v.Ended() && replaced) {
		return Ruling{}
	}
	key := TTLKeys[v.Kind][v.Outcome]
	return v.clock(start, v.Rules.TTL(key), FromSettings, key)
}

func noTTL(v *Verdict) []Ruling {
	ruling := v.settingsClock(v.Start())
	return when(ruling.Reason == NeverDue, ruling)
}

func settingsTTLRuns(v *Verdict) []Ruling {
	ruling := v.settingsClock(v.Start())
	return when(ruling.Reason == Waiting, ruling)
}

// An override that keeps OOMKilled pods for a week would be useless if their Job took them after a day. An entry that
// applies to the Job too, and sets its TTL, has said how long both are kept.
func podsOverrideRuns(job *Verdict) []Ruling {
	if job.Kind != facts.Job || !job.Ended() || job.Orphans {
		return nil
	}
	var longest []Ruling
	for _, pod := range job.dependents {
		if pod.Kind != facts.Pod || !pod.Ended() || pod.Override == nil {
			continue
		}
		clock := pod.settingsClock(pod.startInFamily())
		setsBoth := pod.Override == job.Override && job.IsOverridden(TTLKeys[facts.Job][job.Outcome])
		if isRunning(clock) && pod.IsOverridden(clock.Key) && !setsBoth && (longest == nil || outlasts(clock, longest[0])) {
			clock.Relative = pod
			longest = []Ruling{clock}
		}
	}
	return longest
}

func isRunning(clock Ruling) bool { return clock.Reason == Waiting || clock.Reason == NeverDue }

// outlasts reports whether one running clock ends after another.
func outlasts(a, b Ruling) bool {
	return b.Reason != NeverDue && (a.Reason == NeverDue || a.Due.After(b.Due))
}

// awaitsInheritedTTL reports whether a finished object that sets no TTL of its own has not reached the one it inherits.
func (v *Verdict) awaitsInheritedTTL() bool {
	start := v.startInFamily()
	if !v.Ended() || setsOwnTTL(v) {
		return false
	}
	return len(running(v.inheritedClocks(start))) > 0 || isRunning(v.settingsClock(start)) || podsOverrideRuns(v) != nil
}

func (v *Verdict) supersededClock() Ruling {
	return v.clock(v.Finished, v.Rules.TTL(JobsSupersededTTL), FromSettings, JobsSupersededTTL)
}

// Whoever waits for an object, its Job or its workflow should be able to see how it finished. This protection only
// stops early deletion and the delete command: a TTL of 0 is obeyed.
func justEnded(v *Verdict) []Ruling {
	end, age := v.Start(), MinAge
	for _, job := range v.jobs {
		end = facts.Later(end, job.Finished)
	}
	if v.plan.Request != nil {
		age = v.plan.Request.OlderThan
	}
	ruling := v.clock(end, age, FromSettings, OlderThan)
	return when(ruling.Reason == Waiting, ruling)
}

// A TTL annotation says explicitly when an object should be deleted. So the three settings that delete early skip any
// object that an annotation covers, even after that TTL has expired. Only maxTTL shortens it.
func annotated(v *Verdict) []Ruling {
	covers := func(v *Verdict) bool { return len(v.Marks.Annotations(v.Record))+len(v.inheritedClocks(v.Start())) > 0 }
	return when(covers(v) || slices.ContainsFunc(v.dependents, covers), Ruling{Reason: Waiting})
}

// Start is when the object stopped being needed. Every TTL except the object's own counts from then. A Job's pods are
// needed until the Job finishes, unless they were disrupted. The dependents of an owner in finishedOwners are needed
// until that owner finishes.
func (v *Verdict) Start() time.Time {
	start := v.startInFamily()
	for _, owner := range v.AwaitedOwners() {
		start = facts.Later(start, v.plan.OwnerEnds[owner].At)
	}
	return start
}

// startInFamily is Start without the owners that have to be read. It is for protecting a pod or Job that owns this
// object, which a failed read must not expose.
func (v *Verdict) startInFamily() time.Time {
	start := v.Finished
	if v.Outcome == facts.Pending {
		start = v.Unstarted.Since
	}
	for _, job := range v.jobs {
		if v.Outcome != facts.Disrupted {
			start = facts.Later(start, job.Finished)
		}
	}
	return start
}

// lastClock is the one that ran out last, of those that had to. It is what a deletion's record names.
func (v *Verdict) lastClock() Ruling {
	all := v.ownClocks()
	if !setsOwnTTL(v) {
		all = slices.Concat(all, v.inheritedClocks(v.Start()), []Ruling{v.settingsClock(v.Start())})
	}
	return slices.MaxFunc(all, func(a, b Ruling) int { return a.Due.Compare(b.Due) })
}
