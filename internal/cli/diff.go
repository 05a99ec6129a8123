package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Show what a change of settings would delete, keep or move",
		Example: `  # New values against the installed release. It writes nothing
  helm template pod-cleanup CHART -n ops -f values.yaml |
    pod-cleanup diff -f -
  # One setting, with the name of each object
  pod-cleanup diff --installed --pods-failed-ttl 1h -o json`,
		Args: noArguments,
		RunE: a.diff,
	}
	const usage = "Take the new settings from the manifests in this `file`, or with - from standard input"
	cmd.Flags().FuncP("filename", "f", usage, a.flags.setManifests)
	return cmd
}

func (f *flags) setManifests(path string) error {
	if strings.TrimSpace(path) == "" {
		return config.ErrEmpty
	}
	f.manifests = path
	return nil
}

// Here -n only says which namespaces to show. To try another scope, there is --namespaces.
func (a *app) diff(cmd *cobra.Command, _ []string) error {
	if err := a.flags.check(); err != nil {
		return err
	}
	only, err := config.Values{namespacesVariable: {Text: strings.Join(a.flags.namespaces, ","), Origin: "-n"}}.Parse()
	if err != nil {
		return err
	}
	given, err := a.flags.given()
	if err != nil {
		return err
	}
	findSides := a.sidesFromFlags
	if a.flags.manifests != "" {
		findSides = a.sidesFromManifests
	}
	old, next, err := findSides(cmd.Context(), given)
	if err != nil {
		return err
	}

	reading, err := next.values.Of(config.Decides, config.Pace).With(given).Load()
	if err != nil {
		return err
	}
	options := a.clientOptions(reading, a.stderr)
	options.OtherSelectors = new(selectorsOf(old.Config))
	client, err := kube.Connect(options)
	if err != nil {
		return err
	}
	a.introduceDiff(cmd.Context(), client.Reader, old, next, given)

	in := a.inspector(sourceOf(client, reading, a.stderr))
	return a.printDiff(cmd.Context(), in, old, next, only.Namespaces.Globs)
}

func (a *app) introduceDiff(ctx context.Context, cluster *kube.Reader, old, next side, given config.Values) {
	from, to, hint := "the default settings", "the same", ""
	if old.cronJob != nil {
		from = "the settings of the CronJob " + old.cronJob.String()
	} else {
		hint = a.releaseHint(ctx, cluster)
	}
	if a.flags.manifests != "" {
		to = "those of the manifests"
	}
	to += changes(given)
	if old.idle != "" {
		a.say("Using " + a.clusterName(cluster) + ".")
		a.answer(report.Inert(strings.TrimSpace(old.idle + ", so the old settings delete nothing. " + hint)))
	} else {
		a.say(strings.TrimSpace(fmt.Sprintf("Using %s, to compare %s with %s. %s", a.clusterName(cluster), from, to, hint)))
	}
	if a.flags.manifests == "" && len(given) == 0 {
		a.say("Nothing was given to compare: add -f, or a setting such as --pods-failed-ttl 1h.")
	}
	if len(a.flags.namespaces) > 0 {
		a.say("Only what -n names is compared. Leave it out to see all that the change does.")
	}
	if next.isPaused() {
		a.say("The new release is a dry run or is suspended. This shows what it would do if it were not.")
	}
}

func (a *app) printDiff(ctx context.Context, in inspect.Inspector, old, next side, only policy.Globs) error {
	comparison, settings := comparisonOf(old, next), differences(old, next)
	comparison.Only = only
	moves, document := inspect.NewMoves(), &report.DiffJSON{Out: a.stdout, Settings: settings}
	comparison.Changed = moves.Add
	if a.flags.output == asJSON {
		comparison.Changed = document.Add
	}
	totals, err := in.Diff(ctx, comparison)
	a.clearProgress()
	if err != nil {
		return failure{err}
	}
	totals.Begins = beginsToDelete(old, next)
	if a.flags.output == asJSON {
		document.End(totals)
	} else {
		fmt.Fprint(a.stdout, report.DiffText(settings, moves.Report(), totals, widthOf(a.stdout, overviewWidth)))
	}
	if !totals.Complete { // a review must not pass on part of the answer
		return failure{}
	}
	return nil
}
