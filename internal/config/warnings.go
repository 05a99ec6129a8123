package config

import (
	"maps"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// The problems that an entry can have. These texts are released log messages.
const (
	mayRunAgain     = "that owner may run a deleted pod again"
	neverFinishes   = "that owner shows no end"
	mayApplyAgain   = "that tool may create a deleted pod or Job again"
	noSuchNamespace = "no namespace matches"
	noSuchKind      = "no owner has that kind"
)

// Warning is an entry of a setting that is probably a mistake.
type Warning struct {
	Setting policy.Key `json:"setting"`
	Entry   string     `json:"entry"`
	Problem string     `json:"problem"`
	Hint    string     `json:"hint"`
}

// SeenKinds maps each kind of owner in the cluster to the most advanced state that was read from an owner of that kind.
type SeenKinds map[catalog.Kind]facts.OwnerState

// Warnings checks owners and finishedOwners against the catalog, and against the kinds that the cluster has.
func Warnings(s *policy.Settings, seen SeenKinds) (warnings []Warning) {
	for _, o := range append(slices.Clone(s.Overrides), policy.Override{}) {
		rules := s.With(o.Retention)
		for _, setting := range []policy.Key{policy.Owners, policy.FinishedOwners, policy.DeployTools} {
			for _, entry := range Items(strings.Join(rules.Lists[setting], ",")) {
				problem, hint := problemOf(setting, catalog.Kind(entry), seen)
				warning := Warning{setting, entry, problem, hint}
				applies := setting != policy.Owners || rules.Allows(catalog.Kind(entry))
				isNewProblem := problem != "" && !slices.Contains(warnings, warning)
				if applies && isNewProblem {
					warnings = append(warnings, warning)
				}
			}
		}
	}
	return warnings
}

// UnmatchedGlobs warns about each glob in the settings that matches none of the namespaces that were read.
func UnmatchedGlobs(s *policy.Settings, names []string) (warnings []Warning) {
	check := func(setting policy.Key, globs policy.Globs) {
		for _, glob := range globs {
			if !slices.ContainsFunc(names, policy.Globs{glob}.Match) {
				warnings = append(warnings, Warning{setting, glob, noSuchNamespace, "check its spelling"})
			}
		}
	}
	check("namespaces", s.Namespaces)
	if !s.Namespaces.Plain() { // With only plain names, the other namespaces were not read.
		check("excludeNamespaces", s.ExcludeNamespaces)
	}
	for _, o := range s.Overrides {
		check(policy.Key("overrides."+o.Name+".namespaces"), o.Namespaces)
	}
	return warnings
}

func isBuiltIn(kind catalog.Kind) bool { return slices.ContainsFunc(policy.BuiltInOwners, kind.Is) }

func problemOf(setting policy.Key, entry catalog.Kind, seen SeenKinds) (problem, hint string) {
	row := catalog.Find(entry)
	known := row.Class != catalog.Unknown || isBuiltIn(entry)
	appliesByItself := entry != catalog.Hooks && !catalog.FindTool(string(entry)).OnDemand
	hasNoFinishedStatus := known && row.Finished == nil
	switch {
	case setting == policy.DeployTools && appliesByItself:
		return mayApplyAgain, "the work would then run again, so remove that tool from deployTools"
	case setting == policy.Owners && row.Class == catalog.UntilFinished:
		return mayRunAgain, "it may also fail, if a pod is deleted before it has read the result: move it to finishedOwners"
	case setting == policy.Owners && row.Class == catalog.RunsAgain:
		return mayRunAgain, "remove it. " + row.Note
	case row.Class == catalog.RunsAgain:
		return mayRunAgain, "it does so even after it has finished, so its pods and Jobs are kept: remove it. " + row.Note
	case setting == policy.FinishedOwners && hasNoFinishedStatus:
		return neverFinishes, "remove it; pod-cleanup explain says which setting would delete its pods and Jobs"
	case known, setting == policy.DeployTools:
		return "", ""
	}
	for kind, state := range seen {
		switch {
		case !kind.Is(entry):
		case state == facts.Missing || state == facts.OwnerNotFinished:
			return neverFinishes, "that kind is not in the catalog, and no such owner has a true Complete, Completed, " +
				"Succeeded or Failed condition; if it shows in another way that it has finished, " +
				"its pods and Jobs are always kept"
		default:
			return "", ""
		}
	}
	return checkSpelling(setting, entry, seen)
}

// checkSpelling suggests a correction for an entry that is neither in the catalog nor a kind seen in the cluster.
func checkSpelling(setting policy.Key, entry catalog.Kind, seen SeenKinds) (problem, hint string) {
	for directOwner, parents := range catalog.Parents {
		if slices.ContainsFunc(parents, func(parent string) bool { return entry.Resembles(catalog.Kind(parent)) }) {
			hint = "that kind owns no pod itself, so this entry does nothing. In its place, list " + string(directOwner)
			return noSuchKind, hint
		}
	}
	var candidates []catalog.Kind
	for _, known := range catalog.Owners {
		// Another project may have its own kind called Workflow, so the group must be similar too. The longest part of
		// a group is usually the project's name.
		project := slices.MaxFunc(strings.Split(known.Kind.Group(), "."), func(a, b string) int { return len(a) - len(b) })
		if project != "" && strings.Contains(string(entry), "."+project) {
			candidates = append(candidates, known.Kind)
		}
	}
	for _, meant := range append(candidates, slices.Sorted(maps.Keys(seen))...) {
		if !entry.Resembles(meant) || isBuiltIn(meant) {
			continue
		}
		hint = "did you mean " + string(meant) + "?"
		if setting == policy.Owners && catalog.Find(meant).Class == catalog.UntilFinished {
			hint += " Put it in finishedOwners"
		}
		return noSuchKind, hint
	}
	return "", ""
}
