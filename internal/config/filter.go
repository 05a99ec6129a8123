package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"pod-cleanup/internal/policy"
)

// Dimension is what a filter chooses by, or a table is grouped by. It is also the filter's flag.
type Dimension string

// The dimensions.
const (
	ByCause Dimension = "cause"
	ByNode  Dimension = "node"
	ByOwner Dimension = "owner"
)

// Dimensions lists them.
var Dimensions = []Dimension{ByCause, ByNode, ByOwner}

// None stands for no node, or no owner, in a table and in a filter.
const None = "<none>"

// Filter chooses objects. One is chosen if it matches some pattern of each dimension that has any.
// The patterns are in lower case.
type Filter map[Dimension][]string

// A cause is one word, so "Evicted OOMKilled" lacks its comma.
var causeSyntax = regexp.MustCompile(`^[^\s*?]+$`)

// ParseCauses reads a list of causes and outcomes.
func ParseCauses(text string) ([]string, error) {
	causes := policy.Items(text)
	for _, cause := range causes {
		if !causeSyntax.MatchString(cause) {
			return nil, errors.New("want whole words with commas between them, such as Evicted,OOMKilled")
		}
	}
	if len(causes) == 0 {
		return nil, ErrEmpty
	}
	return causes, nil
}

// ErrEmpty is for what an unset shell variable gives. That must not widen a command, or send it to another cluster.
var ErrEmpty = errors.New("it is empty: give it a value, or leave it out")

// Add takes the value of one flag.
func (f Filter) Add(by Dimension, text string) error {
	if by == ByCause {
		causes, err := ParseCauses(text)
		f[by] = append(f[by], causes...)
		return err
	}
	patterns := policy.Items(text)
	if len(patterns) == 0 {
		return ErrEmpty
	}
	for i, pattern := range patterns {
		if err := checkPattern(by, pattern); err != nil {
			return err
		}
		if kind, _, _ := strings.Cut(pattern, "/"); by == ByOwner && kubectlNames[kind] != "" {
			patterns[i] = kubectlNames[kind] + pattern[len(kind):]
		}
	}
	f[by] = append(f[by], patterns...)
	return nil
}

// kubectlNames are kubectl's other words for the usual owners.
var kubectlNames = map[string]string{
	"cj": "cronjob", "cronjobs": "cronjob", "jobs": "job",
	"deploy": "deployment", "deployments": "deployment",
	"ds": "daemonset", "daemonsets": "daemonset",
	"rs": "replicaset", "replicasets": "replicaset",
	"sts": "statefulset", "statefulsets": "statefulset",
}

// nameGlob leaves out what a shell would read in another way, such as braces and [[:digit:]].
const nameGlob = `([^][{}\s/]|\[[!^]?[a-z0-9.-]+\])+`

var (
	nodeSyntax  = regexp.MustCompile(`^` + nameGlob + `$`)
	ownerSyntax = regexp.MustCompile(`^[a-z][a-z0-9.-]*(/` + nameGlob + `)?$`)
)

func checkPattern(by Dimension, pattern string) error {
	_, err := policy.MatchGlob(pattern, "")
	switch {
	case pattern == None:
	case by == ByNode && (err != nil || !nodeSyntax.MatchString(pattern)):
		return fmt.Errorf("no node can match %.80q: want names or globs with commas between them, such as spot-*", pattern)
	case by == ByOwner && (err != nil || !ownerSyntax.MatchString(pattern)):
		return fmt.Errorf("no owner can match %.80q: want KIND or KIND/NAME, such as Deployment/web", pattern)
	}
	return nil
}

// MatchesName reports whether a name matches a pattern of a filter.
func MatchesName(pattern, name string) bool {
	matches, _ := policy.MatchGlob(pattern, strings.ToLower(name)) // Add has checked the syntax
	return matches
}

// MatchesOwner takes a kind with or without its group.
func MatchesOwner(pattern string, owner policy.Owner) bool {
	kind, name, hasName := strings.Cut(pattern, "/")
	sameKind := strings.EqualFold(kind, owner.Kind.Short()) || owner.Kind.Is(policy.OwnerKind(kind))
	return sameKind && (!hasName || MatchesName(name, owner.Name))
}
