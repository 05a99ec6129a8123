// Package command executes a command line. It finds the releases, has the package invocation resolve the line, and
// passes the result to the packages that read, delete and report.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/kube"
)

// Failure is an error that occurred after the command line was accepted. If Cause is nil, the error has
// already been logged.
type Failure struct{ Cause error }

func (f Failure) Error() string { return fmt.Sprint(f.Cause) }

// ErrChanges is returned by "diff --exit-code" if a change is not known to be safe.
var ErrChanges = errors.New("the new settings delete more, or cause a warning")

// Stream is standard output or standard error.
type Stream interface {
	io.Writer
	IsTerminal() bool
	// Width is the number of columns.
	Width() int
}

// Console lets a command interact with the user.
type Console interface {
	// CanAsk reports whether there is a terminal for Ask.
	CanAsk() bool
	// Ask returns true only if the user answers yes.
	Ask(ctx context.Context, question string) (bool, error)
	// ReadFile reads up to limit bytes of a file, or of standard input if the path is "-".
	ReadFile(ctx context.Context, path string, limit int64) ([]byte, error)
	// StartBar shows a progress bar, and returns the function that advances it.
	StartBar(total int) (advance func())
	// KeepRecords ensures that the log records of deletions in flight are not lost if standard output is closed.
	KeepRecords()
}

// Runner has the dependencies that every command needs.
type Runner struct {
	Version        string
	Access         *kube.Access
	Stdout, Stderr Stream
	Console
}

// Execute runs a command line. Any error other than a Failure, ErrChanges or ErrUnhealthy means that the
// command line was rejected.
func (r *Runner) Execute(ctx context.Context, line invocation.CommandLine) error {
	inv, found, err := r.resolve(ctx, line)
	if err != nil {
		return err
	}
	s, err := r.connect(inv, found)
	if err != nil {
		return err
	}
	switch line.Command {
	case invocation.Delete:
		return s.delete(ctx)
	case invocation.Overview:
		return s.overview(ctx)
	case invocation.Explain:
		return s.explain(ctx)
	case invocation.History:
		return s.history(ctx)
	case invocation.Diff:
		return s.diff(ctx)
	case invocation.Status:
		return s.status(ctx)
	default:
		return s.run(ctx)
	}
}

// Settings returns the effective settings of a command line. It needs a cluster only if the line names a release.
func (r *Runner) Settings(ctx context.Context, line invocation.CommandLine) (config.Values, error) {
	inv, _, err := r.resolve(ctx, line)
	if err != nil {
		return config.Values{}, err
	}
	return inv.Values, nil
}

// resolve finds the releases and resolves the command line. "status" reports a failed search as a row, so for that
// command the failure is returned in releases.searchErr instead of as an error.
func (r *Runner) resolve(ctx context.Context, line invocation.CommandLine) (*invocation.Invocation, *releases, error) {
	env, err := r.environment()
	if err != nil {
		return nil, nil, err
	}
	search, err := invocation.SearchFor(line, env)
	if err != nil {
		return nil, nil, err
	}
	found, err := r.findReleases(ctx, line, search)
	if failure, isFailure := errors.AsType[Failure](err); isFailure && line.Command == invocation.Status {
		found = &releases{searchErr: failure.Cause}
	} else if err != nil {
		return nil, nil, err
	}
	inv, err := invocation.Resolve(line, env, found.Releases)
	return inv, found, classify(err)
}

// classify turns the error for a missing release into a Failure, so that it has the same exit code as a missing pod.
func classify(err error) error {
	if _, notFound := errors.AsType[invocation.NotFoundError](err); notFound {
		return Failure{err}
	}
	return err
}

func (r *Runner) environment() (invocation.Environment, error) {
	settings, err := config.FromEnvironment()
	context, _ := r.Access.Contexts()
	return invocation.Environment{
		Settings:         settings,
		HistoryConfigMap: os.Getenv(invocation.HistoryVariable),
		Release:          os.Getenv(invocation.ReleaseVariable),
		Kubeconfig:       os.Getenv("KUBECONFIG"),
		Context:          context,
		Namespace:        r.Access.Namespace(),
		Server:           r.Access.Server(),
		InPod:            r.Access.InPod(),
		CanAsk:           r.CanAsk(),
	}, err
}
