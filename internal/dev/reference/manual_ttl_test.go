package reference

import (
	"slices"
	"time"
)

// This file has timing.md, "When a TTL begins" and "maxTTL".

// never is a length of time that does not pass.
const never = 250 * 365 * day

func passed(start time.Time, length time.Duration) bool { return !start.Add(length).After(now) }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// A ttl is one TTL as it applies to one object. The zero value is none.
type ttl struct {
	isSet          bool
	begins         time.Time
	length, maxTTL time.Duration
}

func (t ttl) isFinite() bool           { return t.isSet && t.length != never }
func (t ttl) hasPassed() bool          { return t.isSet && passed(t.begins, min(t.length, t.maxTTL)) }
func (t ttl) isRunning() bool          { return t.isSet && !t.hasPassed() }
func (t ttl) passesOnlyByMaxTTL() bool { return t.hasPassed() && !passed(t.begins, t.length) }

// firstTTL is given the lengths that one pod, Job or namespace sets, in order of precedence.
// A never lasts until maxTTL, and then counts as absent.
func (r reading) firstTTL(o *object, lengths []time.Duration, begins time.Time) ttl {
	for _, length := range lengths {
		t := ttl{isSet: o.finished() || r.usesPendingTTL(o), begins: begins, length: length, maxTTL: r.duration(o, "maxTTL")}
		if t.isFinite() || t.isRunning() {
			return t
		}
	}
	return ttl{}
}

// ownLengths are in an annotation, or else in a Job's spec.
func (o *object) ownLengths() []time.Duration {
	lengths := annotatedTTLs(o, o)
	if o.job != nil && o.job.Spec.TTLSecondsAfterFinished != nil {
		lengths = append(lengths, time.Duration(*o.job.Spec.TTLSecondsAfterFinished)*time.Second)
	}
	return lengths
}

// ownTTL begins when the object finishes. A never counts as absent once maxTTL has passed, so the object inherits a
// TTL.
func (r reading) ownTTL(o *object) ttl {
	if r.usesPendingTTL(o) { // timing.md, "Objects that never start"
		return r.firstTTL(o, annotatedTTLs(o, o), o.waitingSince())
	}
	lengths := o.ownLengths()
	if len(lengths) == 0 {
		return ttl{}
	}
	return r.firstTTL(o, lengths[:1], o.finishTime())
}

// inheritsFromItself is for an object that sets both a never and a second TTL. Once maxTTL has passed, it inherits the
// second one.
func (r reading) inheritsFromItself(o *object) bool {
	return !r.ownTTL(o).isSet && r.firstTTL(o, o.ownLengths(), o.finishTime()).isSet
}

func (r reading) namespaceTTL(o *object) ttl {
	return r.firstTTL(o, annotatedTTLs(o.namespace, o), r.inheritedTTLBegins(o))
}

// usesSettings reports whether the TTL settings apply. A finite TTL annotation on the namespace replaces them.
func (r reading) usesSettings(o *object) bool {
	return o.finished() && !r.ownTTL(o).isSet && !r.inheritsFromItself(o) && !r.namespaceTTL(o).isFinite()
}

// maxTTL does not shorten a TTL from the settings.
func (r reading) settingsTTL(o *object) ttl {
	return ttl{isSet: true, begins: r.inheritedTTLBegins(o), length: r.duration(o, o.ttlSetting()), maxTTL: never}
}

// inheritedAnnotations are the TTL annotations on the object's Jobs and namespace that apply to it.
func (r reading) inheritedAnnotations(o *object) []ttl {
	all := []ttl{r.namespaceTTL(o)}
	for _, job := range o.jobs() {
		all = append(all, r.annotationsThrough(job, o)...)
	}
	return slices.DeleteFunc(all, func(t ttl) bool { return !t.isSet })
}

// annotationsThrough are the annotations that apply to an object because that Job owns it.
func (r reading) annotationsThrough(job, o *object) []ttl {
	all := []ttl{r.firstTTL(o, annotatedTTLs(job, o), r.lastFinishTime(o))}
	// An annotation that applies to a Job also applies to that Job's pods.
	all = append(all, r.firstTTL(o, annotatedTTLs(job, job), r.lastFinishTime(o)))
	return append(all, r.firstTTL(o, annotatedTTLs(o.namespace, job), r.lastFinishTime(o)))
}

// A disrupted pod does not wait for its Job.
func (r reading) inheritedTTLBegins(o *object) time.Time {
	if o.outcome() == disrupted {
		return latest(o.finishTime(), r.finishedOwnersEnd(o))
	}
	return r.lastFinishTime(o)
}

// lastFinishTime is the latest finish time of the object, its Jobs and its owners in finishedOwners.
func (r reading) lastFinishTime(o *object) time.Time {
	end := latest(o.finishTime(), r.finishedOwnersEnd(o))
	if r.usesPendingTTL(o) {
		end = latest(end, o.waitingSince())
	}
	for _, job := range o.jobs() {
		end = latest(end, job.finishTime())
	}
	return end
}
