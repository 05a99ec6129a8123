// Package catalog has data about other projects: their owners, deploy tools, schedulers and sidecars. A comment in each
// row names the repository on GitHub, the commit and the function that the row was read from.
package catalog

import "strings"

// Kind is an owner's type as Kind.group, or a bare Kind in the core group.
type Kind string

// Short is the kind without its group.
func (k Kind) Short() string {
	kind, _, _ := strings.Cut(string(k), ".")
	return kind
}

// Group is empty for the core group.
func (k Kind) Group() string {
	_, group, _ := strings.Cut(string(k), ".")
	return group
}

// Is compares two kinds in any letter case.
func (k Kind) Is(other Kind) bool {
	return len(k) == len(other) && strings.EqualFold(string(k), string(other))
}

// Resembles reports whether two kinds have the same name, ignoring letter case, a plural ending and the group.
func (k Kind) Resembles(other Kind) bool {
	singular := func(k Kind) string { return strings.TrimSuffix(strings.ToLower(k.Short()), "s") }
	return singular(k) == singular(other)
}
