package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"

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
  # All its advice, as values for helm upgrade --reuse-values -f
  pod-cleanup overview -o values >tidy.yaml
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

func (a *app) screen() report.Screen {
	return report.Screen{Width: widthOf(a.stdout), Top: cmp.Or(a.flags.top, math.MaxInt)}
}

func (a *app) overview(cmd *cobra.Command, _ []string) error {
	a.flags.narrow()
	if err := a.readFlags(asValues); err != nil {
		return err
	}
	c, err := a.connectToLook(cmd.Context())
	if err != nil {
		return err
	}
	ctx, cancel := c.WithTimeout(cmd.Context())
	defer cancel()
	if a.flags.by != "" && a.flags.output == asText {
		c.release = nil // so that there is only the table
	}
	health, _ := a.sayHealth(ctx, c)
	o, found := a.inspector(c).Overview(ctx, c.where, a.flags.by)
	o.Context, o.Release, o.MaxDeletions = a.contextName(c), health, c.MaxDeletions
	o.Program, o.Flags = a.name, repeatedFlags(cmd)
	switch {
	case found.NothingRead():
	case a.flags.output == asJSON:
		report.WriteJSON(a.stdout, o)
	case len(found.Namespaces.Covered) == 0:
		a.answer("No namespace matches the settings, so nothing was looked at.")
	case a.flags.output == asValues:
		return cmp.Or(a.conclude(cmd.Context(), c, found, found.Complete()), a.printValues(cmd.Context(), c, o.Advice))
	default:
		fmt.Fprint(a.stdout, o.Text(a.screen()))
	}
	return a.conclude(cmd.Context(), c, found, !found.Failed())
}

// repeatedFlags has those that a command which we propose needs, to reach the same cluster as the same user.
func repeatedFlags(cmd *cobra.Command) (text string) {
	for _, name := range []string{"context", "kubeconfig", "as", "from-cronjob", "installed", "defaults"} {
		if flag := cmd.Flag(name); flag.Changed {
			text += " --" + name + "=" + report.Inert(flag.Value.String())
		}
	}
	return text
}

// printValues reads again, so that its totals are those that diff will show.
func (a *app) printValues(ctx context.Context, c connection, advice []*report.Advice) error {
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	values, in := report.ValuesOf(advice), a.inspector(c)
	in.Settings, _ = values.Change.Over(c.Settings) // each piece has been tried
	d, found := in.Diff(ctx, &c.Settings, config.Items(a.given.Namespaces.Text), func(report.Change) {})
	fmt.Fprint(a.stdout, values.Text(settingsOf(c.release)+a.changes(), d))
	return a.conclude(ctx, c, found, found.Complete())
}
