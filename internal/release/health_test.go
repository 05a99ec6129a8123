package release

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/report"
)

func TestWhetherAReleaseWorks(t *testing.T) {
	monday := time.Date(2026, time.March, 2, 2, 0, 0, 0, time.UTC)
	const weekdays, hourly, never = "0 3 * * 1-5", "@hourly", -1
	ago := func(hours int) *metav1.Time {
		if hours == never {
			return nil
		}
		return new(metav1.NewTime(monday.Add(-time.Duration(hours) * time.Hour)))
	}
	for name, c := range map[string]struct {
		schedule, zone                       string
		created, started, succeeded, running int
		want                                 report.State
	}{
		"over a weekend":              {weekdays, "", 99, 71, 71, 0, report.OK},
		"where it is Monday noon":     {weekdays, "Asia/Tokyo", 99, never, 71, 0, report.Failing},
		"during a run":                {hourly, "", 99, 0, 1, 1, report.OK},
		"during a run after failures": {hourly, "", 99, 0, 3, 1, report.Failing},
		"after one failure":           {hourly, "", 99, 0, 1, 0, report.Failing},
		"never started":               {hourly, "", 5, never, never, 0, report.Failing},
		"on a day that never comes":   {"0 0 31 2 *", "", 5, never, never, 0, report.Failing},
		"just installed":              {weekdays, "", 5, never, never, 0, report.New},
	} {
		r := withContainers(corev1.Container{Env: env("CLEANUP_DRY_RUN", " False")})
		r.CreationTimestamp, r.Spec.Schedule, r.Spec.TimeZone = *ago(c.created), c.schedule, &c.zone
		r.Status.LastScheduleTime, r.Status.LastSuccessfulTime = ago(c.started), ago(c.succeeded)
		r.Status.Active = make([]corev1.ObjectReference, c.running)
		if got := r.Health(monday, nil).State; got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTheFirstStateThatAppliesIsShown(t *testing.T) {
	now := time.Now()
	r := withContainers(corev1.Container{Env: env("CLEANUP_DRY_RUN", "true", "CLEANUP_LABEL_SELECTOR", "a in (b")})
	r.CreationTimestamp.Time, r.Spec.Schedule, r.Spec.Suspend = now, "@hourly", new(true)
	r.Status.LastScheduleTime = new(metav1.NewTime(now))
	past := &history.History{Runs: []history.Run{{Remaining: 1}, {Remaining: 2}, {Remaining: 3}}}
	variables := &r.containers()[0].Env
	for _, step := range []struct {
		want   report.State
		repair func()
	}{
		{report.Invalid, func() { *variables = env("CLEANUP_DRY_RUN", "true") }},
		{report.Suspended, func() { r.Spec.Suspend = nil }},
		{report.Failing, func() { r.Status.LastScheduleTime = nil }},
		{report.DryRun, func() { *variables = env("CLEANUP_DRY_RUN", "false") }},
		{report.Behind, func() { past.Runs[0].Remaining = 0 }},
		{report.New, func() { r.Status.LastSuccessfulTime = new(metav1.NewTime(now)) }},
		{report.OK, func() {}},
	} {
		if health := r.Health(now, past); health.State != step.want || (health.Sentence() == "") != (step.want == report.OK) {
			t.Fatalf("it is %s, want %s: %s", health.State, step.want, health.Sentence())
		}
		step.repair()
	}
}
