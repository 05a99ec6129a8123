package catalog

import (
	"slices"
	"strings"
)

// Class says how an owner reacts when one of its finished pods or Jobs is deleted.
type Class uint8

// The classes.
const (
	// Unknown is for a kind that is not in the catalog.
	Unknown Class = iota
	// Disposable means that the owner does not need its finished dependents.
	Disposable
	// UntilFinished means that the owner needs its dependents until the owner itself has finished.
	UntilFinished
	// RunsAgain means that the owner replaces a deleted dependent or runs it again, even after the owner has finished,
	// or that the owner never finishes.
	RunsAgain
	// Bookkeeping is for an additional owner that only tracks the object. It does not protect an object that another
	// owner controls.
	Bookkeeping
)

// Owner is one kind of owner.
type Owner struct {
	Kind Kind
	// OtherKinds lists other kinds in the same group to which the row applies, separated by spaces.
	OtherKinds string
	Class      Class
	// Finished describes how the owner shows that it has finished. It is nil if the owner does not show that.
	Finished *FinishedStatus
	// Note is a sentence that is shown to the user. FailedNote is shown only for a dependent that has failed.
	Note, FailedNote string
	// Risk says what is lost if the user allows this kind. Such a kind is never in the values file of overview.
	Risk string
}

// FinishedStatus describes how an owner's status shows that it has finished. Every field that is set must match,
// because an owner that is being retried may still have some of its old status.
type FinishedStatus struct {
	// State is a path in the status, such as state.phase, whose value must be one of Final.
	State string
	Final []string
	// If Conditions is set, the status must have one of them.
	Conditions []Condition
	// Time is the path of the finish time. If it is empty, the time of the condition is used, or else that of the
	// owner's last write.
	Time string
}

// Condition is the type and the status of a status condition.
type Condition struct{ Type, Status string }

func anyTrue(types ...string) (conditions []Condition) {
	for _, name := range types {
		conditions = append(conditions, Condition{name, "True"})
	}
	return conditions
}

func values(all ...string) []string { return all }

// Owners lists the kinds that we know.
var Owners = slices.Concat(
	rowsOf(Disposable, disposable),
	rowsOf(UntilFinished, untilFinished),
	rowsOf(RunsAgain, runAgain),
	rowsOf(Bookkeeping, bookkeeping),
)

func rowsOf(class Class, rows []Owner) (all []Owner) {
	for _, row := range rows {
		for name := range strings.FieldsSeq(row.Kind.Short() + " " + row.OtherKinds) {
			row.Kind, row.Class = Kind(strings.TrimSuffix(name+"."+row.Kind.Group(), ".")), class
			all = append(all, row)
		}
	}
	return all
}

// Find returns the row of a kind, in any letter case. For an unknown kind, only the row's kind is set.
func Find(kind Kind) Owner {
	for i := range Owners {
		if Owners[i].Kind.Is(kind) {
			return Owners[i]
		}
	}
	return Owner{Kind: kind}
}

// FinishedStatus returns o.Finished or, if that is nil, the conditions that Kubernetes' API conventions suggest.
func (o Owner) FinishedStatus() FinishedStatus {
	if o.Finished != nil {
		return *o.Finished
	}
	return FinishedStatus{Conditions: anyTrue("Complete", "Completed", "Succeeded", "Failed")}
}

// NoteFor joins the notes that apply to a dependent.
func (o Owner) NoteFor(failed bool) string {
	if !failed {
		return o.Note
	}
	return strings.TrimSpace(o.Note + " " + o.FailedNote)
}
