package invocation

import (
	"path/filepath"
	"slices"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
)

// standalone adds what a command line takes from the environment. The user may have set a variable for one command
// only, as in KUBECONFIG=prod.yaml pod-cleanup, and a command that they paste would then lack it.
func standalone(line CommandLine, env Environment) CommandLine {
	line.Variables = env.Settings.Of(config.Decides)
	line.Variables.DryRun = env.Settings.DryRun
	flags := settingsOfFlags(line)
	for _, v := range line.Variables.Given() {
		isReplaced := v.In(&flags).IsGiven() && !v.AddsUp
		if isReplaced || (line.Command == Delete && onlyForRuns(v.Key)) {
			*v.In(&line.Variables) = config.Value{}
		}
	}
	switch files := filepath.SplitList(env.Kubeconfig); {
	case len(files) == 0 || line.accessFlag("kubeconfig") != "":
	case len(files) == 1:
		line.Access = slices.Concat(line.Access, []Flag{{"kubeconfig", files[0]}})
	default: // The flag accepts only one file.
		line.Kubeconfig = env.Kubeconfig
	}
	return line
}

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
	if found.Incomplete { // With another -n, the command looks for releases in fewer namespaces.
		found.Listed = slices.DeleteFunc(slices.Clone(found.Listed), func(r *Release) bool {
			return r.Namespace != ns.Name && r.Namespace != env.Namespace && r.NamespacedName != UsualRelease
		})
		if line.Installed {
			line.Installed, line.FromCronJob, found.Named = false, inv.Release.String(), inv.Release
		}
	}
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
		line.Settings.Owners = valueOf("--owners", disposableOwners(inv.RetentionIn(ns)))
	}
	return Resolve(standalone(line, env), env, found)
}

// MayMissReleases reports whether the person who runs a printed command may see releases that this command can't.
func (inv *Invocation) MayMissReleases() bool { return inv.env.InPod }

// settingsForDelete keeps the flags that affect the decisions of delete.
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
func disposableOwners(rules policy.Retention) (kinds []string) {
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
	return standalone(line, inv.env)
}

// RealRun is the command that deletes what a dry run has shown.
func (inv *Invocation) RealRun() CommandLine {
	line := inv.Line
	line.Settings.DryRun = config.Value{Text: "false", Origin: "--dry-run"}
	// With CLEANUP_DRY_RUN and no flag, the dry run has not looked for a release, but the real run would.
	mayBeRefused := len(inv.overlappingReleases()) > 0 || !inv.isStartedByPerson()
	line.Defaults = line.Defaults || (mayBeRefused && !line.namesRelease())
	return standalone(line, inv.env)
}
