package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
)

// Get reads one CronJob. It returns nil if there is none of that name.
func Get(ctx context.Context, reader *kube.Reader, name types.NamespacedName) (*Release, error) {
	cronJob, err := kube.CronJobs.Get(ctx, reader, name.Namespace, name.Name)
	switch {
	case kube.IsNotFoundOrConflict(err):
		return nil, nil
	case errors.Is(err, kube.ErrRefused):
		return nil, fmt.Errorf("%w. The chart's values rbac.viewers and history.readers give a group that permission", err)
	}
	return (*Release)(cronJob), err
}

// Find lists the releases in the whole cluster. If the user has no permission for that, the result is incomplete. It
// then has the releases that the user can read in the given namespaces, and the release that the README installs.
func Find(
	ctx context.Context, reader *kube.Reader, namespaces policy.Globs,
) (all []*Release, incomplete bool, err error) {
	all, err = list(ctx, reader, kube.AllNamespaces)
	if !errors.Is(err, kube.ErrRefused) {
		return all, false, err
	}
	all = nil
	names, err := expandGlobs(ctx, reader, namespaces)
	if err != nil {
		return nil, true, err
	}
	for _, namespace := range names {
		releases, err := list(ctx, reader, namespace)
		if isUnexpected(err) {
			return nil, true, err
		}
		all = append(all, releases...)
	}
	usual, err := Get(ctx, reader, invocation.UsualRelease)
	if isUnexpected(err) {
		return nil, true, err
	}
	isUsual := func(r *Release) bool { return r.String() == invocation.UsualRelease.String() }
	isInstalled := usual != nil && usual.isOurs()
	if isInstalled && !slices.ContainsFunc(all, isUsual) {
		all = append(all, usual)
	}
	return all, true, nil
}

// isUnexpected reports whether err is an error other than a lack of permission. A lack of permission only means that
// the user can't see those releases.
func isUnexpected(err error) bool { return err != nil && !errors.Is(err, kube.ErrRefused) }

func list(ctx context.Context, reader *kube.Reader, namespace string) (releases []*Release, err error) {
	_, err = kube.CronJobs.List(ctx, reader, kube.Where{Namespace: namespace}, func(cronJob *batchv1.CronJob) {
		if r := (*Release)(cronJob); r.isOurs() {
			releases = append(releases, r)
		}
	})
	return releases, err
}

// expandGlobs replaces each glob with the namespaces that match it, if the user has permission to list namespaces.
func expandGlobs(ctx context.Context, reader *kube.Reader, globs policy.Globs) (names []string, err error) {
	for _, glob := range globs {
		if (policy.Globs{glob}).Plain() {
			names = append(names, glob)
		}
	}
	if !globs.Plain() {
		_, err = kube.Namespaces.List(ctx, reader, kube.Where{}, func(ns *corev1.Namespace) {
			if globs.Match(ns.Name) {
				names = append(names, ns.Name)
			}
		})
	}
	if isUnexpected(err) {
		return nil, err
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
