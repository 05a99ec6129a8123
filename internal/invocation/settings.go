package invocation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// kubectlDryRun has kubectl's values for --dry-run.
var kubectlDryRun = map[string]string{"client": "true", "none": "false"}

// settingsOfFlags also has the settings for which a command accepts kubectl's flags.
func settingsOfFlags(line CommandLine) config.Values {
	values := line.Settings
	if !line.Command.selects() { // In the other commands, these two flags are filters.
		values = values.Merge(config.Values{
			LabelSelector:    valueOf("-l", line.Selectors),
			PodFieldSelector: valueOf("--field-selector", line.FieldSelectors),
		})
	}
	// In explain and diff, -n and -A only say which objects to show.
	if line.Command != Explain && line.Command != Diff {
		values.Namespaces = namespacesOfFlags(line)
	}
	values.DryRun.Text = cmp.Or(kubectlDryRun[strings.ToLower(strings.TrimSpace(values.DryRun.Text))], values.DryRun.Text)
	if line.Command.Deletes() && line.Output != "" {
		values.Log.Format = config.Value{Text: line.Output, Origin: "-o"}
	}
	return values
}

// valueOf joins the values of a repeated flag.
func valueOf(flag string, texts []string) (value config.Value) {
	for _, text := range texts {
		value = config.Value{Text: config.Join(value.Text, text), Origin: flag}
	}
	return value
}

func namespacesOfFlags(line CommandLine) config.Value {
	switch setting := line.Settings.Namespaces; {
	case line.AllNamespaces:
		return config.Value{Origin: "-A"}
	case len(line.Namespaces) == 0:
		return setting
	case setting.IsGiven():
		return valueOf("-n", slices.Concat(line.Namespaces, []string{setting.Text}))
	}
	return valueOf("-n", line.Namespaces)
}

// useNamedRelease loads the settings, on top of those of the release that the user has named, if there is one.
func (inv *Invocation) useNamedRelease() error {
	named, err := inv.namedRelease()
	if err != nil {
		return err
	}
	if named == nil {
		return inv.load(inv.given)
	}
	if inv.Line.Command.Deletes() {
		if err := named.checkScopeIsReadable(); err != nil {
			return err
		}
		// With -A, read only the release's namespaces. The user may have no permission in the others.
		if inv.Line.AllNamespaces {
			inv.given.Namespaces = config.Value{}
		}
	}
	if err := inv.loadRelease(named, config.Decides, config.Pace); err != nil {
		return err
	}
	return inv.stayInside(named)
}

// useOnlyRelease is for a read-only command that names no release. It uses the only one that the user can see.
func (inv *Invocation) useOnlyRelease() error {
	only, err := inv.onlyRelease(inv.given)
	if only == nil {
		return err
	}
	if err := inv.loadRelease(only, config.Decides); err != nil {
		return err
	}
	// --namespaces and CLEANUP_NAMESPACES try out another value of the setting. -n and -A only choose what to show.
	if inv.Line.Settings.Namespaces.IsGiven() || inv.given.Namespaces == inv.env.Settings.Namespaces {
		return nil
	}
	return inv.stayInside(only)
}

func (inv *Invocation) loadRelease(r *Release, roles ...config.Role) error {
	values, err := r.values(inv.given)
	if err != nil {
		return err
	}
	inv.Release = r
	return inv.load(values.Of(roles...).Merge(inv.given))
}

func (inv *Invocation) load(values config.Values) (err error) {
	inv.Values = values
	inv.Config, err = values.Load()
	return err
}

// stayInside keeps every object outside the release's namespaces, if a later source has replaced that setting.
func (inv *Invocation) stayInside(r *Release) error {
	if !inv.given.Namespaces.IsGiven() {
		return nil
	}
	if len(inv.Namespaces) > 0 && inv.Threshold > 0 && !inv.Line.Command.Deletes() {
		inv.note("The release's pods.threshold counts the pods of other namespaces too, " +
			"so it may delete pods sooner than is shown.")
	}
	own, err := config.Values{Namespaces: r.Settings.Namespaces}.Parse()
	if err != nil {
		return fmt.Errorf("the CronJob %s: %w", r, err)
	}
	if len(own.Namespaces) == 0 {
		return nil
	}
	scope := policy.ReleaseScope{Release: r.String(), Scope: policy.Scope{Namespaces: own.Namespaces}}
	inv.ReleaseScopes = append(inv.ReleaseScopes, scope)
	isOutside := func(name string) bool { return !own.Namespaces.Match(name) }
	if !inv.Namespaces.Plain() || slices.ContainsFunc(inv.Namespaces, isOutside) {
		inv.note("The release cleans only these namespaces, so every other is out of scope: " +
			strings.Join(own.Namespaces, ", ") + ".")
	}
	return nil
}
