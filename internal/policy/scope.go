package policy

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/facts"
)

// A Scope selects namespaces and objects. The zero value selects all of them.
type Scope struct {
	Namespaces, ExcludeNamespaces    Globs
	NamespaceSelector, LabelSelector labels.Selector
	// PodFieldSelector has its values in lower case.
	PodFieldSelector fields.Selector
}

// LeavesOut names each setting that excludes an object. If r is nil, it checks only the namespace.
func (s *Scope) LeavesOut(ns *facts.Namespace, r *facts.Record) (settings []Key) {
	if s.ExcludeNamespaces.Match(ns.Name) {
		settings = append(settings, "excludeNamespaces")
	}
	if !s.Namespaces.Cover(ns.Name) {
		settings = append(settings, "namespaces")
	}
	if s.NamespaceSelector != nil && !s.NamespaceSelector.Matches(ns.Metadata.Labels) {
		settings = append(settings, "namespaceSelector")
	}
	if r == nil {
		return settings
	}
	if s.LabelSelector != nil && !s.LabelSelector.Matches(r.Metadata.Labels) {
		settings = append(settings, "labelSelector")
	}
	if s.PodFieldSelector != nil && r.Kind == facts.Pod && !s.PodFieldSelector.Matches(r.Fields) {
		settings = append(settings, "podFieldSelector")
	}
	return settings
}

// A ReleaseScope protects the objects that an installed release leaves out. It can only keep more objects.
type ReleaseScope struct {
	Release string
	// Within has the namespaces in which the release protects objects. If it is empty, that is all of them.
	Within Globs
	Scope
	// Partners have the namespaces and exclusions of the releases that share the cluster with this one.
	// Its own exclusions do not apply to a namespace that a partner cleans.
	Partners []Scope
}

// LeavesOut names each setting of the release that leaves an object out.
func (s ReleaseScope) LeavesOut(ns *facts.Namespace, r *facts.Record) []Key {
	if !s.Within.Cover(ns.Name) {
		return nil
	}
	cleansIt := func(partner Scope) bool { return partner.LeavesOut(ns, nil) == nil }
	if slices.ContainsFunc(s.Partners, cleansIt) {
		s.ExcludeNamespaces = nil
	}
	return s.Scope.LeavesOut(ns, r)
}

// contradicts reports whether an object has a label that makes it fail the selector.
// An object that only lacks a label does not contradict the selector.
func contradicts(selector labels.Selector, set labels.Set) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return set.Has(r.Key()) && !r.Matches(set)
	})
}

// KeysOf lists the labels and fields that the selectors of some scopes name.
func KeysOf(scopes []Scope) facts.Keys {
	keys := facts.Keys{}
	for _, s := range scopes {
		for _, key := range append(labelsIn(s.NamespaceSelector), labelsIn(s.LabelSelector)...) {
			keys[key] = true
		}
		if s.PodFieldSelector != nil {
			for _, requirement := range s.PodFieldSelector.Requirements() {
				keys[requirement.Field] = true
			}
		}
	}
	return keys
}

func labelsIn(selector labels.Selector) (keys []string) {
	if selector == nil {
		return nil
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		keys = append(keys, requirement.Key())
	}
	return keys
}

// Globs are names or patterns, in lower case.
type Globs []string

// MatchGlob reports whether a name matches a pattern, as it would in a shell. The error is for a malformed pattern.
func MatchGlob(pattern, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(pattern, "[!", "[^"), strings.ToLower(name))
}

// Match reports whether any entry matches the name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		matches, _ := MatchGlob(glob, name) // config has checked the syntax
		return matches
	})
}

// Cover is like Match, but an empty list covers every name.
func (g Globs) Cover(name string) bool { return len(g) == 0 || g.Match(name) }

// Plain reports whether there is at least one entry, and no entry has a wildcard.
func (g Globs) Plain() bool { return len(g) > 0 && !strings.ContainsAny(strings.Join(g, ""), "*?[") }

// IsOneName reports whether there is exactly one entry, and it is not a pattern.
func (g Globs) IsOneName() bool { return len(g) == 1 && g.Plain() }
