package config

import (
	"testing"

	"pod-cleanup/internal/facts"
)

func FuzzFieldSelector(f *testing.F) {
	for _, seed := range []string{"status.phase = Failed,", "spec.nodeName!=", "=", `metadata.name=a\,b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		selector, err := ParseFieldSelector(text)
		if err != nil {
			return
		}
		if selector.Empty() {
			t.Fatalf("%q selects everything", text)
		}
		for _, requirement := range selector.Requirements() {
			if _, known := facts.PodFields[requirement.Field]; !known {
				t.Fatalf("%q selects by %q", text, requirement.Field)
			}
		}
	})
}
