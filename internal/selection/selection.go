// Package selection describes the objects that a command line asks about. It has the one grammar for their kinds and
// names, and the one matcher, which overview, explain, delete and history all use. It does no I/O.
package selection

import (
	"slices"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Selection chooses pods and Jobs. An object must match every part that is set, so the zero value selects everything.
type Selection struct {
	Namespaces policy.Globs
	Kind       *facts.Kind
	Names      policy.Globs
	Filter     Filter
	Labels     labels.Selector
	// Fields matches only pods.
	Fields fields.Selector
}

// Object is what a selection reads of a pod or Job, whether that is in the cluster or in the history.
type Object struct {
	Kind            facts.Kind
	Namespace, Name string
	Causes          []string
	Node            string
	// Owners has the direct owners, and the indirect ones that are known.
	Owners []facts.Owner
	// OwnerGroupsUnknown is true for a record of the history, which has each owner's kind without its API group.
	OwnerGroupsUnknown bool
	Labels             labels.Set
	Fields             fields.Set
}

// Matches reports whether the object is selected.
func (s Selection) Matches(o Object) bool {
	if !s.Includes(o.Kind, o.Namespace, o.Name) || !s.matchesLabels(o) || !s.matchesFields(o) {
		return false
	}
	for by, patterns := range s.Filter {
		matches := func(pattern string) bool { return by.matches(pattern, o) }
		if !slices.ContainsFunc(patterns, matches) {
			return false
		}
	}
	return true
}

// Includes reports whether an object has a selected kind, namespace and name. It does not apply the filters.
func (s Selection) Includes(kind facts.Kind, namespace, name string) bool {
	hasKind := s.Kind == nil || *s.Kind == kind
	return hasKind && s.Namespaces.Cover(namespace) && s.Names.Cover(name)
}

func (s Selection) matchesLabels(o Object) bool {
	return s.Labels == nil || s.Labels.Matches(o.Labels)
}

func (s Selection) matchesFields(o Object) bool {
	return s.Fields == nil || (o.Kind == facts.Pod && s.Fields.Matches(o.Fields))
}

// HasFilters reports whether the selection uses -l, --field-selector, --cause, --node or --owner.
func (s Selection) HasFilters() bool {
	return len(s.Filter) > 0 || s.Labels != nil || s.Fields != nil
}

// NamesObjects reports whether the user has named pods or Jobs, as arguments or as in --owner Job/import.
func (s Selection) NamesObjects() bool {
	return len(s.Names) > 0 || slices.ContainsFunc(s.Filter[ByOwner], namesJob)
}

// Scope returns the two selectors as a scope, which tells a survey the labels and fields that it must keep.
func (s Selection) Scope() policy.Scope {
	return policy.Scope{LabelSelector: s.Labels, PodFieldSelector: s.Fields}
}

// Noun is what a sentence calls one of the selected objects.
func (s Selection) Noun() string {
	if s.Kind == nil {
		return "pod or Job"
	}
	return s.Kind.Noun()
}
