package catalog

import (
	"slices"
	"strings"
)

// Class is what an owner does about a finished pod or Job that has gone.
type Class uint8

// The classes.
const (
	// Unknown is for a kind that is not in the catalog.
	Unknown Class = iota
	// Disposable means that it has no more use for a finished child.
	Disposable
	// UntilItEnds means that it needs its children until its own end.
	UntilItEnds
	// RunsAgain means that it replaces a child or runs it again, even after its end, or that it has no end.
	RunsAgain
	// NoClaim is for a second owner that only keeps books. It never guards what another owner controls.
	NoClaim
)

// Owner is one kind of owner.
type Owner struct {
	Kind Kind
	// Alike has more kinds of the same group that the row is true of, with spaces between them.
	Alike string
	Class Class
	// End is how the owner shows that it has ended, where it does.
	End *End
	// Note is a sentence that a person needs, and FailedNote one that is only for a child that has failed.
	Note, FailedNote string
}

// End is how an owner's status shows its end. All that is set must hold,
// since an owner that is being retried may still have a part of its old end.
type End struct {
	// State is a path in the status, such as state.phase, whose value must be one of Final.
	State string
	Final []string
	// One of the Conditions must be there.
	Conditions []Condition
	// Time is the path of the end's time. Without one, it is that of the condition, or else of the owner's last write.
	Time string
}

// Condition is the type and the status of one.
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
	rowsOf(UntilItEnds, untilTheyEnd),
	rowsOf(RunsAgain, runAgain),
	rowsOf(NoClaim, noClaim),
)

func rowsOf(class Class, rows []Owner) (all []Owner) {
	for _, row := range rows {
		for name := range strings.FieldsSeq(row.Kind.Short() + " " + row.Alike) {
			row.Kind, row.Class = Kind(strings.TrimSuffix(name+"."+row.Kind.Group(), ".")), class
			all = append(all, row)
		}
	}
	return all
}

// Find returns the row of a kind, in any letter case. That of an unknown kind has only the kind.
func Find(kind Kind) Owner {
	for i := range Owners {
		if Owners[i].Kind.Is(kind) {
			return Owners[i]
		}
	}
	return Owner{Kind: kind}
}

// Ending is the row's End or, where it has none, what the conventions of Kubernetes' API lead one to expect.
func (o Owner) Ending() End {
	if o.End != nil {
		return *o.End
	}
	return End{Conditions: anyTrue("Complete", "Completed", "Succeeded", "Failed")}
}

// NoteFor joins the sentences that apply to a child.
func (o Owner) NoteFor(failed bool) string {
	if !failed {
		return o.Note
	}
	return strings.TrimSpace(o.Note + " " + o.FailedNote)
}
