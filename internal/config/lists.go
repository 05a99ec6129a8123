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

// Items splits a comma-separated list into sorted, lower-case items. It removes spaces, empty items and duplicates.
func Items(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(itemsAsTyped(strings.ToLower(text)))))
}

func itemsAsTyped(text string) (list []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			list = append(list, item)
		}
	}
	return list
}

var (
	wildcard      = regexp.MustCompile(`[*?]|\[[!^]?[a-z0-9-]+\]`)
	namespaceName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

// parseNamespaces parses a list of names and globs. It rejects a glob that no valid name can match, because such an
// exclusion would silently exclude nothing.
func parseNamespaces(text string) (policy.Globs, error) {
	globs := Items(text)
	for _, glob := range globs {
		example := wildcard.ReplaceAllStringFunc(glob, characterMatching)
		// "[prod]" is a list as YAML writes it, not a pattern for one-letter names.
		isYAMLList := glob[0] == '[' && len(example) == 1
		if isYAMLList || !namespaceName.MatchString(example) {
			const expected = "names or globs with commas between them, such as prod,ci-*"
			return nil, fmt.Errorf("no namespace can match %.80q: expected %s", glob, expected)
		}
	}
	return globs, nil
}

// characterMatching returns a character that is valid in a namespace name and that the wildcard matches. If there is
// none, it returns the wildcard.
func characterMatching(wildcard string) string {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789-" {
		if matches, _ := policy.MatchGlob(wildcard, string(c)); matches {
			return string(c)
		}
	}
	return wildcard
}

// ParseIncluded parses the namespaces to include. It rejects a value that has only commas: that is the result of
// "$A,$B" when both shell variables are unset, and the user meant to narrow the command.
func ParseIncluded(text string) (policy.Globs, error) {
	if len(Items(text)) == 0 {
		return nil, errors.New("there are commas but no names: expected names or globs such as prod,ci-*, " +
			"or an empty value for all")
	}
	return parseNamespaces(text)
}

// ErrEmpty is returned for an empty value, which usually comes from an unset shell variable. Ignoring the value could
// make a command select more objects, or use another cluster.
var ErrEmpty = errors.New("it is empty: give it a value, or leave it out")

// A cause is one word. A value such as "Evicted OOMKilled" is rejected, because a comma is missing.
var causeSyntax = regexp.MustCompile(`^[^\s*?]+$`)

// ParseCauses reads the value of --cause, or the causes of an override.
func ParseCauses(text string) ([]string, error) {
	causes := Items(text)
	if len(causes) == 0 {
		return nil, ErrEmpty
	}
	for _, cause := range causes {
		if _, err := policy.MatchGlob(cause, ""); err != nil || !causeSyntax.MatchString(cause) {
			const expected = "whole words with commas between them, such as Evicted,OOMKilled"
			return nil, fmt.Errorf("no cause can match %.80q: expected %s", cause, expected)
		}
	}
	return causes, nil
}

// CoreKinds are the only kinds that have no group.
var CoreKinds = strings.Fields(`configmap namespace node persistentvolume persistentvolumeclaim
	pod podtemplate replicationcontroller secret service serviceaccount`)

var kindDotGroup = regexp.MustCompile(`^[a-z][a-z0-9]*(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)+$`)

// ParseKinds parses owners or finishedOwners. It rejects a kind without a group, which would silently match nothing.
// Only owners accepts kinds of the core group: none of them ever finishes, and for finishedOwners the chart would grant
// permission to read Secrets.
func ParseKinds(setting policy.Key, text string) ([]string, error) {
	for _, kind := range Items(text) {
		isCore := setting == policy.Owners && slices.Contains(CoreKinds, kind)
		if isCore || kindDotGroup.MatchString(kind) {
			continue
		}
		example := catalog.Kind("TaskRun.tekton.dev")
		for _, known := range catalog.Owners {
			if known.Kind.Resembles(catalog.Kind(kind)) && known.Kind.Group() != "" {
				example = known.Kind
			}
		}
		return nil, fmt.Errorf("%.80q is not a kind and its group: expected Kind.group, such as %s", kind, example)
	}
	return itemsAsTyped(text), nil
}

// parseTools parses deployTools. It also accepts the usual spellings of a name, such as Argo CD or argo-cd.
func parseTools(text string) ([]string, error) {
	known := catalog.ToolIDs()
	ids := Items(strings.NewReplacer(" ", "", "-", "").Replace(text))
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("%.80q is not a known deploy tool: expected %s", id, strings.Join(known, ", "))
		}
	}
	return ids, nil
}
