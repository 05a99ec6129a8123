package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// Reason is why an object is deleted or kept, as it appears in logs and metrics.
type Reason string

// The reasons for which an object gets no DELETE. With WithJob and WithOwner, it may still be deleted with that owner.
const (
	OutOfScope    Reason = "out-of-scope"
	Unfinished    Reason = "unfinished"
	Terminating   Reason = "terminating"
	Pinned        Reason = "pinned"
	BadAnnotation Reason = "bad-annotation"
	JobRunning    Reason = "job-running"
	WithJob       Reason = "with-job"
	WithOwner     Reason = "with-owner"
	Owned         Reason = "owner"
	Deployed      Reason = "deploy-tool"
	Waiting       Reason = "waiting"
	NeverDue      Reason = "never"
	HeldByPod     Reason = "held-by-pod"
)

// The reasons of the deletion rules.
const (
	Expired      Reason = "expired"
	NeverStarted Reason = "never-started"
	Superseded   Reason = "superseded"
	Quota        Reason = "quota"
	Threshold    Reason = "threshold"
	Requested    Reason = "requested"
)

// Source is where the pin, annotation or TTL behind a ruling was found.
type Source uint8

// The sources.
const (
	FromSettings Source = iota
	FromObject
	FromJob
	FromNamespace
)

// IsInherited reports whether the source is the object's Job or its namespace.
func (s Source) IsInherited() bool { return s == FromJob || s == FromNamespace }

// Rationale is what a protection or a deletion rule has found. It has only the details that bear on it.
type Rationale struct {
	Protection Protection // not for a deletion rule
	Reason     Reason
	Source     Source
	Key        Key
	// TTL and Due are set if a TTL is running. Capped is true if maxTTL has shortened the TTL that Key sets.
	TTL       facts.TTL
	ExpiresAt time.Time
	Capped    bool
	// Text is a mistake, a list of finalizers, or the name of a manager or a deploy tool.
	Text string
	// Owner is one that may need the object, and Relative its Job or something that it owns.
	Owner    *facts.Owner
	Relative *Decision
}

// Decision is what becomes of one object.
type Decision struct {
	*facts.Record
	// Ruling is that of the rule that has made it due, or else of the protection that says most about why it stays.
	Rationale
	Job              *Decision // its controller, or else the first of the Jobs that own it
	DeletedWithOwner *Decision // the owner whose deletion also deletes this object
	// Retention are those that apply to it, and Override the entry that has changed them, if one has.
	Retention *Retention
	Override  *Override
	// Superseded is the clock of jobs.supersededTTL, for a Job that only that clock keeps from the rule superseded.
	Superseded *Rationale

	dueAt       *time.Time // nil until DueTime is called
	plan        *Plan
	namespace   *facts.Namespace
	protections ProtectionSet
	rule        *DeletionRule // nil unless it has been made due

	// The pods and Jobs of the plan that own it, the Jobs among those, and what it owns.
	linkedOwners, jobs, dependents []*Decision
	// hasOutsideOwner is true where it has an owner that is not in the plan, and so stays.
	hasOutsideOwner bool

	// Each of these is a direct or indirect dependent that protects the object, or nil.
	protectedDependent  *Decision // It has an absolute protection.
	unexpiredJob        *Decision // It is a Job whose TTL has not passed, or another controller manages it.
	annotatedDependent  *Decision // It is within a TTL annotation on its Job or its namespace.
	overriddenDependent *Decision // It is a pod's pod, and within a TTL that an override sets.
}

// IsDue reports whether the object gets a DELETE. An object that is deleted with its owner needs none.
func (v *Decision) IsDue() bool { return v.rule != nil && v.DeletedWithOwner == nil }

// IsKept reports whether the object outlives the run.
func (v *Decision) IsKept() bool { return v.rule == nil && v.DeletedWithOwner == nil }

// Has reports whether the object has any of those protections, whether or not a rule overrides it.
func (v *Decision) Has(some ...Protection) bool { return v.protections&setOf(some...) != 0 }

// Blockers lists every protection that the object's usual rule does not override, and first the one that says most.
func (v *Decision) Blockers() (blockers []Rationale) {
	blocking := v.protections & v.usualRule().BlockedBy
	for p, find := range finders {
		if !blocking.Has(Protection(p)) {
			continue
		}
		for _, rationale := range find(v) {
			rationale.Protection = Protection(p)
			blockers = append(blockers, rationale)
		}
	}
	// The clocks are next to each other in the order of the protections. Of those, the longest says most.
	slices.SortStableFunc(blockers, func(a, b Rationale) int {
		if timedProtections.Has(a.Protection) && timedProtections.Has(b.Protection) {
			return longestFirst(a, b)
		}
		return int(a.Protection) - int(b.Protection)
	})
	return blockers
}

// Jobs returns the Jobs that own the object.
func (v *Decision) Jobs() []*Decision { return v.jobs }

// JobOrSelf returns the Job of a pod that has one, and otherwise the object itself.
func (v *Decision) JobOrSelf() *Decision {
	if v.Kind == facts.Pod && v.Job != nil {
		return v.Job
	}
	return v
}

// IsOverridden reports whether an entry of overrides gives the object that setting.
func (v *Decision) IsOverridden(key Key) bool { return v.Override != nil && v.Override.Has(key) }

// Pods returns the pods that the object owns.
func (v *Decision) Pods() []*Decision {
	isNotPod := func(dependent *Decision) bool { return dependent.Kind != facts.Pod }
	return slices.DeleteFunc(slices.Clone(v.dependents), isNotPod)
}

// JobPods returns the pods of a Job, and nothing for a pod.
func (v *Decision) JobPods() []*Decision {
	if v.Kind != facts.Job {
		return nil
	}
	return v.Pods()
}

// Descendants returns what the object owns, directly or through others, whatever other owners those have.
// It stops at an owner that leaves its dependents behind.
func (v *Decision) Descendants() []*Decision {
	if len(v.dependents) == 0 {
		return nil
	}
	family, seen := []*Decision{v}, map[*Decision]bool{v: true}
	for i := 0; i < len(family); i++ {
		for _, dependent := range family[i].dependents {
			if !family[i].Orphans && !seen[dependent] {
				family, seen[dependent] = append(family, dependent), true
			}
		}
	}
	return family[1:]
}

// DeletedWith returns the direct and indirect dependents that are deleted with the object.
func (v *Decision) DeletedWith() []*Decision {
	family := []*Decision{v}
	for i := 0; i < len(family); i++ {
		for _, dependent := range family[i].dependents {
			if dependent.DeletedWithOwner == family[i] {
				family = append(family, dependent)
			}
		}
	}
	return family[1:]
}
