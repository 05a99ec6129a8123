package policy

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
)

// Items splits a list at its commas, and drops case, spaces, empty items and repeats.
func Items(text string) (list []string) {
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			list = append(list, item)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// MatchGlob reports whether a name matches a pattern, as it would in a shell. The error is for a malformed pattern.
func MatchGlob(pattern, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
}

// Globs are namespace names or patterns.
type Globs []string

var (
	wildcard      = regexp.MustCompile(`[*?]|\[[!^]?[a-z0-9-]+\]`)
	namespaceName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

// UnmarshalText refuses a glob that no name can match, because as an exclusion it would exclude nothing.
func (g *Globs) UnmarshalText(text []byte) error {
	*g = Items(string(text))
	for _, glob := range *g {
		example := wildcard.ReplaceAllStringFunc(glob, characterMatching)
		// "[prod]" is a list as YAML writes it, not a pattern for one-letter names.
		if !namespaceName.MatchString(example) || (glob[0] == '[' && len(example) == 1) {
			const want = "want names or globs with commas between them, such as prod,ci-*"
			return fmt.Errorf("no namespace can match %.80q: %s", glob, want)
		}
	}
	return nil
}

// characterMatching returns a character of a name that the wildcard matches, or else the wildcard.
func characterMatching(wildcard string) string {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789-" {
		if ok, _ := MatchGlob(wildcard, string(c)); ok {
			return string(c)
		}
	}
	return wildcard
}

// Plain reports whether there is at least one entry, and all are names.
func (g Globs) Plain() bool {
	return len(g) > 0 && !strings.ContainsAny(strings.Join(g, ""), "*?[")
}

// Match reports whether any entry matches the name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		ok, _ := MatchGlob(glob, name) // UnmarshalText has checked the syntax
		return ok
	})
}

// Included are the namespaces to clean. None means all.
type Included struct{ Globs }

// UnmarshalText refuses bare commas: "$A,$B" with both unset was meant to narrow the run.
func (i *Included) UnmarshalText(text []byte) error {
	if len(Items(string(text))) == 0 {
		return errors.New("there are commas but no names: want names or globs such as prod,ci-*, or an empty value for all")
	}
	return i.Globs.UnmarshalText(text)
}

// OwnerKinds are kinds of owner, in any letter case.
type OwnerKinds []OwnerKind

var kindDotGroup = regexp.MustCompile(`^[a-z][a-z0-9]*(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)+$`)

// CoreKinds are the only kinds that have no group.
var CoreKinds = strings.Fields(`configmap namespace node persistentvolume persistentvolumeclaim
	pod podtemplate replicationcontroller secret service serviceaccount`)

// UnmarshalText refuses any other bare kind, which would silently match nothing.
func (o *OwnerKinds) UnmarshalText(text []byte) error {
	*o = nil
	for _, kind := range Items(string(text)) {
		if !kindDotGroup.MatchString(kind) && !slices.Contains(CoreKinds, kind) {
			return notAKind(kind, "CronJob.batch,ScaledJob.keda.sh")
		}
		*o = append(*o, OwnerKind(kind))
	}
	return nil
}

// FinishingKinds are kinds of owner that can show an end.
type FinishingKinds OwnerKinds

// UnmarshalText refuses the core group: none of its kinds shows an end,
// and the chart would grant the right to read Secrets.
func (f *FinishingKinds) UnmarshalText(text []byte) error {
	*f = nil
	for _, kind := range Items(string(text)) {
		if !kindDotGroup.MatchString(kind) {
			return notAKind(kind, "Workflow.argoproj.io,TaskRun.tekton.dev")
		}
		*f = append(*f, OwnerKind(kind))
	}
	return nil
}

func notAKind(typed, example string) error {
	for _, known := range catalog.Owners {
		if known.Kind.Resembles(OwnerKind(typed)) && known.Kind.Group() != "" {
			example = string(known.Kind)
		}
	}
	return fmt.Errorf("%.80q is not a kind and its group: want Kind.group, such as %s", typed, example)
}

func (o OwnerKinds) String() string {
	names := make([]string, len(o))
	for i, kind := range o {
		names[i] = string(kind)
	}
	return strings.Join(names, ",")
}

// Has goes by any letter case.
func (o OwnerKinds) Has(kind OwnerKind) bool { return slices.ContainsFunc(o, kind.Is) }
