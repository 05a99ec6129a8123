// Command pod-cleanup deletes finished Pods and expired Jobs from a Kubernetes cluster, once.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"pod-cleanup/internal/cli"
)

// version is set at build time.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	code := cli.Main(ctx, version, os.Args, os.Stdout, os.Stderr)
	stop()
	os.Exit(int(code))
}
