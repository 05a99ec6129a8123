// Package release is an installed release: finding its CronJob, its settings and its health.
package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
)

// Release is the CronJob of one.
type Release batchv1.CronJob

func (r *Release) String() string { return r.Namespace + "/" + r.Name }

func (r *Release) containers() []corev1.Container {
	return r.Spec.JobTemplate.Spec.Template.Spec.Containers
}

// isOurs goes by what every version of the chart has, whatever its values. Another program's
// variables may begin with CLEANUP_ too, so those alone don't do.
func (r *Release) isOurs() bool {
	return slices.ContainsFunc(r.containers(), func(c corev1.Container) bool {
		named := c.Name == "pod-cleanup" || strings.Contains(c.Image, "pod-cleanup")
		return named && slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool {
			return v.Name == config.Prefix+"DRY_RUN" || v.Name == config.Prefix+"TIMEOUT"
		})
	})
}

// Get returns nil where there is no such CronJob.
func Get(ctx context.Context, reader *kube.Reader, namespace, name string) (*Release, error) {
	cronJob, err := kube.CronJobs.Get(ctx, reader, namespace, name)
	switch {
	case errors.Is(err, kube.ErrGone):
		return nil, nil
	case errors.Is(err, kube.ErrRefused):
		return nil, fmt.Errorf("%w. The chart's value rbac.viewers gives a group that right", err)
	}
	return (*Release)(cronJob), err
}

// List returns the releases of a namespace, or of all.
func List(ctx context.Context, reader *kube.Reader, namespace string) (releases []*Release, err error) {
	_, err = kube.CronJobs.List(ctx, reader, kube.Where{Namespace: namespace}, func(cronJob *batchv1.CronJob) {
		if r := (*Release)(cronJob); r.isOurs() {
			releases = append(releases, r)
		}
	})
	return releases, err
}

// Names names the first ten.
func Names(releases []*Release) string {
	const shown = 10
	var names []string
	for _, r := range releases[:min(len(releases), shown)] {
		names = append(names, r.String())
	}
	if len(releases) > shown {
		names = append(names, "others")
	}
	return strings.Join(names, ", ")
}
