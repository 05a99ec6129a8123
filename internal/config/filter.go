package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/policy"
)

// Dimension is what a filter chooses by, or a table is grouped by. It is also the filter's flag.
type Dimension string

// The dimensions.
const (
	ByCause Dimension = "cause"
	ByNode  Dimension = "node"
	ByOwner Dimension = "owner"
	// ByName is for arguments, and has no flag.
	ByName Dimension = "name"
)

// Dimensions lists them.
var Dimensions = []Dimension{ByCause, ByNode, ByOwner}

// None stands for no node, or no owner, in a table and in a filter.
const None = "<none>"

// Filter chooses objects. One is chosen if it matches some pattern of each dimension that has any.
// The patterns are in lower case.
type Filter map[Dimension][]string

// ErrEmpty is for what an unset shell variable gives. That must not widen a command, or send it to another cluster.
var ErrEmpty = errors.New("it is empty: give it a value, or leave it out")

// Add takes the value of one flag.
func (f Filter) Add(by Dimension, text string) error {
	patterns, err := by.parse(text)
	f[by] = append(f[by], patterns...)
	return err
}

// nameGlob leaves out what a shell would read in another way, such as braces and [[:digit:]].
const nameGlob = `([^][{}\s/]|\[[!^]?[a-z0-9.-]+\])+`

var syntaxes = map[Dimension]struct {
	*regexp.Regexp
	right string
}{
	// A cause is one word, so "Evicted OOMKilled" lacks its comma.
	ByCause: {regexp.MustCompile(`^[^\s*?]+$`), "whole words with commas between them, such as Evicted,OOMKilled"},
	ByNode:  {regexp.MustCompile(`^` + nameGlob + `$`), "names or globs with commas between them, such as spot-*"},
	ByName:  {regexp.MustCompile(`^` + nameGlob + `$`), "a name or a glob, such as report-*"},
	ByOwner: {regexp.MustCompile(`^<none>$|^[a-z][a-z0-9.-]*(/` + nameGlob + `)?$`),
		"KIND or KIND/NAME, such as Deployment/web"},
}

// kubectlNames are kubectl's other words for the usual owners.
var kubectlNames = map[string]string{
	"cj": "cronjob", "cronjobs": "cronjob", "jobs": "job",
	"deploy": "deployment", "deployments": "deployment",
	"ds": "daemonset", "daemonsets": "daemonset",
	"rs": "replicaset", "replicasets": "replicaset",
	"sts": "statefulset", "statefulsets": "statefulset",
}

func (by Dimension) parse(text string) ([]string, error) {
	patterns := Items(text)
	if len(patterns) == 0 {
		return nil, ErrEmpty
	}
	for i, pattern := range patterns {
		if _, err := policy.MatchGlob(pattern, ""); err != nil || !syntaxes[by].MatchString(pattern) {
			return nil, fmt.Errorf("no %s can match %.80q: want %s", by, pattern, syntaxes[by].right)
		}
		if kind, _, _ := strings.Cut(pattern, "/"); by == ByOwner && kubectlNames[kind] != "" {
			patterns[i] = kubectlNames[kind] + pattern[len(kind):]
		}
	}
	return patterns, nil
}

// Matches reports whether a pattern matches one of an object's values. An owner is written Kind.group/name,
// and a pattern may leave out the group.
func (by Dimension) Matches(pattern string, values []string) bool {
	if len(values) == 0 {
		return pattern == None
	}
	return slices.ContainsFunc(values, func(value string) bool {
		switch by {
		case ByCause:
			return strings.EqualFold(pattern, value)
		case ByNode:
			return policy.Globs{pattern}.Match(value)
		default:
			wantedKind, glob, hasGlob := strings.Cut(pattern, "/")
			kind, name, _ := strings.Cut(value, "/")
			sameKind := strings.EqualFold(wantedKind, kind) || strings.EqualFold(wantedKind, catalog.Kind(kind).Short())
			return sameKind && (!hasGlob || policy.Globs{glob}.Match(name))
		}
	})
}
