package release

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/report"
)

// IsSuspended reports whether the CronJob starts no runs.
func (r *Release) IsSuspended() bool { return ptr.Deref(r.Spec.Suspend, false) }

// Health reports whether the release works. past may be nil. For a failing release, Problem finds the cause.
func (r *Release) Health(now time.Time, past *history.History) *report.Release {
	health := &report.Release{
		Namespace: r.Namespace,
		Name:      r.Name,
		Schedule:  facts.Text(r.Spec.Schedule),
		Suspended: r.IsSuspended(),
		Now:       now,
	}
	if succeeded := r.lastSuccess(); !succeeded.IsZero() {
		health.LastSuccess = &succeeded
	}
	if values, unread, _ := r.read(); !unread.DryRun.IsGiven() {
		c, err := config.Values{DryRun: values.DryRun}.Parse()
		health.DryRun = new(err != nil || c.DryRun)
	}
	var runs []history.Run
	if past != nil {
		runs = past.Runs
		health.DeletedToday = new(deletedOn(now, past))
	}
	if len(runs) > 0 {
		health.LastRun = &runs[len(runs)-1]
	}

	switch invalid := r.checkSettings(); {
	case invalid != nil:
		health.State, health.Problem = report.Invalid, facts.Sanitize(invalid.Error(), math.MaxInt)
	case r.IsSuspended():
		health.State = report.Suspended
	case r.lastRunFailed() || r.isOverdue(r.lastSuccess(), now):
		health.State = report.Failing
	case ptr.Deref(health.DryRun, false):
		health.State = report.DryRun
	case isBehind(runs):
		health.State = report.Behind
		remaining := report.Plural(health.LastRun.Remaining, "object")
		health.Problem = "Its last three runs all left work, and the last one left " + remaining
	case health.LastSuccess == nil:
		health.State = report.New
	default:
		health.State = report.OK
	}
	return health
}

func (r *Release) lastSuccess() time.Time {
	return ptr.Deref(r.Status.LastSuccessfulTime, metav1.Time{}).UTC()
}

func (r *Release) lastRunFailed() bool {
	return len(r.Status.Active) == 0 && ptr.Deref(r.Status.LastScheduleTime, metav1.Time{}).After(r.lastSuccess())
}

func isBehind(runs []history.Run) bool {
	const inARow = 3
	leftNothing := func(run history.Run) bool { return run.Remaining == 0 }
	return len(runs) >= inARow && !slices.ContainsFunc(runs[len(runs)-inARow:], leftNothing)
}

func deletedOn(now time.Time, past *history.History) (deleted int) {
	for day, count := range past.Counts {
		if day == history.DayOf(day.Namespace, now) {
			deleted += count.Deleted
		}
	}
	return deleted
}

// checkSettings returns the error with which every run would exit, or nil. It can't check settings that come from a
// Secret, a ConfigMap or arguments.
func (r *Release) checkSettings() error {
	if _, err := r.container(); err != nil {
		return nil //nolint:nilerr // Its settings are unknown, and so may be valid.
	}
	values, unread, err := r.read()
	if err != nil {
		return err
	}
	if len(unread.Of(config.Decides).Given()) > 0 {
		_, err = values.Parse()
	} else {
		_, err = values.Load()
	}
	return err
}

// isOverdue reports whether the first run after the last success should have finished by now. This also detects runs
// that never start, which the CronJob's status does not show.
func (r *Release) isOverdue(succeeded, now time.Time) bool {
	const timeToStart, usualDeadline = 5 * 60, 15 * 60 // in seconds
	spec := r.Spec.Schedule
	if !strings.Contains(spec, "TZ=") {
		spec = "TZ=" + cmp.Or(ptr.Deref(r.Spec.TimeZone, ""), "UTC") + " " + spec
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return false
	}
	next := schedule.Next(facts.Later(r.CreationTimestamp.Time, succeeded))
	deadline := ptr.Deref(r.Spec.JobTemplate.Spec.ActiveDeadlineSeconds, usualDeadline)
	neverRuns := next.IsZero() // such as on 31 February
	secondsSinceStart := now.Unix() - next.Unix() - timeToStart
	return neverRuns || secondsSinceStart > deadline
}
