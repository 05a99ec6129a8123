package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pod-cleanup/internal/history"
)

// Release is the state of an installed CronJob.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Schedule  string `json:"schedule"`
	// DryRun is nil where it comes from a Secret or a ConfigMap.
	DryRun      *bool      `json:"dryRun"`
	Suspended   bool       `json:"suspended"`
	LastSuccess *time.Time `json:"lastSuccess"`
	// Problem says why its runs fail, where their newest pod shows that.
	Problem string `json:"problem,omitempty"`
	// LastRun is nil where the history can't say.
	LastRun *history.Run `json:"lastRun,omitempty"`

	// Failing is true where a run should have succeeded since the last that did.
	Failing bool      `json:"-"`
	Now     time.Time `json:"-"`
}

// Sentence says whether the release deletes at all.
func (r *Release) Sentence() string {
	text := "The release " + r.Namespace + "/" + r.Name + " " + r.state() + "."
	if r.LastRun != nil {
		text += " " + runWords(*r.LastRun, r.Now)
	}
	return text
}

func (r *Release) state() string {
	dry := r.DryRun != nil && *r.DryRun
	switch {
	case r.Suspended && dry:
		return "deletes nothing: it is suspended, and a dry run"
	case r.Suspended:
		return "deletes nothing: it is suspended"
	case dry && r.Failing:
		return "deletes nothing: it is a dry run. It also " + r.health()
	case dry:
		return "deletes nothing: it is a dry run"
	case r.DryRun == nil:
		return r.health() + ". Whether it is a dry run comes from a Secret or a ConfigMap, which is not read"
	}
	return r.health()
}

func (r *Release) health() string {
	see := ". " + strings.TrimRight(cmp.Or(r.Problem, "See the log of its last Job"), ". ")
	switch {
	case r.LastSuccess == nil && r.Failing:
		return "has never succeeded" + see
	case r.LastSuccess == nil:
		return "has not finished a run yet"
	case r.Failing:
		last := *r.LastSuccess
		return fmt.Sprintf("has not succeeded since %s, %s ago%s", last.Format(time.RFC3339), age(last, r.Now), see)
	}
	return "last succeeded " + age(*r.LastSuccess, r.Now) + " ago"
}
