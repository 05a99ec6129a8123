package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/sweep"
)

// noTimeout is longer than any flood takes.
const noTimeout = config.Timeout(100 * 365 * 24 * time.Hour)

func (a *app) deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete",
		Short: "Show the finished pods that you choose, ask, and delete them now",
		Example: `  # One Deployment's evicted pods, whatever their TTL. Every guard holds
  pod-cleanup delete -n shop --owner Deployment/web --cause Evicted
  # What one node has rejected, in any namespace
  pod-cleanup delete --node worker-7
  # In a script, with the owners that the installed release allows
  pod-cleanup delete -A --cause disrupted --installed --yes`,
		Args: noArguments,
		RunE: a.delete,
	}
	a.addFilters(cmd)
	a.flags.olderThan = policy.TTL(5 * time.Minute)
	cmd.Flags().Func("older-than", "Leave what ended less than this `time` ago (default 5m)", a.flags.setOlderThan)
	cmd.Flags().BoolVarP(&a.flags.yes, "yes", "y", false, "Delete without asking")
	return cmd
}

func (f *flags) setOlderThan(text string) (err error) {
	f.olderThan, err = policy.ParseTTL(text)
	if err != nil || f.olderThan == policy.Never {
		return errors.New("want 0, or a whole number with a unit, such as 90s, 15m, 36h or 7d")
	}
	return nil
}

// choosesPods goes by flags alone: a variable that was left in the shell is no choice.
func (f *flags) choosesPods() bool {
	_, byLabel := f.values[config.Prefix+"LABEL_SELECTOR"]
	_, byNamespace := f.values[namespacesVariable]
	return len(f.filter) > 0 || byLabel || byNamespace
}

func (a *app) delete(cmd *cobra.Command, _ []string) error {
	if err := a.flags.check(); err != nil {
		return err
	}
	a.flags.narrow()
	a.flags.logAsOutput()
	a.flags.over = config.Values.NarrowedBy // -l must not bring back what a release leaves out
	if !a.flags.choosesPods() {
		return errors.New("say which pods to delete, with --cause, --node, --owner, -l, -n or -A")
	}
	if err := refuseIgnoredFlags(a.flags.values); err != nil {
		return err
	}
	dryRun, err := a.asksForDryRun()
	if err != nil {
		return err
	}
	asks := !bool(dryRun) && !a.flags.yes
	canAsk := isTerminal(a.stdin) && isTerminal(a.stderr)
	if asks && !canAsk {
		return errors.New("there is no terminal to ask on: add --yes to delete, or --dry-run to see what would go")
	}
	c, err := a.connect(cmd.Context(), a.stdout)
	if err != nil {
		return err
	}
	c.Config.DryRun = dryRun
	if _, limited := c.given[timeoutVariable]; !limited {
		c.Config.Timeout = noTimeout
	}
	if !dryRun {
		a.keepEveryRecord()
	}
	a.introduce(cmd.Context(), c)
	a.sayAll(narrowingNotes(c))
	a.sayAll(deleteNotes(c))

	d := &dialogue{app: a, connection: c, preview: inspect.NewPreview()}
	order := sweep.Order{Filter: a.flags.filter, OlderThan: a.flags.olderThan, Planned: d.preview.Add, Confirm: d.confirm}
	if d.showsBar() {
		order.Done = d.done
		order.Ended = d.endBar
	}
	summary := sweep.Sweeper{Source: a.forPerson(c.Source), Deleter: c.client}.Delete(cmd.Context(), order)
	if !summary.Success {
		return failure{}
	}
	return nil
}

// asksForDryRun is false unless a flag or a variable says so.
func (a *app) asksForDryRun() (config.Bool, error) {
	given, err := a.flags.given()
	if err != nil {
		return false, err
	}
	c, err := config.Values{dryRunVariable: {Text: "false"}}.With(given).Parse()
	return c.DryRun, err
}

// onlyForRuns reports whether delete ignores a setting, by its name in the chart.
func onlyForRuns(setting string) bool {
	return strings.HasPrefix(setting, "pods.") || strings.HasPrefix(setting, "jobs.") || setting == "quotaHeadroom"
}

// refuseIgnoredFlags is for flags that ask to keep what delete would take all the same. A value of 0 asks for nothing.
func refuseIgnoredFlags(flags config.Values) error {
	const problem = "%s has no effect on delete, which goes by no TTL or number from the settings. " +
		"To leave what is recent, use --older-than"
	c, err := flags.Parse()
	if err != nil {
		return err
	}
	for _, v := range config.Variables() {
		if value, isGiven := flags[v.Name]; isGiven && onlyForRuns(v.ChartValue) && flags.Text(v) != "0" {
			return fmt.Errorf(problem, value.Origin)
		}
	}
	for _, entry := range c.Overrides.Entries {
		for _, change := range entry.Changes {
			if onlyForRuns(string(change.Key)) && change.TTL != 0 {
				return fmt.Errorf(problem, string(change.Key)+" in --overrides")
			}
		}
	}
	return nil
}

// deleteNotes say where the command does less, or more, than what was typed may suggest.
func deleteNotes(c connection) (notes []string) {
	for _, v := range config.Variables() {
		value, isGiven := c.given[v.Name]
		if isGiven && onlyForRuns(v.ChartValue) {
			notes = append(notes, value.Origin+" has no effect on delete. To leave recent pods, use --older-than.")
		}
	}
	for _, name := range c.Config.Namespaces.Globs {
		if c.Config.ExcludeNamespaces.Match(name) {
			notes = append(notes, "The setting excludeNamespaces leaves out "+name+", so its pods stay.")
		}
	}
	return notes
}
