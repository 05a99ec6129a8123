// Command bench measures pod-cleanup beside the alternatives, each on a fresh copy of the same cluster.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"pod-cleanup/internal/dev/testcluster"
)

type bench struct {
	binary string
	only   *regexp.Regexp
	rounds int
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	flag.StringVar(&b.binary, "binary", "", "the pod-cleanup to measure")
	flag.IntVar(&b.rounds, "rounds", 3, "pairs of runs against the floor, of which the median counts")
	only := flag.String("only", "", "a regular expression for the rows to run, matched against \"workload, cleaner\"")
	slow := flag.Bool("slow", false, "also run plain kubectl, the TTL controller, and the default rate on a million pods")
	flag.Parse()
	if b.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	if runtime.GOOS != "linux" || !testcluster.HasControllers() {
		return errors.New("it needs Linux, and a kube-controller-manager")
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()

	fmt.Printf("%d cores, %s/%s, %s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Println("| Workload | Cleaner | Time | CPU | Peak RSS | Requests | Also |\n|---|---|--:|--:|--:|--:|---|")
	pods, jobs := podWorkload("5,000 pods", 5000, 0), jobWorkload("5,000 Jobs", 5000)
	noLimit := []string{"CLEANUP_RATE=1000000", "CLEANUP_BURST=1000000", "CLEANUP_TIMEOUT=1h"}
	unlimited := b.podCleanup("pod-cleanup, no rate limit", noLimit...)
	withOwners := b.podCleanup("pod-cleanup, no rate limit, with finishedOwners and a pendingTTL",
		append(noLimit, "CLEANUP_FINISHED_OWNERS=Workflow.argoproj.io", "CLEANUP_PODS_PENDING_TTL=1h")...)
	standard := b.podCleanup("pod-cleanup, default rate")
	for _, step := range []func() error{
		func() error { return b.race(ctx, pods, unlimited) },
		func() error { return b.each(ctx, pods, kubectl("--wait=false"), standard) },
		func() error { return b.race(ctx, jobs, unlimited) },
		func() error { return b.each(ctx, jobs, standard) },
		func() error { return b.each(ctx, podWorkload("2,000 pods of 60 KB", 2000, 56_000), unlimited) },
		func() error {
			return b.each(ctx, ownerWorkload("5,000 pods, each with an owner of 200 KB", 5000, 200_000), withOwners)
		},
		func() error { return b.each(ctx, podWorkload("100,000 pods", 100_000, 0), unlimited) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, row := range []struct {
		shape
		size int
	}{
		{evicted, 100_000}, {failedJobs, 100_000}, {awkward, 100_000}, {scattered, 100_000}, {inJSON, 100_000}, {deep, 100_000}, {crowded, 2000},
		{evicted, 1_000_000}, {failedJobs, 1_000_000}, {awkward, 1_000_000},
	} {
		if err := b.large(ctx, row.shape, row.size, unlimited, false); err != nil {
			return err
		}
	}
	for _, sh := range []shape{steps, pending} {
		if err := b.large(ctx, sh, 100_000, withOwners, false); err != nil {
			return err
		}
	}
	if !*slow {
		return nil
	}
	// These mostly wait on their own rate limits, so they can share the machine.
	var group errgroup.Group
	group.Go(func() error { return b.each(ctx, pods, kubectl()) })
	group.Go(func() error { return b.each(ctx, jobs, ttlController) })
	group.Go(func() error { return b.large(ctx, evicted, 1_000_000, standard, true) })
	return group.Wait()
}

func (b bench) each(ctx context.Context, w workload, cleaners ...cleaner) error {
	for _, c := range cleaners {
		if !b.only.MatchString(w.name + ", " + c.name) {
			continue
		}
		r, err := measure(ctx, w, c)
		if err != nil {
			return err
		}
		r.print(w, c)
	}
	return nil
}

// race runs the floor and the cleaner in turns, so that a slow minute falls on both.
func (b bench) race(ctx context.Context, w workload, c cleaner) error {
	if !b.only.MatchString(w.name + ", " + c.name) {
		return nil
	}
	cleaners := [2]cleaner{floor, c}
	var results [2][]result
	for range b.rounds {
		for i, c := range cleaners {
			r, err := measure(ctx, w, c)
			if err != nil {
				return err
			}
			results[i] = append(results[i], r)
		}
	}
	base, ours := median(results[0]), median(results[1])
	ours.note = fmt.Sprintf("%.2f × the floor, %s", ours.wall.Seconds()/base.wall.Seconds(), ours.note)
	base.print(w, floor)
	ours.print(w, c)
	return nil
}

// median returns the round with the middle time, and gives it the highest peak of all.
func median(rounds []result) result {
	var times []time.Duration
	peak := 0
	for _, r := range rounds {
		times, peak = append(times, r.wall.Round(10*time.Millisecond)), max(peak, r.peakKiB)
	}
	slices.SortFunc(rounds, func(a, b result) int { return cmp.Compare(a.wall, b.wall) })
	middle := rounds[len(rounds)/2]
	middle.peakKiB, middle.note = peak, fmt.Sprint("median of ", times)
	return middle
}
