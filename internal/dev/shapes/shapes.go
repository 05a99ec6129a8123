// Package shapes lists the ways in which a few pods and Jobs can own each other.
package shapes

import (
	"slices"

	"pod-cleanup/internal/facts"
)

// Shape is a family of pods and Jobs, with nothing but who owns whom.
type Shape struct {
	Kinds []facts.Kind
	// Owners has the owners of each member, by their places in Kinds.
	Owners [][]int
}

// links are the ways in which up to three objects can be one family, but for circles of three.
var links = [][][]int{
	{{}},
	{{}, {0}},
	{{1}, {0}},        // each owns the other
	{{}, {0}, {1}},    // a chain
	{{}, {0}, {0}},    // two dependents
	{{}, {}, {0, 1}},  // two owners
	{{}, {0}, {0, 1}}, // a chain whose first also owns its last
}

// All lists each of those ways with each choice of pods and Jobs, and leaves out mirror images.
func All() (shapes []Shape) {
	for _, owners := range links {
		for choice := range 1 << len(owners) {
			shape := Shape{Owners: owners}
			for member := range owners {
				shape.Kinds = append(shape.Kinds, facts.Kind(choice>>member&1))
			}
			if !shape.isMirrorImage() {
				shapes = append(shapes, shape)
			}
		}
	}
	return shapes
}

// isMirrorImage reports whether two neighbours have the same place in the family, and the pod comes before the Job.
func (s Shape) isMirrorImage() bool {
	for b := 1; b < len(s.Kinds); b++ {
		a := b - 1
		alike := slices.Equal(s.Owners[a], s.Owners[b])
		circle := slices.Contains(s.Owners[a], b)
		if (alike || circle) && s.Kinds[a] > s.Kinds[b] {
			return true
		}
	}
	return false
}

// HasSecondPath reports whether two members are linked in more than one way.
func (s Shape) HasSecondPath() bool {
	return len(slices.Concat(s.Owners...)) >= len(s.Kinds)
}
