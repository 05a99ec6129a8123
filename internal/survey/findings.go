package survey

import (
	"errors"
	"slices"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/selection"
)

// Findings are what a survey has found besides its shares.
type Findings struct {
	Gaps
	// Now is the time by which the shares are judged.
	Now        time.Time
	Namespaces Namespaces
	// Read counts the namespaces whose lists were done, and Listed their objects.
	Read, Listed int
	FileBytes    int64
	// Warnings are those that the last of the settings earn.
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

// Gaps is all that could not be read or judged. It is the one source of a command's "complete" and of its exit code.
type Gaps struct {
	Failures []Failure
	// Unjudged counts, by namespace, the objects that were listed and have been in no share.
	Unjudged map[string]int
	// OwnersUnread counts those that there was no time for.
	OwnersUnread int
	// NoRoom says why some objects could not be held, and Cut why the survey had to stop.
	NoRoom, Cut error
}

// Failure is a read that has failed for good. The namespace is empty where it was cluster-wide.
type Failure struct {
	Namespace string
	Err       error
}

// Failed reports whether something went wrong. To run out of time or room is not that.
func (g Gaps) Failed() bool { return len(g.Failures) > 0 }

// Complete reports whether every object got its true verdict.
func (g Gaps) Complete() bool { return !g.Failed() && len(g.Unjudged) == 0 && g.OwnersUnread == 0 }

// Refused reports whether the user lacks the right to some read.
func (g Gaps) Refused() bool { return slices.ContainsFunc(g.Failures, Failure.Refused) }

// Refused reports whether the user lacks the right to that read.
func (f Failure) Refused() bool { return errors.Is(f.Err, kube.ErrRefused) }

// NothingRead reports whether a failure has left nothing to show.
func (f Findings) NothingRead() bool { return f.Failed() && f.Read == 0 }
