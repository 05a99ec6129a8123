package invocation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// Anyone who can create a CronJob can forge a release. So a release that the user has not named can only make a command
// keep more objects, or refuse to run.

// addProtections makes delete keep what any release excludes or does not select, within that release's namespaces.
func (inv *Invocation) addProtections() error {
	var protecting []*Release
	for _, r := range inv.overlappingReleases() {
		c, err := r.config()
		if err != nil && inv.Release == nil {
			ignoring := inv.Line
			ignoring.Defaults = true
			problem := fmt.Sprintf("can't tell what the release %s leaves out (%v)", r, err)
			return inv.refuse(problem, Correction{"To ignore every release and its protections, use --defaults", ignoring})
		}
		if err != nil {
			inv.note(fmt.Sprintf("WARNING: the release %s protects nothing, because its settings can't be read: %v", r, err))
			continue
		}
		scope := policy.ReleaseScope{Release: r.String(), Within: c.Namespaces, Scope: c.Scope, Partners: inv.partnersOf(r)}
		scope.Namespaces = nil
		if !reflect.ValueOf(scope.Scope).IsZero() {
			inv.ReleaseScopes = append(inv.ReleaseScopes, scope)
			protecting = append(protecting, r)
		}
	}
	if protecting != nil {
		inv.note("In the namespaces that they clean, these releases protect what they exclude or do not select: " +
			ReleaseNames(protecting) +
			". Only --defaults ignores them.")
	}
	return nil
}

// partnersOf finds the releases with which one splits a large cluster. They must be in its own namespace, so that only
// someone who could also edit that release can make its exclusions give way.
func (inv *Invocation) partnersOf(r *Release) (partners []policy.Scope) {
	for _, other := range inv.found.Listed {
		if other == r || other.Namespace != r.Namespace || !other.isDeleting() {
			continue
		}
		if c, err := other.config(); err == nil && len(c.Namespaces) > 0 {
			partners = append(partners, policy.Scope{Namespaces: c.Namespaces, ExcludeNamespaces: c.ExcludeNamespaces})
		}
	}
	return partners
}

// isStartedByPerson tells a run on a laptop from the chart's run, and from a script that sets the environment variable.
func (inv *Invocation) isStartedByPerson() bool {
	return !inv.env.InPod && (inv.Line.Settings.DryRun.IsGiven() || !inv.env.Settings.DryRun.IsGiven())
}

// checkForOverlappingRelease stops a run that would delete what the installed release keeps, unless a flag says which
// settings to use. overview uses the release's settings without being asked, so a person may expect a run to do so too.
func (inv *Invocation) checkForOverlappingRelease() error {
	if inv.Line.namesRelease() {
		return nil
	}
	if inv.found.Incomplete {
		inv.note(IncompleteSearch)
	}
	releases := inv.overlappingReleases()
	if len(releases) == 0 {
		return nil
	}
	problem := "This run does not use the settings of the installed release (" + ReleaseNames(releases) + "). " +
		"To use them, add --installed, or " + nameIt + " if there are several. To ignore them, add --defaults."
	if inv.DryRun {
		inv.note(problem)
		return nil
	}
	using, ignoring := inv.Line, inv.Line
	using.Installed, ignoring.Defaults = true, true
	var corrections []Correction
	if len(inv.found.Listed) == 1 { // Of several, one may be forged, so the user has to choose.
		corrections = append(corrections, Correction{"To run with the settings of " + releases[0].String() + ", run", using})
	}
	corrections = append(corrections, Correction{"To run without any release's settings or exclusions, run", ignoring})
	return inv.refuse(problem, corrections...)
}

// overlappingReleases lists the releases that cover one of the command's namespaces, other than the one in use.
func (inv *Invocation) overlappingReleases() (releases []*Release) {
	for _, r := range inv.found.Listed {
		isInUse := inv.Release != nil && inv.Release.NamespacedName == r.NamespacedName
		if !isInUse && mayOverlap(r.namespaces(), inv.Namespaces) {
			releases = append(releases, r)
		}
	}
	return releases
}

// mayOverlap reports whether some name could be in both lists. An empty list has every name.
func mayOverlap(a, b policy.Globs) bool {
	if len(a) == 0 || len(b) == 0 {
		return true
	}
	return slices.ContainsFunc(a, func(first string) bool {
		return slices.ContainsFunc(b, func(second string) bool { return globsMayOverlap(first, second) })
	})
}

// globsMayOverlap is exact if either glob is a plain name. Otherwise it compares the text before the first wildcard.
func globsMayOverlap(a, b string) bool {
	prefixA, prefixB := literalPrefix(a), literalPrefix(b)
	switch {
	case prefixA == a:
		return policy.Globs{b}.Match(a)
	case prefixB == b:
		return policy.Globs{a}.Match(b)
	}
	return strings.HasPrefix(prefixA, prefixB) || strings.HasPrefix(prefixB, prefixA)
}

func literalPrefix(glob string) string {
	if i := strings.IndexAny(glob, "*?["); i >= 0 {
		return glob[:i]
	}
	return glob
}

// namespaces is the release's setting. If that can't be read, the result is empty, which means all namespaces.
func (r *Release) namespaces() policy.Globs {
	c, err := config.Values{Namespaces: r.Settings.Namespaces}.Parse()
	if err != nil || r.Unreadable != nil {
		return nil
	}
	return c.Namespaces
}

// config parses those of the release's settings that affect decisions.
func (r *Release) config() (*config.Config, error) {
	values, err := r.values(config.Values{})
	if err != nil {
		return nil, err
	}
	return values.Of(config.Decides).Parse()
}

// isDeleting reports whether the release is known to be neither a dry run nor suspended.
func (r *Release) isDeleting() bool {
	c, err := config.Values{DryRun: r.Settings.DryRun}.Parse()
	return err == nil && !c.DryRun && !r.Suspended
}
