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

// Source says where a pin, an annotation or a TTL was found.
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

// A Rationale says why one protection or one deletion rule applies to an object. Only the fields that are relevant to
// it are set.
type Rationale struct {
	Protection Protection // It is not set for a deletion rule.
	Reason     Reason
	Source     Source
	Key        Key
	// TTL and ExpiresAt are set if it depends on a TTL. Capped is true if maxTTL has shortened the TTL that Key sets.
	TTL       facts.TTL
	ExpiresAt time.Time
	Capped    bool
	// Text describes a wrong annotation, lists finalizers, or names a controller, a deploy tool or a release.
	Text string
	// Owner is an owner that may need the object. Relative is the pod or Job that protects it, which is one of its
	// owners or dependents.
	Owner    *facts.Owner
	Relative *Decision
}

// A Decision says whether one object is deleted or kept, and why.
type Decision struct {
	*facts.Record
	// Rationale comes from the rule that deletes the object, or else from its most informative protection.
	Rationale
	Job              *Decision // its controller, or else the first of the Jobs that own it
	DeletedWithOwner *Decision // the owner whose deletion also deletes this object
	// Retention has the settings that apply to the object. Override is the entry of overrides that matches it, or nil.
	Retention *Retention
	Override  *Override
	// Superseded is the timer of jobs.supersededTTL. It is set for a failed Job that will be deleted when that timer
	// expires.
	Superseded *Rationale

	dueAt       *time.Time // nil until DueAt is called
	plan        *Plan
	namespace   *facts.Namespace
	protections ProtectionSet
	rule        *DeletionRule // nil unless it has been made due

	// linkedOwners are the pods and Jobs in the plan that own the object, and jobs are the Jobs among those.
	linkedOwners, jobs, dependents []*Decision
	// hasOutsideOwner is true if the object also has an owner that is not in the plan, and so is not deleted.
	hasOutsideOwner bool

	// Each of these is a direct or indirect dependent that protects the object, or nil.
	protectedDependent  *Decision // It has an absolute protection.
	unexpiredJob        *Decision // It is a Job whose TTL has not passed, or another controller manages it.
	annotatedDependent  *Decision // It is within a TTL annotation on its Job or its namespace.
	overriddenDependent *Decision // It is a pod that a pod owns, and is within a TTL that an override sets.
}

// IsDue reports whether the object gets a DELETE. An object that is deleted with its owner needs none.
func (d *Decision) IsDue() bool { return d.rule != nil && d.DeletedWithOwner == nil }

// IsKept reports whether the object still exists after the run.
func (d *Decision) IsKept() bool { return d.rule == nil && d.DeletedWithOwner == nil }

// Has reports whether the object has any of those protections, whether or not a rule overrides it.
func (d *Decision) Has(some ...Protection) bool { return d.protections&setOf(some...) != 0 }

// Blockers lists every protection that the object's usual rule does not override. The most informative is first.
func (d *Decision) Blockers() (blockers []Rationale) {
	blocking := d.protections & d.usualRule().BlockedBy
	for p, find := range finders {
		if !blocking.Has(Protection(p)) {
			continue
		}
		for _, rationale := range find(d) {
			rationale.Protection = Protection(p)
			blockers = append(blockers, rationale)
		}
	}
	// The timed protections are next to each other in the order of the protections. Of those, the one that lasts
	// longest is the most informative.
	slices.SortStableFunc(blockers, func(a, b Rationale) int {
		if timedProtections.Has(a.Protection) && timedProtections.Has(b.Protection) {
			return longestFirst(a, b)
		}
		return int(a.Protection) - int(b.Protection)
	})
	return blockers
}

// Jobs returns the Jobs that own the object.
func (d *Decision) Jobs() []*Decision { return d.jobs }

// JobOrSelf returns the Job of a pod that has one, and otherwise the object itself.
func (d *Decision) JobOrSelf() *Decision {
	if d.Kind == facts.Pod && d.Job != nil {
		return d.Job
	}
	return d
}

// IsOverridden reports whether an entry of overrides gives the object that setting.
func (d *Decision) IsOverridden(key Key) bool { return d.Override != nil && d.Override.Has(key) }

// Pods returns the pods that the object owns.
func (d *Decision) Pods() []*Decision {
	isNotPod := func(dependent *Decision) bool { return dependent.Kind != facts.Pod }
	return slices.DeleteFunc(slices.Clone(d.dependents), isNotPod)
}

// JobPods returns the pods of a Job, and nothing for a pod.
func (d *Decision) JobPods() []*Decision {
	if d.Kind != facts.Job {
		return nil
	}
	return d.Pods()
}

// Descendants returns the object's direct and indirect dependents, even those that have other owners too. It stops at
// an owner with the finalizer orphan.
func (d *Decision) Descendants() []*Decision {
	if len(d.dependents) == 0 {
		return nil
	}
	family, seen := []*Decision{d}, map[*Decision]bool{d: true}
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
func (d *Decision) DeletedWith() []*Decision {
	family := []*Decision{d}
	for i := 0; i < len(family); i++ {
		for _, dependent := range family[i].dependents {
			if dependent.DeletedWithOwner == family[i] {
				family = append(family, dependent)
			}
		}
	}
	return family[1:]
}
