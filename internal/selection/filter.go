package selection

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Dimension is what a filter selects by, or what a table is grouped by. Its value is the name of the filter's flag.
type Dimension string

// The dimensions.
const (
	ByCause Dimension = "cause"
	ByNode  Dimension = "node"
	ByOwner Dimension = "owner"
)

// Dimensions lists every dimension.
var Dimensions = []Dimension{ByCause, ByNode, ByOwner}

// None stands for no node, or no owner, in a table and in a filter.
const None = "<none>"

// Filter has the patterns of --cause, --node and --owner, in lower case.
// An object must match at least one pattern of each dimension that is present.
type Filter map[Dimension][]string

// Add parses the value of one flag, which can be a comma-separated list.
func (f Filter) Add(by Dimension, text string) error {
	patterns, err := by.parse(text)
	if err != nil {
		return err
	}
	f[by] = append(f[by], patterns...)
	return nil
}

// nameGlob leaves out what a shell would read in another way, such as braces and [[:digit:]].
const nameGlob = `([^][{}\s/]|\[[!^]?[a-z0-9.-]+\])+`

var (
	nameSyntax  = regexp.MustCompile(`^` + nameGlob + `$`)
	ownerSyntax = regexp.MustCompile(`^<none>$|^[a-z][a-z0-9.-]*(/` + nameGlob + `)?$`)
)

func (by Dimension) parse(text string) ([]string, error) {
	switch by {
	case ByCause:
		return config.ParseCauses(text)
	case ByNode:
		return parsePatterns(text, nameSyntax, "node", "names or globs with commas between them, such as spot-*")
	default:
		patterns, err := parsePatterns(text, ownerSyntax, "owner", "KIND or KIND/NAME, such as Deployment/web")
		for i, pattern := range patterns {
			patterns[i] = withFullKind(pattern)
		}
		return patterns, err
	}
}

func parsePatterns(text string, syntax *regexp.Regexp, noun, expected string) ([]string, error) {
	patterns := config.Items(text)
	if len(patterns) == 0 {
		return nil, config.ErrEmpty
	}
	for _, pattern := range patterns {
		if _, err := policy.MatchGlob(pattern, ""); err != nil || !syntax.MatchString(pattern) {
			return nil, fmt.Errorf("no %s can match %.80q: expected %s", noun, pattern, expected)
		}
	}
	return patterns, nil
}

// ownerKinds has kubectl's short and plural names for the usual owners.
var ownerKinds = map[string]string{
	"cj": "cronjob", "cronjobs": "cronjob", "jobs": "job",
	"deploy": "deployment", "deployments": "deployment",
	"ds": "daemonset", "daemonsets": "daemonset",
	"rs": "replicaset", "replicasets": "replicaset",
	"sts": "statefulset", "statefulsets": "statefulset",
}

func withFullKind(pattern string) string {
	kind, _, _ := strings.Cut(pattern, "/")
	if full, found := ownerKinds[kind]; found {
		return full + strings.TrimPrefix(pattern, kind)
	}
	return pattern
}

func (by Dimension) matches(pattern string, o Object) bool {
	switch by {
	case ByCause:
		return slices.ContainsFunc(o.Causes, func(cause string) bool { return strings.EqualFold(cause, pattern) })
	case ByNode:
		if o.Node == "" {
			return pattern == None && o.Kind == facts.Pod
		}
		return policy.Globs{pattern}.Match(o.Node)
	default:
		return matchesOwner(pattern, o)
	}
}

func matchesOwner(pattern string, o Object) bool {
	if pattern == None {
		return len(o.Owners) == 0
	}
	kind, glob, hasName := strings.Cut(pattern, "/")
	names := policy.Globs{glob}
	// A table shows a Job and its pods in one row, such as Job/import, so that pattern selects both.
	if o.Kind == facts.Job && namesJob(pattern) && names.Match(o.Name) {
		return true
	}
	if o.OwnerGroupsUnknown {
		kind = catalog.Kind(kind).Short()
	}
	return slices.ContainsFunc(o.Owners, func(owner facts.Owner) bool {
		return isKind(kind, owner.Kind) && (!hasName || names.Match(owner.Name))
	})
}

// isKind reports whether the user's word, with or without an API group, means that kind.
func isKind(word string, kind catalog.Kind) bool {
	return kind.Is(catalog.Kind(word)) || strings.EqualFold(word, kind.Short())
}

// namesJob reports whether a pattern of --owner has the form Job/NAME.
func namesJob(pattern string) bool {
	kind, _, hasName := strings.Cut(pattern, "/")
	return hasName && isKind(kind, facts.JobOwner)
}

// NamesOwnerKind reports whether a pattern of --owner is for that kind, in any API group.
func (f Filter) NamesOwnerKind(kind string) bool {
	return slices.ContainsFunc(f[ByOwner], func(pattern string) bool {
		named, _, _ := strings.Cut(pattern, "/")
		return strings.EqualFold(catalog.Kind(named).Short(), kind)
	})
}
