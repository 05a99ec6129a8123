package cli

import (
	"context"
	"log/slog"
	"os"

	"golang.org/x/term"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/release"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
)

// A connection is a cluster, and the settings for it.
type connection struct {
	*config.Config
	client *kube.Client
	reader survey.Reader
	// release is nil unless the settings are those of one.
	release *release.Release
	// where is what overview and history look at.
	where policy.Scope
}

// connect checks the settings and finds the cluster. It sends a request only to read a release.
func (a *app) connect(ctx context.Context) (c connection, err error) {
	values := a.given
	installed, err := a.namedRelease(ctx)
	if installed != nil {
		values, err = installed.Values(a.given)
		values = a.flags.over(values.Of(config.Decides, config.Pace), a.given)
	}
	if err == nil {
		c, err = a.connectWith(values.Load())
	}
	c.release = installed
	return c, err
}

// connectToLook is connect for the commands that only look. It also says what they go by.
// The usual release changes how they judge, and not where they look.
func (a *app) connectToLook(ctx context.Context) (connection, error) {
	c, err := a.connect(ctx)
	if err != nil {
		return c, err
	}
	c.where = c.Scope
	if c.release == nil {
		given := a.given
		if origin := given.Namespaces.Origin; origin == "-n" || origin == "-A" {
			given.Namespaces = config.Value{}
		}
		c.release, err = a.usualRelease(ctx, given)
		if c.release != nil {
			values, _ := c.release.Values(given) // usualRelease has checked them
			c.Config, err = values.Of(config.Decides).With(given).Load()
		}
	}
	if err == nil {
		a.introduce(c)
	}
	return c, err
}

// connectWith sends no request.
func (a *app) connectWith(settings *config.Config, invalid error) (c connection, err error) {
	if invalid != nil {
		return c, invalid
	}
	cluster, err := a.access.Config()
	if err != nil {
		return c, err
	}
	client, err := kube.Connect(cluster, kube.Options{
		UserAgent: "pod-cleanup/" + a.version,
		Rate:      settings.Rate,
		Burst:     settings.Burst,
		PageSize:  settings.PageSize,
		Logger:    a.newLogger(settings, slog.LevelInfo), // client-go's debug lines would bury ours
	})
	if err != nil {
		return c, err
	}
	reader := survey.Reader{
		Reader:  client.Reader,
		Room:    store.NewRoom(settings.MaxObjects, settings.SpoolLimit),
		Timeout: settings.Timeout,
		Logger:  a.newLogger(settings, slog.LevelDebug),
	}
	return connection{Config: settings, client: client, reader: reader}, nil
}

func (a *app) newLogger(c *config.Config, lowest slog.Level) *slog.Logger {
	colour := isTerminal(a.logs) && os.Getenv("NO_COLOR") == ""
	return report.NewLogger(a.logs, report.LogOptions{
		Level: max(c.LogLevel, lowest), JSON: c.LogJSON, Colour: colour, Terminal: isTerminal(a.logs),
	})
}

func isTerminal(file stream) bool { return term.IsTerminal(int(file.Fd())) }
