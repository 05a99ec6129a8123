package selection

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

const (
	// maxSeenValues bounds how many values of one dimension are remembered, to suggest the nearest.
	maxSeenValues = 10_000
	maxNearest    = 3
)

// A Miss is a filter that has matched nothing, and the existing values that are most like its pattern.
// The zero Miss means that each filter has matched something, but no object has matched them all.
type Miss struct {
	Flag, Pattern string
	Nearest       []string
}

// A Tracker applies a selection, and remembers enough to say which names and filters have matched nothing.
type Tracker struct {
	Selection
	foundNames    map[string]bool
	seen, matched map[Dimension]map[string]bool

	matchedLabels, matchedFields, matchedAll bool
}

// NewTracker returns a tracker that has seen no object.
func NewTracker(s Selection) *Tracker {
	t := &Tracker{
		Selection:  s,
		foundNames: map[string]bool{},
		seen:       map[Dimension]map[string]bool{},
		matched:    map[Dimension]map[string]bool{},
	}
	for by := range s.Filter {
		t.seen[by] = map[string]bool{}
		t.matched[by] = map[string]bool{}
	}
	return t
}

// Track reports whether the object is selected, and notes which parts of the selection it matches.
func (t *Tracker) Track(o Object) bool {
	if !t.Includes(o.Kind, o.Namespace, o.Name) {
		return false
	}
	if slices.Contains(t.Names, o.Name) {
		t.foundNames[o.Name] = true
	}
	t.matchedLabels = t.matchedLabels || t.matchesLabels(o)
	t.matchedFields = t.matchedFields || t.matchesFields(o)
	for by, patterns := range t.Filter {
		for _, pattern := range patterns {
			t.matched[by][pattern] = t.matched[by][pattern] || by.matches(pattern, o)
		}
		if len(t.seen[by]) < maxSeenValues {
			t.remember(by, o)
		}
	}
	matches := t.Matches(o)
	t.matchedAll = t.matchedAll || matches
	return matches
}

func (t *Tracker) remember(by Dimension, o Object) {
	seen := t.seen[by]
	switch by {
	case ByCause:
		for _, cause := range o.Causes {
			if !isOutcome(cause) {
				seen[cause] = true
			}
		}
	case ByNode:
		if o.Node != "" {
			seen[o.Node] = true
		}
	default:
		for _, owner := range o.Owners {
			seen[string(owner.Kind)+"/"+owner.Name] = true
		}
		if o.Kind == facts.Job {
			seen[string(facts.JobOwner)+"/"+o.Name] = true
		}
	}
}

func isOutcome(cause string) bool {
	return cause == facts.Disrupted.String() || cause == facts.Succeeded.String() || cause == facts.Failed.String()
}

// MissingNames lists the names that no object has. It leaves out globs, which may match nothing.
func (t *Tracker) MissingNames() (names []string) {
	for _, name := range t.Names {
		if (policy.Globs{name}).Plain() && !t.foundNames[name] && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Misses lists the filters that have matched nothing.
func (t *Tracker) Misses() (misses []Miss) {
	if t.Names.Plain() && len(t.foundNames) == 0 { // The filters had no object to match.
		return nil
	}
	if t.Labels != nil && !t.matchedLabels {
		misses = append(misses, Miss{Flag: "-l", Pattern: t.Labels.String()})
	}
	if t.Fields != nil && !t.matchedFields {
		misses = append(misses, Miss{Flag: "--field-selector", Pattern: t.Fields.String()})
	}
	for _, by := range Dimensions {
		for _, pattern := range t.Filter[by] {
			if !t.matched[by][pattern] {
				misses = append(misses, Miss{"--" + string(by), pattern, t.nearest(by, pattern)})
			}
		}
	}
	if misses == nil && t.HasFilters() && !t.matchedAll {
		return []Miss{{}}
	}
	return misses
}

func (t *Tracker) nearest(by Dimension, pattern string) []string {
	values := slices.SortedFunc(maps.Keys(t.seen[by]), func(a, b string) int {
		byLikeness := cmp.Compare(config.Likeness(b, pattern), config.Likeness(a, pattern))
		return cmp.Or(byLikeness, cmp.Compare(a, b))
	})
	return values[:min(len(values), maxNearest)]
}
