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

	"pod-cleanup/internal/dev/testcluster"
)

type bench struct {
	binary, spoolDir string
	only             *regexp.Regexp
	rounds           int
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
	flag.StringVar(&b.spoolDir, "spool", "/var/tmp", "a folder on a disk, for pod-cleanup's temporary file")
	flag.IntVar(&b.rounds, "rounds", 3, "pairs of runs, of which the median counts")
	only := flag.String("only", "", "a regular expression for the rows to run, matched against \"workload, cleaner\"")
	slow := flag.Bool("slow", false, "also run plain kubectl, the TTL controller, and a default run on a million")
	flag.Parse()
	b.only, err = regexp.Compile(*only)
	if err != nil {
		return err
	}
	if runtime.GOOS != "linux" || !testcluster.HasControllers() {
		return errors.New("it needs Linux, and a kube-controller-manager")
	}
	ctx, stop := signal.NotifyContext(context.Background(),
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()

	fmt.Printf("%d cores, %s/%s, %s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Println("| Workload | Cleaner | Time | CPU | Peak RSS | Requests | Also |")
	fmt.Println("|---|---|--:|--:|--:|--:|---|")
	if err := b.onTheRealServer(ctx); err != nil {
		return err
	}
	if err := b.onTheSyntheticServer(ctx); err != nil {
		return err
	}
	if *slow {
		return b.mostlyWaiting(ctx)
	}
	return nil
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

// race runs two cleaners in turns, so that a slow minute falls on both.
func (b bench) race(ctx context.Context, w workload, base, c cleaner) error {
	if !b.only.MatchString(w.name + ", " + c.name) {
		return nil
	}
	cleaners := [2]cleaner{base, c}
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
	printPair(w, cleaners, results)
	return nil
}

// raceOnce is race for a pair that takes minutes.
func (b bench) raceOnce(ctx context.Context, w workload, base, c cleaner) error {
	b.rounds = 1
	return b.race(ctx, w, base, c)
}

// raceToLook is race for commands that change nothing, and so can share one cluster.
func (b bench) raceToLook(ctx context.Context, w workload, base, c cleaner) error {
	if !b.only.MatchString(w.name + ", " + c.name) {
		return nil
	}
	t, err := prepare(ctx, w)
	if err != nil {
		return err
	}
	defer t.Stop()
	cleaners := [2]cleaner{base, c}
	var results [2][]result
	for range b.rounds {
		for i, c := range cleaners {
			began, before := time.Now(), serverCPU()
			used, err := c.clean(ctx, t)
			if err != nil {
				return err
			}
			results[i] = append(results[i], result{usage: used, wall: time.Since(began), serverCPU: serverCPU() - before})
		}
	}
	printPair(w, cleaners, results)
	return nil
}

func printPair(w workload, cleaners [2]cleaner, results [2][]result) {
	base, ours := median(results[0]), median(results[1])
	ours.note = fmt.Sprintf("%.2f × the row above, %s", ours.wall.Seconds()/base.wall.Seconds(), ours.note)
	if base.serverCPU > 0 {
		base.note += fmt.Sprintf(", %.3f s of the server's CPU", base.serverCPU.Seconds())
		ours.note += fmt.Sprintf(", %.2f × its CPU on the server", ours.serverCPU.Seconds()/base.serverCPU.Seconds())
	}
	base.print(w, cleaners[0])
	ours.print(w, cleaners[1])
}

// median returns the round with the middle time, and gives it the highest peak of all and the server's middle CPU.
func median(rounds []result) result {
	var times []time.Duration
	peak := 0
	for _, r := range rounds {
		times, peak = append(times, r.wall.Round(10*time.Millisecond)), max(peak, r.peakKiB)
	}
	slices.SortFunc(rounds, func(a, b result) int { return cmp.Compare(a.wall, b.wall) })
	middle := rounds[len(rounds)/2]
	slices.SortFunc(rounds, func(a, b result) int { return cmp.Compare(a.serverCPU, b.serverCPU) })
	middle.serverCPU = rounds[len(rounds)/2].serverCPU
	middle.peakKiB, middle.note = peak, fmt.Sprint("median of ", times)
	return middle
}
