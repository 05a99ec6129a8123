package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/sweep"
)

// connect checks the settings and finds the cluster. It sends a request only for --from-cronjob.
// It also says, in a sentence, which cluster and whose settings those are.
func (a *app) connect(ctx context.Context, logs *os.File) (s sweep.Sweeper, about string, err error) {
	given, err := a.flags.given()
	if err != nil {
		return s, "", err
	}
	values, whose := given, "the default settings"
	if a.flags.cronJob != "" {
		if values, err = a.fromCronJob(ctx, given, logs); err != nil {
			return s, "", err
		}
		whose = "the settings of the CronJob " + strings.TrimSpace(a.flags.cronJob)
	}
	if s.Config, err = values.Load(); err != nil {
		return s, "", err
	}
	client, err := a.client(s.Config, logs)
	if err != nil {
		return s, "", err
	}
	s.Cluster, s.Logger, s.Room = client, newLogger(s.Config, logs, slog.LevelDebug), sweep.NewRoom(int(s.Config.MaxObjects))

	about = "Using the server " + client.Server()
	if current, _ := a.access.Contexts(); current != "" {
		about = "Using the context " + current
	}
	if about += " and " + whose + changes(given) + "."; a.flags.cronJob == "" && changes(given) == "" {
		about += " For a release's, add --from-cronjob."
	}
	return s, about, nil
}

// changes names the flags and variables that bear on a verdict.
func changes(given config.Values) string {
	var origins []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if v, _ := config.Lookup(name); v.Role == config.Decides {
			origins = append(origins, cmp.Or(given[name].Origin, "-A"))
		}
	}
	if len(origins) > 3 {
		origins = append(origins[:2], fmt.Sprint("and ", len(origins)-2, " more"))
	}
	if len(origins) == 0 {
		return ""
	}
	return ", changed by " + strings.Join(origins, ", ")
}

func (a *app) client(c config.Config, logs *os.File) (*kube.Client, error) {
	return kube.Connect(kube.Options{
		Access:    &a.access,
		UserAgent: "pod-cleanup/" + a.version,
		Rate:      float64(c.Rate),
		Burst:     int(c.Burst),
		PageSize:  int(c.PageSize),
		Selectors: kube.Selectors{Namespace: c.NamespaceSelector, Label: c.LabelSelector, PodField: c.PodFieldSelector},
		Logger:    newLogger(c, logs, slog.LevelInfo), // client-go's debug lines would bury ours
	})
}

func newLogger(c config.Config, logs *os.File, lowest slog.Level) *slog.Logger {
	return report.NewLogger(logs, report.LogOptions{
		Level: max(slog.Level(c.Log.Level), lowest), JSON: c.Log.Format == config.JSON, Colour: isTerminal(logs),
	})
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
