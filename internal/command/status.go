package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/report"
)

// ErrUnhealthy is returned by "status" if a release does not work.
var ErrUnhealthy = errors.New("a release does not work")

// status prints a row even if the cluster can't be read, so that a loop over a fleet has one for each cluster.
func (c connection) status(ctx context.Context) error {
	c.introduce()
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	var status report.Status
	add := func(release *report.Release) {
		status.Releases = append(status.Releases, report.StatusRow{Context: c.Cluster.Name, Release: release})
	}
	for _, release := range c.ChosenReleases() {
		past, err := c.readHistory(ctx, release)
		health := c.health(ctx, release, past)
		switch {
		case health.Problem != "":
		case err != nil && release.HistoryConfigMap.Name != "":
			health.Problem = "Can't tell whether it is behind: " + err.Error()
		case health.DryRun == nil || release.Unreadable != nil:
			health.Problem = "Some of its settings come from elsewhere, and were not checked"
		}
		add(health)
	}
	unreachable := c.releases.searchErr
	if status.Releases == nil && c.releases.Incomplete {
		unreachable = errors.New("you may not list CronJobs. The chart's values rbac.viewers and history.readers " +
			"let a group read a release")
	}
	if unreachable != nil {
		add(&report.Release{State: report.Unreachable, Problem: unreachable.Error()})
	} else if status.Releases == nil {
		add(&report.Release{State: report.NotInstalled})
	}
	if c.Output == invocation.JSON {
		report.WriteJSON(c.Stdout, status)
	} else {
		fmt.Fprint(c.Stdout, status.Text())
	}
	switch {
	case unreachable != nil || ctx.Err() != nil:
		return Failure{context.Cause(ctx)}
	case !status.IsHealthy():
		return ErrUnhealthy
	}
	return nil
}

// health returns the health of a release. past is its history, and may be nil.
func (c connection) health(ctx context.Context, release *invocation.Release, past *history.History) *report.Release {
	cronJob := c.releases.cronJobs[release]
	health := cronJob.Health(time.Now(), past)
	if health.State == report.Failing {
		health.Problem = cronJob.Problem(ctx, c.client.Reader)
	}
	return health
}

// printHealth returns the health of a release, and prints a sentence if it does not work. It returns nil if
// release is nil.
func (c connection) printHealth(
	ctx context.Context, release *invocation.Release, past *history.History,
) *report.Release {
	if release == nil {
		return nil
	}
	health := c.health(ctx, release, past)
	if sentence := health.Sentence(); sentence != "" {
		c.printResult(sentence)
	}
	return health
}
