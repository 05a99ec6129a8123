// Package release finds the CronJob of an installed release, and reads its settings and its health.
package release

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/config"
)

// Release is a CronJob that runs pod-cleanup.
type Release batchv1.CronJob

func (r *Release) String() string { return r.Namespace + "/" + r.Name }

func (r *Release) containers() []corev1.Container {
	return r.Spec.JobTemplate.Spec.Template.Spec.Containers
}

// isOurs recognises our CronJob by the fields that every version of the chart sets, with any values. The prefix
// CLEANUP_ is not enough, because another program's environment variables may have it too.
func (r *Release) isOurs() bool {
	return slices.ContainsFunc(r.containers(), func(c corev1.Container) bool {
		named := c.Name == "pod-cleanup" || strings.Contains(c.Image, "pod-cleanup")
		return named && slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool {
			return v.Name == config.Prefix+"DRY_RUN" || v.Name == config.Prefix+"TIMEOUT"
		})
	})
}
