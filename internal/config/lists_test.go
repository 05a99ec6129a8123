package config

import (
	"testing"

	"pod-cleanup/internal/policy"
)

// Match ignores path.Match's error, so an exclusion with bad syntax would exclude nothing.
func FuzzGlobs(f *testing.F) {
	for _, seed := range []string{"prod, ci-*,", "team-[a-c]?", "x[^a]", "x[!a]", "x[a-]", "x[", `a\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		globs, err := parseNamespaces(text)
		if err != nil {
			return
		}
		for _, glob := range globs {
			example := wildcard.ReplaceAllStringFunc(glob, characterMatching)
			if ok, err := policy.MatchGlob(glob, example); !ok || err != nil {
				t.Fatalf("%q was accepted, but doesn't match %q: %v", glob, example, err)
			}
		}
	})
}
