package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// Reason is why an object goes or stays, in the one word that logs and metrics have for it.
type Reason string

// The reasons for which an object gets no DELETE. With WithJob and WithOwner, it may still go with that owner.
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

// The reasons of the claims.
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

// Ruling is what a hold or a claim has found. It has only the details that bear on it.
type Ruling struct {
	Hold   Hold // not for a claim
	Reason Reason
	Source Source
	Key    Key
	// TTL and Due are set where a clock runs. Capped is true where maxTTL has shortened what Key states.
	TTL    facts.TTL
	Due    time.Time
	Capped bool
	// Text is a mistake, a list of finalizers, or the name of a manager or a deploy tool.
	Text string
	// Owner is one that may need the object, and Relative its Job or something that it owns.
	Owner    *facts.Owner
	Relative *Verdict
}

// Verdict is what becomes of one object.
type Verdict struct {
	*facts.Record
	// Ruling is that of the claim that has made it due, or else of the hold that says most about why it stays.
	Ruling
	Job  *Verdict // its controller, or else the first of the Jobs that own it
	With *Verdict // the owner that goes, and takes this object with it
	// Rules are those that apply to it, and Override the entry that has changed them, if one has.
	Rules    *Rules
	Override *Override

	plan      *Plan
	namespace *facts.Namespace
	holds     HoldSet
	claim     *Claim // nil unless it has been made due

	// The pods and Jobs of the plan that own it, the Jobs among those, and what it owns.
	parents, jobs, children []*Verdict
	// hasOutsideOwner is true where it has an owner that is not in the plan, and so stays.
	hasOutsideOwner bool
	// dependent is something that it owns, and that must stay.
	dependent *Verdict
}

// IsDue reports whether the object gets a DELETE. One that goes with its owner needs none.
func (v *Verdict) IsDue() bool { return v.claim != nil && v.With == nil }

// IsKept reports whether the object outlives the run.
func (v *Verdict) IsKept() bool { return v.claim == nil && v.With == nil }

// Has reports whether any of those holds is on the object, whether or not it matters to the verdict.
func (v *Verdict) Has(holds ...Hold) bool { return v.holds&setOf(holds...) != 0 }

// Stops lists all that keeps the object from the claim by which it would usually go, and first what says most.
func (v *Verdict) Stops() (stops []Ruling) {
	stopping := v.holds &^ v.usualClaim().Passes
	for hold, ask := range holds {
		if !stopping.Has(Hold(hold)) {
			continue
		}
		for _, ruling := range ask(v) {
			ruling.Hold = Hold(hold)
			stops = append(stops, ruling)
		}
	}
	// The clocks stand together in the table. Of those, the one that runs longest says most.
	slices.SortStableFunc(stops, func(a, b Ruling) int {
		switch {
		case !clocks.Has(a.Hold) || !clocks.Has(b.Hold):
			return int(a.Hold) - int(b.Hold)
		case a.Reason == NeverDue || b.Reason == NeverDue:
			return a.Due.Compare(b.Due) // never has no time
		}
		return b.Due.Compare(a.Due)
	})
	return stops
}

// IsOverridden reports whether an entry of overrides gives the object that setting.
func (v *Verdict) IsOverridden(key Key) bool { return v.Override != nil && v.Override.Has(key) }

// JobPods returns the pods of a Job.
func (v *Verdict) JobPods() (pods []*Verdict) {
	for _, child := range v.children {
		if v.Kind == facts.Job && child.Kind == facts.Pod {
			pods = append(pods, child)
		}
	}
	return pods
}

// Takes returns what goes with the object, directly or through others.
func (v *Verdict) Takes() []*Verdict {
	family := []*Verdict{v}
	for i := 0; i < len(family); i++ {
		for _, child := range family[i].children {
			if child.With == family[i] {
				family = append(family, child)
			}
		}
	}
	return family[1:]
}
