package policy

import "testing"

// Match ignores path.Match's error, so an exclusion with bad syntax would exclude nothing.
func FuzzGlobs(f *testing.F) {
	for _, seed := range []string{"prod, ci-*,", "team-[a-c]?", "x[^a]", "x[!a]", "x[a-]", "x[", `a\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var globs Globs
		if globs.UnmarshalText([]byte(text)) != nil {
			return
		}
		for _, glob := range globs {
			example := wildcard.ReplaceAllStringFunc(glob, characterMatching)
			if ok, err := MatchGlob(glob, example); !ok || err != nil {
				t.Fatalf("%q was accepted, but doesn't match %q: %v", glob, example, err)
			}
		}
	})
}
