package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/sweep"
)

// noTimeout is longer than any flood takes.
const noTimeout = 100 * 365 * 24 * time.Hour

func (a *app) deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete [pods | jobs] [NAME...]",
		Short: "Show the pods or Jobs that you choose, ask, and delete them now",
		Example: `  # One Deployment's evicted pods, whatever their TTL. Every guard holds
  pod-cleanup delete -n shop --owner Deployment/web --cause Evicted
  # One CronJob's failed Jobs, with their pods
  pod-cleanup delete jobs -n batch --owner CronJob/sync --cause failed
  # By name, or by a glob
  pod-cleanup delete 'job/report-*' -n batch
  # In a script, with the owners that the installed release allows
  pod-cleanup delete -A --cause disrupted --installed --yes`,
		RunE: a.delete,
	}
	a.addFilters(cmd)
	a.flags.age = policy.MinAge
	cmd.Flags().Func("older-than", "Leave what ended less than this `time` ago (default 5m)", a.flags.setAge)
	cmd.Flags().BoolVarP(&a.flags.yes, "yes", "y", false, "Delete without asking")
	return cmd
}

func (a *app) delete(cmd *cobra.Command, args []string) error {
	objects, err := a.objectsToDelete(cmd, args)
	a.flags.narrow()
	a.logToOutput()
	a.flags.over = config.Values.NarrowedBy // -l must not bring back what a release leaves out
	if err = cmp.Or(err, a.readFlags(), a.checkDelete()); err != nil {
		return err
	}
	c, err := a.connect(cmd.Context())
	if err != nil {
		return err
	}
	if !a.given.Timeout.IsGiven() {
		c.Timeout = noTimeout
	}
	a.introduce(c)
	if c.release == nil {
		if c.Bounds, err = a.boundsOfReleases(cmd.Context()); err != nil {
			return err
		}
	}
	a.sayWhatIsIgnored(c)

	c.reader = a.showingProgress(c.reader)
	d := &dialogue{app: a, connection: c, preview: inspect.NewPreview(*objects.Kind)}
	order := sweep.Order{
		Objects:   objects,
		Filter:    a.flags.filter,
		OlderThan: a.flags.age,
		Show:      d.preview.Add,
		Confirm:   d.confirm,
		Ended:     d.endBar,
	}
	if d.showsBar() {
		order.Done = d.done
	}
	if !a.sweeper(c).Delete(cmd.Context(), order).Success {
		return failure{}
	}
	return nil
}

// objectsToDelete always has a kind. As in kubectl, a name is in the context's namespace unless a flag says otherwise.
func (a *app) objectsToDelete(cmd *cobra.Command, args []string) (config.Objects, error) {
	f := &a.flags
	objects, err := config.ParseObjects(args)
	switch {
	case err != nil:
	case len(args) == 0:
		objects.Kind, err = new(facts.Pod), noArguments(cmd, args)
	case objects.Kind == nil:
		err = fmt.Errorf("%.200q: want pods or jobs before any name, or = before a value, as in --dry-run=false", args[0])
	case *objects.Kind == facts.Job && f.values.PodFieldSelector.IsGiven():
		err = errors.New("--field-selector chooses only pods, so it would not narrow the Jobs: leave it out")
	case len(objects.Names) > 0 && len(f.namespaces) == 0 && !f.allNamespaces && !f.values.Namespaces.IsGiven():
		f.namespaces = []string{a.access.Namespace()}
	}
	return objects, err
}

// checkDelete also turns the dry run off, unless a flag or a variable says otherwise.
func (a *app) checkDelete() error {
	// A variable that was left in the shell is no choice.
	if f := &a.flags; len(f.filter) == 0 && !f.values.LabelSelector.IsGiven() && !f.values.Namespaces.IsGiven() {
		return errors.New("say which to delete, with a name, --cause, --node, --owner, -l, -n or -A")
	}
	a.given.DryRun = cmp.Or(a.given.DryRun, config.Value{Text: "false", Origin: "delete"})
	c, err := a.given.Parse()
	canAsk := isTerminal(a.stdin) && isTerminal(a.stderr)
	if err == nil && !c.DryRun && !a.flags.yes && !canAsk {
		err = errors.New("there is no terminal to ask on: add --yes to delete, or --dry-run to see what would go")
	}
	return cmp.Or(refuseIgnoredFlags(a.flags.values), err)
}

// onlyForRuns reports whether delete ignores a setting.
func onlyForRuns(setting policy.Key) bool {
	group, _, _ := strings.Cut(string(setting), ".")
	return group == "pods" || group == "jobs" || group == "quotaHeadroom"
}

// refuseIgnoredFlags is for flags that ask to keep what delete would take all the same. A value of 0 asks for nothing.
func refuseIgnoredFlags(flags config.Values) error {
	const problem = "%s has no effect on delete, which goes by no TTL or number from the settings. " +
		"To leave what is recent, use --older-than"
	for _, v := range flags.Given() {
		if onlyForRuns(v.Key) && v.Text(flags) != "0" {
			return fmt.Errorf(problem, "--"+v.Flag())
		}
	}
	entries, _ := config.Entries(flags.Overrides.Text) // any error is reported with the other settings
	for _, entry := range entries {
		for _, key := range entry.Keys() {
			if onlyForRuns(key) && entry[key] != "0" {
				return fmt.Errorf(problem, string(key)+" in --overrides")
			}
		}
	}
	return nil
}

// sayWhatIsIgnored says where the command does less, or more, than what was typed may suggest.
func (a *app) sayWhatIsIgnored(c connection) {
	for _, v := range a.given.Given() {
		if onlyForRuns(v.Key) {
			a.say(v.In(&a.given).Origin + " has no effect on delete. To leave recent pods, use --older-than.")
		}
	}
	for _, name := range c.Namespaces {
		if c.ExcludeNamespaces.Match(name) {
			a.say("The setting excludeNamespaces leaves out " + name + ", so nothing goes there.")
		}
	}
}
