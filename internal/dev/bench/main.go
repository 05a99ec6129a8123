// Command bench measures pod-cleanup beside the alternatives, each on a fresh copy of the same cluster.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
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
	flag.IntVar(&b.rounds, "rounds", 3, "runs of which the best counts, against the floor")
	only := flag.String("only", "", "a regular expression for the workloads to run")
	slow := flag.Bool("slow", false, "also run plain kubectl and the TTL controller, which takes 20 minutes")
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
	lifted := b.podCleanup("pod-cleanup, limiter lifted", "CLEANUP_RATE=1000000", "CLEANUP_BURST=1000000", "CLEANUP_TIMEOUT=1h")
	standard := b.podCleanup("pod-cleanup, default rate")
	for _, step := range []func() error{
		func() error { return b.race(ctx, pods, lifted) },
		func() error { return b.each(ctx, pods, kubectl("--wait=false"), standard) },
		func() error { return b.race(ctx, jobs, lifted) },
		func() error { return b.each(ctx, jobs, standard) },
		func() error { return b.each(ctx, podWorkload("2,000 pods of 60 KB", 2000, 56_000), lifted) },
		func() error { return b.each(ctx, podWorkload("50,000 pods", 50_000, 0), lifted) },
		func() error { return b.each(ctx, podWorkload("100,000 pods", 100_000, 0), lifted) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if !*slow {
		return nil
	}
	// Both mostly wait on their own rate limits, so they can share the machine.
	var group errgroup.Group
	group.Go(func() error { return b.each(ctx, pods, kubectl()) })
	group.Go(func() error { return b.each(ctx, jobs, ttlController) })
	return group.Wait()
}

func (b bench) each(ctx context.Context, w workload, cleaners ...cleaner) error {
	for i := 0; i < len(cleaners) && b.only.MatchString(w.name); i++ {
		r, err := measure(ctx, w, cleaners[i])
		if err != nil {
			return err
		}
		r.print(w, cleaners[i])
	}
	return nil
}

// race runs the floor and the cleaner in turns, so that a slow minute falls on both.
func (b bench) race(ctx context.Context, w workload, c cleaner) error {
	if !b.only.MatchString(w.name) {
		return nil
	}
	cleaners := [2]cleaner{floor, c}
	var best [2]result
	var times [2][]time.Duration
	for round := range b.rounds {
		for i, c := range cleaners {
			r, err := measure(ctx, w, c)
			if err != nil {
				return err
			}
			peak := max(r.peakKiB, best[i].peakKiB)
			if times[i] = append(times[i], r.wall.Round(10*time.Millisecond)); round == 0 || r.wall < best[i].wall {
				best[i] = r
			}
			best[i].peakKiB = peak
		}
	}
	best[0].note = fmt.Sprint("best of ", times[0])
	best[1].note = fmt.Sprintf("%.2f × the floor, best of %v", best[1].wall.Seconds()/best[0].wall.Seconds(), times[1])
	for i, c := range cleaners {
		best[i].print(w, c)
	}
	return nil
}
