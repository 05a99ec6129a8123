package main

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
)

var (
	noLimit = []string{"CLEANUP_RATE=1000000", "CLEANUP_BURST=1000000", "CLEANUP_TIMEOUT=1h"}

	fivePods   = podWorkload("5,000 pods", 5000, 0)
	fiveJobs   = jobWorkload("5,000 Jobs", 5000)
	slowServer = podWorkload("2,000 pods, 60 DELETEs a second", 2000, 0)
	farPods    = podWorkload("5,000 pods, 30 ms each way", 5000, 0)
)

func (b bench) onTheRealServer(ctx context.Context) error {
	unlimited := b.podCleanup("a run, no rate limit", noLimit)
	withOwners := b.podCleanup(unlimited.name, slices.Concat(noLimit, steps.settings))
	standard := b.podCleanup("a run, default rate", nil)
	backlog := podWorkload("100,000 pods", 100_000, 0)
	workflows := ownerWorkload("5,000 pods, each with an owner of 200 KB", 5000, 200_000)
	for _, step := range []func() error{
		func() error { return b.race(ctx, fivePods, kubectl("--wait=false"), b.deleteCommand("pods")) },
		func() error { return b.race(ctx, fiveJobs, kubectl("--wait=false"), b.deleteCommand("jobs")) },
		func() error { return b.each(ctx, slowServer, onSlowServer(b.deleteCommand("pods"))) },
		func() error { return b.race(ctx, fivePods, floor, unlimited) },
		func() error { return b.each(ctx, fivePods, standard) },
		func() error { return b.race(ctx, fiveJobs, floor, unlimited) },
		func() error { return b.each(ctx, fiveJobs, standard) },
		func() error { return b.each(ctx, usualWorkload(0), standard) },
		func() error { return b.each(ctx, usualWorkload(100), standard) },
		func() error {
			// With --defaults it does not look for releases, as a scheduled run does not.
			dryRun := b.podCleanup("a dry run", nil, "--dry-run", "--defaults")
			return b.raceToLook(ctx, usualWorkload(100), kubectlList, dryRun)
		},
		func() error {
			return b.raceOnce(ctx, farPods, farAway(kubectl("--wait=false")), farAway(b.deleteCommand("pods")))
		},
		func() error { return b.each(ctx, podWorkload("2,000 pods of 60 KB", 2000, 56_000), unlimited) },
		func() error { return b.each(ctx, workflows, withOwners) },
		func() error {
			return b.raceToLook(ctx, backlog, bareList, b.podCleanup("overview", noLimit, "overview"))
		},
		func() error { return b.each(ctx, backlog, unlimited) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) onTheSyntheticServer(ctx context.Context) error {
	for _, size := range []int{100_000, 1_000_000} {
		for _, sh := range []shape{evicted, failedJobs, awkward, scattered, inJSON, deep, steps, pending} {
			if err := b.everyCommand(ctx, sh, size); err != nil {
				return err
			}
		}
	}
	chosen := b.podCleanup("delete", noLimit, "delete", "--cause=Evicted", "--yes")
	for _, size := range []int{100_000, 1_000_000} {
		row := largeRow{shape: evicted, size: size, due: allDue, cleaner: chosen, deletes: true, clears: true}
		if err := b.large(ctx, row); err != nil {
			return err
		}
	}
	fewer := alone.with(alone.name, func(s *shape) { s.namespaces = 10_000 })
	for _, row := range []largeRow{
		{shape: unlike, size: 100_000, cleaner: b.podCleanup("explain -A", noLimit, "explain", "-A")},
		{shape: keptJobs, size: 100_000, cleaner: b.podCleanup("explain -A", noLimit, "explain", "-A")},
		{shape: keptJobs, size: 100_000, cleaner: b.podCleanup("overview", noLimit, "overview")},
		{shape: fewer, size: 10_000, cleaner: b.podCleanup("delete --dry-run", noLimit, "delete", "-A", "--dry-run")},
		{shape: alone, size: 30_000, cleaner: b.podCleanup("delete --dry-run", noLimit, "delete", "-A", "--dry-run")},
	} {
		row.due = allDue
		if err := b.large(ctx, row); err != nil {
			return err
		}
	}
	return errors.Join(
		b.everyCommand(ctx, alone, 30_000),
		b.everyCommand(ctx, crowded, 2000),
		b.everyCommand(ctx, escaped, 10_000),
		b.everyCommand(ctx, hugeJob, 1+hugeJobPods),
	)
}

func (b bench) everyCommand(ctx context.Context, sh shape, size int) error {
	settings := slices.Concat(noLimit, sh.settings)
	run := b.podCleanup("a run", slices.Concat(settings, []string{withHistory}))
	for _, due := range []dueness{allDue, noneDue} {
		for _, row := range []largeRow{
			{cleaner: run, deletes: due == allDue, clears: due == allDue},
			{cleaner: b.podCleanup("a dry run", settings, "--dry-run")},
			{cleaner: b.podCleanup("overview", settings, "overview")},
			{cleaner: b.podCleanup("diff", settings, "diff", "--pods-disrupted-ttl=never", "--jobs-failed-ttl=1h", "-o=json")},
		} {
			row.shape, row.size, row.due = sh, size, due
			if err := b.large(ctx, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// mostlyWaiting has the rows that mostly wait for their own rate limits, so they can run at the same time.
func (b bench) mostlyWaiting(ctx context.Context) error {
	standard := b.podCleanup("a run, default rate", nil)
	var group errgroup.Group
	group.Go(func() error { return b.each(ctx, fivePods, kubectl()) })
	group.Go(func() error { return b.each(ctx, fiveJobs, ttlController) })
	group.Go(func() error {
		return b.large(ctx, largeRow{shape: evicted, size: 1_000_000, due: allDue, cleaner: standard, deletes: true})
	})
	return group.Wait()
}
