package survey

import (
	"errors"
	"slices"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/selection"
)

// Findings are the results of a survey, apart from its batches.
type Findings struct {
	Gaps
	// Now is the time at which the batches are evaluated.
	Now        time.Time
	Namespaces Namespaces
	// Read counts the namespaces whose lists were done, and Listed their objects.
	Read, Listed int
	FileBytes    int64
	// Warnings are about the last of the query's settings.
	Warnings   []config.Warning
	OwnerKinds config.SeenKinds
	Misses     []selection.Miss
	// Unseen has the selected names that no listed object has. See MissingNames.
	Unseen []string
}

// MissingNames lists the selected names that do not exist. After an incomplete read, that is unknown.
func (f Findings) MissingNames() []string {
	if !f.Complete() {
		return nil
	}
	return f.Unseen
}

// Gaps describes everything that could not be read or evaluated. It alone determines a command's "complete" field and
// its exit code.
type Gaps struct {
	Failures []Failure
	// Unevaluated counts, by namespace, the objects that were listed but never evaluated.
	Unevaluated map[string]int
	// OwnersUnread counts the owners that there was no time to read.
	OwnersUnread int
	// NoRoom says why some objects could not be stored. Cut says why the survey stopped early.
	NoRoom, Cut error
}

// Failure is a read that has failed permanently. Namespace is empty if the read was cluster-wide.
type Failure struct {
	Namespace string
	Err       error
}

// Failed reports whether a read has failed. Running out of time or memory does not count as a failure.
func (g Gaps) Failed() bool { return len(g.Failures) > 0 }

// Complete reports whether every object was evaluated with all the information that it needs.
func (g Gaps) Complete() bool { return !g.Failed() && len(g.Unevaluated) == 0 && g.OwnersUnread == 0 }

// Refused reports whether any read failed because the user lacks permission.
func (g Gaps) Refused() bool { return slices.ContainsFunc(g.Failures, Failure.Refused) }

// Refused reports whether the read failed because the user lacks permission.
func (f Failure) Refused() bool { return errors.Is(f.Err, kube.ErrRefused) }

// NothingRead reports whether a failure has left nothing to show.
func (f Findings) NothingRead() bool { return f.Failed() && f.Read == 0 }
