package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/policy"
)

// Shuffle the objects, their owner references, conditions and containers, or the entries of a setting other than
// overrides: the same objects go.
//
// To reverse a list changes the order of every pair in it, and a rule that depends on order does so for some pair.
func TestLaw2OrderMeansNothing(t *testing.T) {
	check(t, deciding, func(t *trial) {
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
		t.forbid(before.goes^w.run().goes, "it goes or stays by the order of objects, references or entries")
	})
}
