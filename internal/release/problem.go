package release

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
)

// Problem says why the runs of a failing release do not succeed. It ignores failed reads, which only add detail.
func (r *Release) Problem(ctx context.Context, reader *kube.Reader) string {
	hasStartedRun := len(r.Status.Active) > 0 || r.lastRunFailed()
	if hasStartedRun {
		if problem := r.podProblem(ctx, reader); problem != "" {
			return problem
		}
	}
	for _, job := range r.Status.Active {
		if warning := r.lastWarning(ctx, reader, facts.UID(job.UID)); warning != "" {
			return "Its Job " + job.Name + " has a warning: " + warning
		}
	}
	warning := r.lastWarning(ctx, reader, facts.UID(r.UID))
	if cause, isCreation := strings.CutPrefix(warning, "Error creating job: "); isCreation {
		return "Its Jobs can't be created: " + cause
	}
	switch {
	case warning != "":
		return "Its CronJob has a warning: " + warning
	case hasStartedRun:
		return "Its last run has not succeeded: see the log of its last Job"
	}
	return "No run has been started: check the CronJob with kubectl describe"
}

func (r *Release) lastWarning(ctx context.Context, reader *kube.Reader, uid facts.UID) string {
	warning, _ := reader.LastWarning(ctx, facts.Version{Namespace: r.Namespace, UID: uid})
	return warning
}

// podProblem says why the newest pod of the release's runs is stuck, or why it failed.
func (r *Release) podProblem(ctx context.Context, reader *kube.Reader) (problem string) {
	var newest time.Time
	where := kube.Where{Namespace: r.Namespace, Labels: labels.Set(r.Spec.JobTemplate.Spec.Template.Labels).String()}
	_, _ = kube.Pods.List(ctx, reader, where, func(object *corev1.Pod) {
		pod := facts.Keys{}.Pod(object)
		isOfRelease := strings.HasPrefix(pod.Name, r.Name) && len(pod.Owners) > 0
		if !isOfRelease || object.CreationTimestamp.Time.Before(newest) {
			return
		}
		newest, problem = object.CreationTimestamp.Time, ""
		if pod.Obstacle != nil {
			stuck := report.StuckOf(pod, *pod.Obstacle)
			problem = fmt.Sprintf("Its pod %s is stuck: %s %s. %s", pod.Name, stuck.Subject, stuck.Message, stuck.Fix)
		} else if pod.Failure {
			problem = fmt.Sprintf("Its pod %s has failed (%s): see its log", pod.Name, pod.Cause())
		}
	})
	return problem
}
