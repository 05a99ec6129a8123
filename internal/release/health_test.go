package release

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
		want                                 string
	}{
		"over a weekend":              {weekdays, "", 99, 71, 71, 0, "last succeeded"},
		"where it is Monday noon":     {weekdays, "Asia/Tokyo", 99, never, 71, 0, "has not succeeded since"},
		"during a run":                {hourly, "", 99, 0, 1, 1, "last succeeded"},
		"during a run after failures": {hourly, "", 99, 0, 3, 1, "has not succeeded"},
		"after one failure":           {hourly, "", 99, 0, 1, 0, "has not succeeded"},
		"never started":               {hourly, "", 5, never, never, 0, "has never succeeded"},
		"just installed":              {weekdays, "", 5, never, never, 0, "has not finished a run yet"},
	} {
		r := withContainers(corev1.Container{Env: env("CLEANUP_DRY_RUN", " False")})
		r.CreationTimestamp, r.Spec.Schedule, r.Spec.TimeZone = *ago(c.created), c.schedule, &c.zone
		r.Status.LastScheduleTime, r.Status.LastSuccessfulTime = ago(c.started), ago(c.succeeded)
		r.Status.Active = make([]corev1.ObjectReference, c.running)
		if got := r.Health(monday).Sentence(); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}
