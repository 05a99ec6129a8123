package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/report"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [pods | jobs] [NAME...]",
		Short: "Show what the installed release has deleted in the last 14 days",
		Example: `  # The last run, and what went in each namespace
  pod-cleanup history
  # Where a pod went, and why it had failed
  pod-cleanup history 'import-*' -n data
  # All that ran out of memory since Friday
  pod-cleanup history '*' --cause OOMKilled --since 3d`,
		RunE: a.history,
	}
	a.addFilters(cmd)
	a.addTop(cmd)
	cmd.Flags().Func("since", "Only what went in this `time`, such as 36h", a.flags.setAge)
	return cmd
}

func (a *app) history(cmd *cobra.Command, args []string) error {
	a.flags.narrow()
	objects, err := config.ParseObjects(args)
	if err = cmp.Or(a.readFlags(), err); err != nil {
		return err
	}
	c, err := a.connectToLook(cmd.Context())
	if err != nil {
		return err
	}
	h, err := a.readHistory(cmd.Context(), c)
	if err != nil {
		return failure{err}
	}
	now := time.Now().UTC()
	question := inspect.Question{Namespaces: c.where.Namespaces, Objects: objects, Filter: a.flags.filter}
	if cmd.Flags().Changed("since") {
		question.Since = now.Add(-a.flags.age.Duration())
	}
	answer := question.Answer(h, now)
	answer.Context = a.contextName(c)
	if a.flags.output == asJSON {
		report.WriteJSON(a.stdout, answer)
	} else {
		fmt.Fprint(a.stdout, answer.Text(a.screen(), len(objects.Names) > 0))
	}
	return nil
}

// ownHistory is the one that our own variable names, if it is set.
func ownHistory() (history.Place, error) {
	text := os.Getenv(history.Variable)
	if strings.TrimSpace(text) == "" {
		return history.Place{}, nil
	}
	namespace, name, err := config.ParseName(text)
	if err != nil {
		err = fmt.Errorf("%s: %w", history.Variable, err)
	}
	return history.Place{Namespace: namespace, Name: name}, err
}

// readHistory reads that of the release, or else our own.
func (a *app) readHistory(ctx context.Context, c connection) (*history.History, error) {
	place, err := ownHistory()
	if c.release != nil {
		place = c.release.History()
	}
	if place.Name == "" {
		return nil, cmp.Or(err, errors.New("there is no history to read. A release of the chart keeps one, "+
			"unless history.enabled is false: name that release with --from-cronjob NAMESPACE/NAME"))
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	return place.Read(ctx, c.client.Reader)
}
