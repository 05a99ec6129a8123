package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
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
  pod-cleanup diff --pods-failed-ttl 1h -o json`,
		Args: noArguments,
		RunE: a.diff,
	}
	cmd.Flags().BoolVar(&a.flags.exitCode, "exit-code", false,
		"Exit 3 if anything goes or goes sooner, or there is a new warning")
	cmd.Flags().FuncP("filename", "f",
		"Take the new settings from the manifests in this `file`, or with - from standard input", a.flags.setManifests)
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
	only, err := config.Values{Namespaces: config.Value{Text: strings.Join(a.flags.namespaces, ","), Origin: "-n"}}.Parse()
	if err = cmp.Or(a.readFlags(), err); err != nil {
		return err
	}
	old, next, err := a.sides(cmd.Context())
	if err != nil {
		return err
	}
	c, err := a.connectWith(next.values.Of(config.Decides, config.Pace).With(a.given).Load())
	if err != nil {
		return err
	}
	a.introduceDiff(c, old, next)

	objects := &report.JSONList[report.Change]{Out: a.stdout, Head: `{"objects": `}
	if a.flags.output == asText {
		objects.Out = io.Discard
	}
	ctx, cancel := c.WithTimeout(cmd.Context())
	defer cancel()
	d, found := a.inspector(c).Diff(ctx, &old.Settings, only.Namespaces, objects.Add)
	d.Context, d.Settings, d.Begins = a.contextName(c), differencesOf(old, next), beginsToDelete(old, next)
	comparesNothing := len(only.Namespaces) > 0
	for name, ns := range found.Namespaces.Covered {
		if only.Namespaces.Match(name) && (old.LeavesOut(ns, nil) == nil || next.LeavesOut(ns, nil) == nil) {
			comparesNothing = false
		}
	}
	switch {
	case found.NothingRead():
	case comparesNothing:
		return failure{errors.New("-n matches no namespace that the old or the new settings cover")}
	case a.flags.output == asJSON:
		d.EndJSON(objects)
	default:
		fmt.Fprint(a.stdout, d.Text(widthOf(a.stdout)))
	}
	err = a.conclude(cmd.Context(), c, found, found.Complete()) // a review must not pass on part of the answer
	moreGoes := d.Total[report.Goes]+d.Total[report.Sooner] > 0 || (d.Begins && d.Due > 0)
	if err == nil && a.flags.exitCode && (moreGoes || d.NewWarning) {
		return errChanges
	}
	return err
}

func (a *app) introduceDiff(c connection, old, next side) {
	from, to, hint := settingsOf(old.release), "the same", ""
	if a.flags.manifests != "" {
		to = "those of the manifests"
	} else if a.changes() == "" {
		hint = "Nothing was given to compare: add -f, or a setting such as --pods-failed-ttl 1h."
	}
	a.say(fmt.Sprintf("Using %s, to compare %s with %s%s. %s", a.clusterName(c), from, to, a.changes(), hint))
	if old.idle != "" {
		a.answer(old.idle + ", so the old settings delete nothing.")
	}
	if old.release != nil && a.flags.manifests == "" {
		a.answer(old.release.Health(time.Now()).Sentence())
	} else if next.isPaused() {
		a.say("The new release is a dry run or is suspended. This shows what it would do if it were not.")
	}
}
