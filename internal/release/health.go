package release

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
)

// IsSuspended reports whether the CronJob starts no runs.
func (r *Release) IsSuspended() bool { return ptr.Deref(r.Spec.Suspend, false) }

// Health says whether the release deletes at all.
func (r *Release) Health(now time.Time) *report.Release {
	succeeded := ptr.Deref(r.Status.LastSuccessfulTime, metav1.Time{}).UTC()
	lastRunFailed := len(r.Status.Active) == 0 && ptr.Deref(r.Status.LastScheduleTime, metav1.Time{}).After(succeeded)
	health := &report.Release{
		Namespace: r.Namespace,
		Name:      r.Name,
		Schedule:  facts.Text(r.Spec.Schedule),
		Suspended: r.IsSuspended(),
		Failing:   lastRunFailed || r.isOverdue(succeeded, now),
		Now:       now,
	}
	if !succeeded.IsZero() {
		health.LastSuccess = &succeeded
	}
	if values, unread, _ := r.read(); !unread.DryRun.IsGiven() { // the command has reported any error
		c, err := config.Values{DryRun: values.DryRun}.Parse()
		health.DryRun = new(err != nil || c.DryRun)
	}
	return health
}

// isOverdue reports whether the first run after the last success should have ended by now.
// That also shows runs that are not started at all, of which the status says nothing.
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
	return !next.IsZero() && now.Unix()-next.Unix()-timeToStart > deadline
}

// Problem says what holds up the newest pod of the release's runs, or why it failed. It is empty where we can't tell.
func (r *Release) Problem(ctx context.Context, reader *kube.Reader) (problem string) {
	var newest time.Time
	where := kube.Where{Namespace: r.Namespace, Labels: labels.Set(r.Spec.JobTemplate.Spec.Template.Labels).String()}
	_, _ = kube.Pods.List(ctx, reader, where, func(object *corev1.Pod) { // it is only a detail
		pod := facts.Keys{}.Pod(object)
		if !strings.HasPrefix(pod.Name, r.Name) || len(pod.Owners) == 0 || object.CreationTimestamp.Time.Before(newest) {
			return
		}
		newest, problem = object.CreationTimestamp.Time, ""
		if pod.Obstacle != nil {
			stuck := report.StuckOf(pod, *pod.Obstacle)
			problem = fmt.Sprintf("Its pod %s is stuck: %s %s. %s", pod.Name, stuck.Subject, stuck.Message, stuck.Remedy)
		} else if pod.Failure {
			problem = fmt.Sprintf("Its pod %s has failed (%s): see its log", pod.Name, pod.Cause())
		}
	})
	return problem
}
