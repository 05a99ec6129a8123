package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/policy"
)

// The same objects are deleted whatever the order of the objects, their owner references, conditions and containers, or
// the entries of a setting other than overrides.
//
// Reversing a list changes the order of every pair in it, so it exposes any rule that depends on the order of a pair.
func TestLaw2OrderMeansNothing(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		w := t.build()
		before := t.given(w)
		slices.Reverse(w.objects)
		for _, object := range w.objects {
			slices.Reverse(object.Owners)
		}
		w.settings = new(*w.settings)
		w.settings.Retention = w.settings.With(policy.Retention{})
		for key, list := range w.settings.Lists {
			w.settings.Lists[key] = slices.Clone(list)
			slices.Reverse(w.settings.Lists[key])
		}
		t.forbid(before.removed^w.run().removed, "the order of objects, references or entries decides whether it is deleted")
	})
}
