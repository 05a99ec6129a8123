package facts

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/catalog"
)

// OwnerRef is an owner that a command may read, in the namespace of its dependents.
type OwnerRef struct {
	Namespace string
	Owner
}

// OwnerState is the result of reading an owner. The states are ordered by how far the read got, so max of two states is
// the more informative one.
type OwnerState uint8

// The states. In every state except OwnerFinished, the owner protects its dependents.
const (
	NotRead OwnerState = iota
	Unreadable
	Missing // It was deleted, or replaced under the same name.
	OwnerNotFinished
	OwnerFinished
)

// WasRead is true if the API server has answered, even if only to say that there is no such owner.
func (s OwnerState) WasRead() bool { return s != NotRead && s != Unreadable }

// HistoryLimits are the numbers of finished Jobs that a CronJob keeps.
type HistoryLimits struct{ Successful, Failed int32 }

// OwnerStatus has everything that a command needs to know about an owner that it has read.
type OwnerStatus struct {
	State      OwnerState
	FinishedAt time.Time
	// Parent is the owner's own controller, if it has one. Only the filter --owner uses it.
	Parent *Owner
}

// owner has the fields that can show that an owner has finished. Times are strings, because an unknown kind may have
// anything there.
type owner struct {
	Metadata struct {
		UID             UID
		OwnerReferences []metav1.OwnerReference
		ManagedFields   []struct{ Time string }
	}
	Status members
}

// members are the members of a JSON object, not yet decoded.
type members map[string]json.RawMessage

// ReadOwner parses the JSON of the object that an ownerReference names. A field of an unexpected type is left empty.
func ReadOwner(reference Owner, body io.Reader) (OwnerStatus, error) {
	var o owner
	err := json.NewDecoder(body).Decode(&o)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return OwnerStatus{}, err
	}
	found := OwnerStatus{State: OwnerFinished, FinishedAt: o.finishTime(catalog.Find(reference.Kind).FinishedStatus())}
	found.Parent = (&Record{Owners: ownersOf(o.Metadata.OwnerReferences)}).MainOwner()
	switch {
	case o.Metadata.UID != reference.UID:
		return OwnerStatus{State: Missing}, nil
	case found.FinishedAt.IsZero():
		found.State = OwnerNotFinished
	}
	return found, nil
}

// at returns the string, number or boolean at a path such as state.phase, as text.
func (m members) at(path string) string {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		return strings.Trim(string(m[key]), `"`)
	}
	var inner members
	_ = json.Unmarshal(m[key], &inner) // If it is not an object, inner stays empty.
	return inner.at(rest)
}

// finishTime returns when the owner finished. It returns the zero time unless the status matches every part of ending.
func (o *owner) finishTime(ending catalog.FinishedStatus) time.Time {
	if ending.State != "" && !slices.Contains(ending.Final, o.Status.at(ending.State)) {
		return time.Time{}
	}
	changed := o.conditionTimes(ending.Conditions)
	switch {
	case ending.Conditions != nil && changed == nil:
		return time.Time{}
	case ending.Time != "":
		return parseTime(o.Status.at(ending.Time))
	case changed != nil:
		return slices.MaxFunc(changed, time.Time.Compare)
	}
	return o.lastWrite()
}

// conditionTimes returns the lastTransitionTime of each wanted condition that the owner has.
func (o *owner) conditionTimes(wanted []catalog.Condition) (times []time.Time) {
	var conditions []struct {
		catalog.Condition
		LastTransitionTime string
	}
	_ = json.Unmarshal(o.Status["conditions"], &conditions) // A field of another type stays empty.
	for _, c := range conditions {
		if slices.Contains(wanted, c.Condition) {
			times = append(times, cmp.Or(parseTime(c.LastTransitionTime), o.lastWrite()))
		}
	}
	return times
}

// lastWrite is used in place of a missing finish time, because the last write came no earlier than the finish.
func (o *owner) lastWrite() (at time.Time) {
	for _, write := range o.Metadata.ManagedFields {
		at = Later(at, parseTime(write.Time))
	}
	return at
}

// parseTime returns the zero time if the text is not a time.
func parseTime(text string) time.Time {
	parsed, _ := time.Parse(time.RFC3339, text)
	return timeOf(&metav1.Time{Time: parsed})
}
