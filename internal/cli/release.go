package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/release"
)

// This file chooses the release that a command goes by.

// namedRelease returns the one that --from-cronjob or --installed names, or nil without those flags.
func (a *app) namedRelease(ctx context.Context) (*release.Release, error) {
	if a.flags.installed {
		return a.onlyRelease(ctx)
	}
	if a.flags.cronJob == "" {
		return nil, nil
	}
	named, err := a.getRelease(ctx, a.flags.cronJob)
	if err == nil && named == nil {
		err = failure{fmt.Errorf("the CronJob %s was not found: kubectl get cronjobs -A lists them", a.flags.cronJob)}
	}
	return named, err
}

// getRelease returns nil where there is no such CronJob.
func (a *app) getRelease(ctx context.Context, name string) (*release.Release, error) {
	target, err := config.ParseTarget(name, "")
	if err != nil || target.Name == "" || strings.Count(name, "/") != 1 {
		return nil, fmt.Errorf("no CronJob can be called %.200q: want NAMESPACE/NAME, such as ops/pod-cleanup", name)
	}
	c, err := a.connectWith(a.given.Parse())
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	found, err := release.Get(ctx, c.client.Reader, target.Namespace, target.Name)
	if err != nil {
		return nil, failure{err}
	}
	return found, nil
}

func (a *app) onlyRelease(ctx context.Context) (*release.Release, error) {
	c, err := a.connectWith(a.given.Parse())
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	const nameIt = "--from-cronjob NAMESPACE/NAME"
	switch releases, err := release.List(ctx, c.client.Reader, kube.AllNamespaces); {
	case errors.Is(err, kube.ErrRefused):
		const problem = "--installed must list all CronJobs, which you may not: name the release with %s (%w)"
		return nil, failure{fmt.Errorf(problem, nameIt, err)}
	case err != nil:
		return nil, failure{err}
	case len(releases) == 0:
		return nil, failure{errors.New("no release of pod-cleanup is installed. For another CronJob, use " + nameIt)}
	case len(releases) > 1:
		const problem = "%d releases are installed: %s. Name one with %s"
		return nil, failure{fmt.Errorf(problem, len(releases), release.Names(releases), nameIt)}
	default:
		return releases[0], nil
	}
}

// glanceTime is all that a hint may take.
const glanceTime = 5 * time.Second

// releaseHint names the releases that the user can see, and is empty where there are none. No failure matters here.
func (a *app) releaseHint(ctx context.Context, c connection) string {
	ctx, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	releases, err := release.List(ctx, c.client.Reader, kube.AllNamespaces)
	if errors.Is(err, kube.ErrRefused) {
		releases, _ = release.List(ctx, c.client.Reader, a.access.Namespace())
	}
	switch {
	case len(releases) == 0:
		return ""
	case len(releases) == 1 && err == nil:
		return "For those of the release " + releases[0].String() + ", add --installed."
	}
	return "For those of a release, add --from-cronjob with " + release.Names(releases) + "."
}
