package policy

import "time"

// Source is where the pin, annotation or TTL behind a ruling was found.
type Source uint8

// The sources.
const (
	FromSettings Source = iota + 1
	FromObject
	FromJob
	FromNamespace
)

// String names the place as seen from the object.
func (s Source) String() string {
	return [...]string{FromSettings: "the settings", FromObject: "it", FromJob: "its Job", FromNamespace: "its namespace"}[s]
}

// Key is the name of a setting, an annotation or a field: what a person edits to change a verdict.
type Key string

// Ruling is what a rule says of an object. The zero ruling says nothing, and keeps.
type Ruling struct {
	Reason Reason
	Source Source
	// Capped is true where maxTTL has shortened the TTL that Key states.
	Capped bool
	// OwnerState is for Owned, where the owner's kind is in finishedOwners.
	OwnerState OwnerState
	Key        Key // where a setting, an annotation or a field decided
	// TTL and Due are set where a clock decided.
	TTL TTL
	Due time.Time

	Mistake  Mistake // for BadAnnotation
	Claimant *Owner  // for Owned: the owner that may need it, or nil where a manager does
	Holder   *Record // for HeldByPod: what must stay
}

// Verdict is the ruling on one record.
type Verdict struct {
	*Record
	Ruling
	Job  *Verdict // a pod's Job, if that still exists
	With *Verdict // the owner that goes, and takes this object with it

	terms    *terms
	ownerEnd *time.Time // the latest among its owners in finishedOwners
	children []*Verdict
}

// IsDue reports whether the object gets a DELETE.
func (v *Verdict) IsDue() bool { return meanings[v.Reason].effect == deletes }

// IsHistory reports whether only its CronJob keeps this Job.
func (v *Verdict) IsHistory() bool { return v.Claimant != nil && v.Claimant.Kind == CronJobOwner }

// IsKept reports whether the object outlives the run.
func (v *Verdict) IsKept() bool { return !v.IsDue() && v.With == nil }

// holdsOwners reports whether the object must stay, and so must all that owns it:
// someone asked for that, or it is a Job that may have been running while the pods were listed.
func (v *Verdict) holdsOwners(now time.Time) bool {
	switch {
	case v.Kind == Job && (!v.Ended() || v.Finished.After(now)):
		return true
	case v.Outcome == NotFinished:
		return false
	}
	effect := meanings[v.Reason].effect
	return effect == holds || (effect == holdsIfStated && v.Source == FromObject)
}

// waitsOnSettings reports whether only a TTL from the settings keeps the object.
func (v *Verdict) waitsOnSettings() bool { return v.Reason == Waiting && v.Source == FromSettings }

// clockStart is when the object stopped being needed. A Job's attempts are needed
// until the Job ends, and the children of a workflow until that does.
func (v *Verdict) clockStart() time.Time {
	start := v.Finished
	if v.Outcome == Pending {
		start = v.Idle.Since
	}
	if v.Job != nil && v.Outcome != Disrupted && v.Job.Finished.After(start) {
		start = v.Job.Finished
	}
	if v.ownerEnd != nil && v.ownerEnd.After(start) {
		start = *v.ownerEnd
	}
	return start
}
