// Command pod-cleanup deletes finished Pods and expired Jobs from a Kubernetes cluster, once.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"os/signal"
	"syscall"

	"pod-cleanup/internal/cli"
)

// version is set by make. go install sets nothing, and its binary then uses the chart's version.
var version string

//go:embed charts/pod-cleanup/Chart.yaml
var chart string

func main() {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	code := cli.Main(ctx, cmp.Or(version, cli.CheckoutVersion(chart)), os.Args, os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(int(code))
}
