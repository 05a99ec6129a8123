package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/facts"
)

// ParseLabelSelector reads a label selector. It ignores a trailing comma.
func ParseLabelSelector(text string) (labels.Selector, error) {
	// A value that has only commas is not trimmed, so that it fails instead of selecting everything.
	selector, err := labels.Parse(cmp.Or(strings.TrimRight(text, ", \t\r\n"), text))
	if err != nil {
		return nil, fmt.Errorf("expected a label selector such as team=data,tier!=db (%w)", err)
	}
	return selector, nil
}

// fieldValues lists the valid values of the fields that are enumerations. They are checked because != with a misspelt
// value would select every pod.
var fieldValues = map[string][]string{
	"spec.hostNetwork":   {"true", "false"},
	"spec.restartPolicy": {"always", "onfailure", "never"},
	"status.phase":       {"succeeded", "failed", "pending", "running", "unknown"},
}

var plainValue = regexp.MustCompile(`^[\w.:-]*$`)

// ParseFieldSelector parses a field selector for pods. It converts the values to lower case, which is safe because no
// two values of one field differ only by case.
func ParseFieldSelector(text string) (fields.Selector, error) {
	parsed, err := fields.ParseSelector(strings.Join(Items(text), ","))
	if err != nil || parsed.Empty() {
		return nil, errors.New("expected a field selector such as status.phase=Failed,spec.nodeName!=node-1")
	}
	names := slices.Sorted(maps.Keys(facts.PodFields))
	return parsed.Transform(func(field, value string) (string, string, error) {
		field, value = strings.TrimSpace(field), strings.TrimSpace(value)
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, field) })
		if i < 0 {
			return "", "", fmt.Errorf("pods can't be selected by %.80q: expected one of %s", field, strings.Join(names, ", "))
		}
		field = names[i]
		if words := fieldValues[field]; words != nil && !slices.Contains(words, value) {
			return "", "", fmt.Errorf("%s is never %.80q: expected one of %s", field, value, strings.Join(words, ", "))
		}
		if !plainValue.MatchString(value) {
			return "", "", fmt.Errorf("%s is never %.80q: expected one plain value, with no quotes or wildcards", field, value)
		}
		return field, value, nil
	})
}
