// Command demo fills a throwaway cluster with what real ones leave behind, and runs pod-cleanup on it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"pod-cleanup/internal/dev/testcluster"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo PATH-OF-POD-CLEANUP")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(binary string) error {
	// SIGPIPE is caught so that "make demo | head" tears down too.
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	if !testcluster.HasControllers() && os.Getenv("CI") == "true" {
		return errors.New("there is no kube-controller-manager")
	}

	fmt.Println("== Starting a throwaway control plane on loopback")
	cluster, err := testcluster.Start(testcluster.Options{Controllers: []string{"garbagecollector"}})
	if err != nil {
		return err
	}
	defer fmt.Println("\n== The cluster is gone")
	defer cluster.Stop()

	d := demo{cluster, binary}
	steps := []func(context.Context) error{
		d.makeMess, d.overview, d.incident, d.clearJobs, d.suggestions, d.dryRun, d.realRun, d.showWhatIsLeft, d.showHistory,
	}
	for _, step := range steps {
		err := step(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type demo struct {
	*testcluster.Cluster
	binary string
}

func (d demo) overview(ctx context.Context) error {
	fmt.Println("\n== What is lying around")
	return d.cleanup(ctx, "overview")
}

func (d demo) incident(ctx context.Context) error {
	fmt.Println("\n== An incident: find the node that the backlog comes from, and delete just those pods")
	if err := d.cleanup(ctx, "overview", "--by", "node", "--cause", "Evicted"); err != nil {
		return err
	}
	fmt.Println()
	return d.cleanup(ctx, "delete", "--node", badNode, "--cause", "Evicted", "--yes", "--log-level=warn")
}

func (d demo) clearJobs(ctx context.Context) error {
	fmt.Println("\n== Delete a script's Jobs, if they finished over 30 days ago")
	return d.cleanup(ctx, "delete", "job/build-*", "-n", "ci", "--older-than", "30d", "--yes", "--log-level=warn")
}

func (d demo) suggestions(ctx context.Context) error {
	fmt.Println("\n== The chart's values that would let more go, and what one of them would change")
	if err := d.cleanup(ctx, "overview", "-o", "values"); err != nil {
		return err
	}
	fmt.Println()
	return d.cleanup(ctx, "diff", "--jobs-succeeded-ttl", "1h")
}

func (d demo) dryRun(ctx context.Context) error {
	fmt.Println("\n== A dry run, which is the binary's default, in one namespace")
	return d.cleanup(ctx, "-n", "data")
}

func (d demo) realRun(ctx context.Context) error {
	fmt.Println("\n== A real run, with only the summary shown")
	if err := d.cleanup(ctx, "--dry-run=false", "--log-level=warn"); err != nil {
		return err
	}
	if !testcluster.HasControllers() {
		fmt.Println("Skipped: with no kube-controller-manager, nothing removes the pods of the deleted Jobs.")
		return nil
	}
	return testcluster.Await(ctx, 30*time.Second, func() (bool, error) {
		names, err := d.Names(ctx, "data")
		return !slices.Contains(names, "Pod/export-x4k") && !slices.Contains(names, "Pod/import-p9d"), err
	})
}

func (d demo) showWhatIsLeft(ctx context.Context) error {
	fmt.Println("\n== What is left, and why")
	for _, namespace := range namespaces {
		if err := d.cleanup(ctx, "explain", namespace); err != nil {
			return err
		}
	}
	return nil
}

func (d demo) showHistory(ctx context.Context) error {
	fmt.Println("\n== What was deleted, and where one pod is now")
	if err := d.cleanup(ctx, "history"); err != nil {
		return err
	}
	fmt.Println()
	return d.cleanup(ctx, "history", "pod/import-p9d", "-n", "data")
}

func (d demo) cleanup(ctx context.Context, args ...string) error {
	fmt.Println("$ pod-cleanup", strings.Join(args, " "))
	asInTheChart := []string{"POD_CLEANUP_HISTORY=default/" + historyName}
	cmd := testcluster.Command(ctx, d.Kubeconfig, asInTheChart, d.binary, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
