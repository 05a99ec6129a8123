package command

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
)

// A connection is a resolved command line and a client for its cluster.
type connection struct {
	*Runner
	*invocation.Invocation
	releases *releases
	client   *kube.Client
	reader   survey.Reader
}

// connect creates the client for an invocation. It sends no request.
func (r *Runner) connect(inv *invocation.Invocation, found *releases) (connection, error) {
	client, err := r.newClient(inv.Line, inv.Config)
	if err != nil {
		return connection{}, err
	}
	reader := survey.Reader{
		Reader:  client.Reader,
		Room:    store.NewRoom(inv.MaxObjects, inv.SpoolLimit),
		Timeout: inv.Timeout,
		Logger:  r.newLogger(inv.Line, inv.Config, slog.LevelDebug),
	}
	return connection{r, inv, found, client, reader}, nil
}

func (r *Runner) newClient(line invocation.CommandLine, settings *config.Config) (*kube.Client, error) {
	cluster, err := r.Access.Config()
	if err != nil {
		return nil, err
	}
	return kube.Connect(cluster, kube.Options{
		UserAgent: "pod-cleanup/" + r.Version,
		Rate:      settings.Rate,
		AutoRate:  settings.AutoRate,
		Burst:     settings.Burst,
		PageSize:  settings.PageSize,
		Logger:    r.newLogger(line, settings, slog.LevelInfo), // client-go's debug lines would hide ours.
	})
}

// newLogger returns the command's logger. A command that deletes logs to standard output, because the log
// is its result.
func (r *Runner) newLogger(line invocation.CommandLine, settings *config.Config, lowest slog.Level) *slog.Logger {
	out := r.Stderr
	if line.Command.Deletes() {
		out = r.Stdout
	}
	return report.NewLogger(out, report.LogOptions{
		Level:    max(settings.LogLevel, lowest),
		JSON:     settings.LogJSON,
		Colour:   out.IsTerminal() && os.Getenv("NO_COLOR") == "",
		Terminal: out.IsTerminal(),
	})
}

// Namespaces lists the cluster's namespaces for a shell's completion. It returns none if they can't be listed.
func (r *Runner) Namespaces(ctx context.Context) []string {
	client, err := r.newClient(invocation.CommandLine{Command: invocation.Overview}, config.Defaults())
	if err != nil {
		return nil
	}
	all := survey.ReadNamespaces(ctx, client.Reader, survey.Query{Where: []policy.Scope{{}}})
	return slices.Sorted(maps.Keys(all.Covered))
}
