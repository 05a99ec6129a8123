package invocation

import (
	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
)

// DeleteAll resolves the command that deletes every finished pod or Job of one namespace, as the same user in the same
// cluster. The caller evaluates the result, so that what it says about the command is true.
func (inv *Invocation) DeleteAll(kind facts.Kind, ns *facts.Namespace) (*Invocation, error) {
	line := CommandLine{
		Program:     inv.Line.Program,
		Command:     Delete,
		Args:        []string{selection.Plural(kind)},
		All:         true,
		Namespaces:  []string{ns.Name},
		Settings:    settingsForDelete(inv.Line.Settings),
		Access:      inv.Line.Access,
		FromCronJob: inv.Line.FromCronJob,
		Installed:   inv.Line.Installed,
		Defaults:    inv.Line.Defaults,
	}
	env, found := inv.env, inv.found
	env.CanAsk = true
	if name, err := config.ParseName(env.Release); err == nil {
		// This is helm test. The person who copies the command does not have the pod's environment.
		line.FromCronJob, line.Installed, line.Defaults = name.String(), false, false
		found.Named = &Release{NamespacedName: name, Settings: env.Settings}
		env.Settings = config.Values{}
	}
	if env.Settings.DryRun.IsGiven() {
		line.Settings.DryRun = config.Value{Text: "false", Origin: "--dry-run"}
	}
	if !line.namesRelease() && !line.Settings.Owners.IsGiven() {
		line.Settings.Owners = valueOf("--owners", disposableOwners(inv.RulesIn(ns)))
	}
	return Resolve(line, env, found)
}

// settingsForDelete keeps the flags that bear on the decisions of delete.
func settingsForDelete(flags config.Values) config.Values {
	flags = flags.Of(config.Decides)
	for _, v := range flags.Given() {
		if onlyForRuns(v.Key) || v.Key == "namespaces" || v.IsYAML() {
			*v.In(&flags) = config.Value{}
		}
	}
	return flags
}

// disposableOwners lists the kinds that the rules allow, and that are known not to need their finished pods and Jobs.
// The rules may come from a forged release, so they alone are not enough.
func disposableOwners(rules policy.Rules) (kinds []string) {
	for _, owner := range catalog.Owners {
		// delete does not need CronJob.batch in the list.
		if owner.Class == catalog.Disposable && owner.Kind != facts.CronJobOwner && rules.Allows(owner.Kind) {
			kinds = append(kinds, string(owner.Kind))
		}
	}
	return kinds
}

// VisibleScopes has the scope of each release that the user can see. DeleteAll depends on the labels that they name.
func (inv *Invocation) VisibleScopes() (scopes []policy.Scope) {
	for _, r := range inv.found.Listed {
		if c, err := r.config(); err == nil {
			scopes = append(scopes, c.Scope)
		}
	}
	return scopes
}

// SameForJobs is a delete command with Jobs in place of pods. It asks before it deletes, even if the original did not.
func (inv *Invocation) SameForJobs() CommandLine {
	line := inv.Line
	line.Args, line.Yes = []string{selection.Plural(facts.Job)}, false
	return line
}

// RealRun is the command that deletes what a dry run has shown.
func (inv *Invocation) RealRun() CommandLine {
	line := inv.Line
	line.Settings.DryRun = config.Value{Text: "false", Origin: "--dry-run"}
	// With CLEANUP_DRY_RUN and no flag, the dry run has not looked for a release, but the real run would.
	mayBeRefused := len(inv.overlappingReleases()) > 0 || !inv.isStartedByPerson()
	line.Defaults = line.Defaults || (mayBeRefused && !line.namesRelease())
	return line
}
