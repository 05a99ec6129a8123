// Command pod-cleanup deletes finished Pods and expired Jobs from a Kubernetes cluster, once.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/sweep"
)

// version is set at build time.
var version = "dev"

// defaultWidth is for output that goes to no terminal.
const defaultWidth = 80

type exitCode int

const (
	exitDone exitCode = iota
	exitFailed
	exitUsage
)

const help = `pod-cleanup deletes finished Pods and expired Jobs from a Kubernetes cluster.

Usage:
  pod-cleanup                           one run, dry unless CLEANUP_DRY_RUN=false
  pod-cleanup explain NAMESPACE[/NAME]  what would happen to each object, and why
  pod-cleanup --help | --version

It finds the cluster as kubectl does: KUBECONFIG, ~/.kube/config, or else the
pod's service account.

Settings, with their defaults:
%s
A TTL is 0, 90s, 15m, 36h, 7d, 2w, 1d12h or never. Lists take commas.

Exit codes:
  0  done, even if a cap or the timeout left work for the next run
  1  a request or the push failed for good, the read did not finish, a signal
     came, or explain found no such object
  2  bad settings or arguments, or no cluster; nothing was sent
`

func main() {
	code, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "pod-cleanup:", report.Inert(err.Error()))
	}
	os.Exit(int(code))
}

func run(args []string) (exitCode, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	switch command := strings.Join(args, " "); {
	case len(args) == 0:
		return clean(ctx)
	case command == "help", slices.Contains(args, "--help"), slices.Contains(args, "-h"):
		fmt.Printf(help, config.Help())
		return exitDone, nil
	case command == "--version", command == "version":
		fmt.Println("pod-cleanup", version)
		return exitDone, nil
	case strings.EqualFold(args[0], "explain"):
		return explain(ctx, strings.Join(args[1:], " "))
	default:
		return exitUsage, fmt.Errorf("unknown arguments %.200q: settings are CLEANUP_ variables, see --help", command)
	}
}

func clean(ctx context.Context) (exitCode, error) {
	sweeper, err := newSweeper(os.Stdout)
	if err != nil {
		return exitUsage, err
	}
	if !sweeper.Run(ctx) {
		return exitFailed, nil
	}
	return exitDone, nil
}

func explain(ctx context.Context, target string) (exitCode, error) {
	namespace, name, err := config.ParseTarget(target)
	if err != nil {
		return exitUsage, err
	}
	sweeper, err := newSweeper(os.Stderr) // standard output is the table's
	if err != nil {
		return exitUsage, err
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	table, err := sweeper.Explain(ctx, namespace, name, cmp.Or(max(width, 0), defaultWidth))
	if err != nil {
		return exitFailed, err
	}
	fmt.Print(table)
	return exitDone, nil
}

func newSweeper(logs *os.File) (sweep.Sweeper, error) {
	cfg, err := config.Load()
	if err != nil {
		return sweep.Sweeper{}, err
	}
	options := report.LogOptions{
		Level:  slog.Level(cfg.Log.Level),
		JSON:   cfg.Log.Format == config.JSON,
		Colour: term.IsTerminal(int(logs.Fd())),
	}
	logger := report.NewLogger(logs, options)
	options.Level = max(options.Level, slog.LevelInfo) // client-go's debug lines would bury ours
	client, err := kube.Connect(kube.Options{
		UserAgent: "pod-cleanup/" + version,
		Rate:      float64(cfg.Rate),
		Burst:     int(cfg.Burst),
		PageSize:  int(cfg.PageSize),
		Selectors: kube.Selectors{Namespace: cfg.NamespaceSelector, Label: cfg.LabelSelector, PodField: cfg.PodFieldSelector},
		Logger:    report.NewLogger(logs, options),
	})
	return sweep.Sweeper{Config: cfg, Cluster: client, Logger: logger, Room: sweep.NewRoom(int(cfg.MaxObjects))}, err
}
