package cli

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/report"
)

func (a *app) overviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "overview",
		Short: "Show what is lying around, where and why, and what is stuck",
		Example: `  # The whole cluster. It writes nothing
  pod-cleanup overview
  # As the installed release sees it
  pod-cleanup overview --installed
  # Which nodes have the dead pods
  pod-cleanup overview --by node
  # Which workloads ran out of memory
  pod-cleanup overview --cause OOMKilled --by owner`,
		Args: noArguments,
		RunE: a.overview,
	}
	a.addFilters(cmd)
	cmd.Flags().Func("by", "Show only a table, by `node|cause|owner`", a.flags.setBy)
	a.addTop(cmd)
	return cmd
}

func (a *app) addTop(cmd *cobra.Command) {
	a.flags.top = 15
	cmd.Flags().Func("top", "Show this many `rows` of each list, or with 0 all (default 15)",
		func(text string) (err error) {
			a.flags.top, err = config.ParseCount(text)
			return err
		})
}

func (a *app) screen() report.Screen {
	return report.Screen{Width: widthOf(a.stdout), Top: cmp.Or(a.flags.top, math.MaxInt)}
}

func (a *app) overview(cmd *cobra.Command, _ []string) error {
	a.flags.narrow()
	if err := a.readFlags(); err != nil {
		return err
	}
	c, err := a.connect(cmd.Context())
	if err != nil {
		return err
	}
	a.introduce(cmd.Context(), c)
	ctx, cancel := c.WithTimeout(cmd.Context())
	defer cancel()
	o, found := a.inspector(c).Overview(ctx, c.Scope, a.flags.by)
	o.Program, o.MaxDeletions = a.name, c.MaxDeletions
	if c.release != nil {
		o.Release = c.release.Health(time.Now())
		a.answer(o.Release.Sentence())
	}
	switch {
	case found.NothingRead():
	case a.flags.output == asJSON:
		report.WriteJSON(a.stdout, o)
	case len(found.Namespaces.Covered) == 0:
		a.answer("No namespace matches the settings, so nothing was looked at.")
	default:
		fmt.Fprint(a.stdout, o.Text(a.screen()))
	}
	return a.conclude(cmd.Context(), c, found, !found.Failed())
}
