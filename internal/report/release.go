package report

import (
	"fmt"
	"strings"
	"time"

	"pod-cleanup/internal/history"
)

// State says in one word whether a release works.
type State string

// The possible states. A release is in the first state that applies to it.
const (
	Unreachable  State = "unreachable"
	NotInstalled State = "not-installed"
	Invalid      State = "invalid"
	Suspended    State = "suspended"
	Failing      State = "failing"
	DryRun       State = "dry-run"
	Behind       State = "behind"
	New          State = "new"
	OK           State = "ok"
)

// Release is the health of an installed CronJob.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	State     State  `json:"state"`
	Schedule  string `json:"schedule"`
	// DryRun is nil if the setting comes from a Secret or a ConfigMap.
	DryRun      *bool      `json:"dryRun"`
	Suspended   bool       `json:"suspended"`
	LastSuccess *time.Time `json:"lastSuccess"`
	// Problem says what is wrong, if the state alone does not.
	Problem string `json:"problem,omitempty"`
	// LastRun and DeletedToday are nil if they are not known from the history.
	LastRun      *history.Run `json:"lastRun,omitempty"`
	DeletedToday *int         `json:"deletedToday,omitempty"`

	Now time.Time `json:"-"`
}

// Sentence describes the state. It is empty for a release that works.
func (r *Release) Sentence() string {
	var state string
	switch r.State {
	case Invalid:
		state = "deletes nothing: its settings are invalid"
	case Suspended:
		state = "deletes nothing: it is suspended"
	case Failing:
		state = r.failure()
	case DryRun:
		state = "deletes nothing: it is a dry run"
	case Behind:
		state = "is behind"
	case New:
		state = "has not finished a run yet"
	default:
		return ""
	}
	text := "The release " + r.Namespace + "/" + r.Name + " " + state + "."
	if r.Problem != "" {
		text += " " + strings.TrimRight(r.Problem, ". ") + "."
	}
	lastRunFailed := r.LastRun != nil && !r.LastRun.Success
	if r.State == Failing && lastRunFailed {
		text += " " + runWords(*r.LastRun, r.Now)
	}
	return text
}

func (r *Release) failure() string {
	if r.LastSuccess == nil {
		return "has never succeeded"
	}
	since := *r.LastSuccess
	return fmt.Sprintf("has not succeeded since %s, %s ago", since.Format(time.RFC3339), age(since, r.Now))
}
