package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"pod-cleanup/internal/policy"
)

const (
	// MaxOverridesBytes is just under Linux's size limit for one environment variable. It also limits the size after
	// YAML aliases are expanded.
	MaxOverridesBytes = 128_000
	maxOverrides      = 200
	// maxNameLength limits the length of an entry's name, because the name is in every log record.
	maxNameLength = 63
)

const expectedOneList = "expected one list of entries in YAML or JSON, such as [{name: ci, namespaces: [ci], pods: " +
	"{failedTTL: 1h}}]"

var errTooManyOverrides = fmt.Errorf("there are too many entries: expected at most %d", maxOverrides)

// matcherKeys are the keys with which an entry selects its objects.
var matcherKeys = []policy.Key{"namespaces", "namespaceSelector", "labelSelector", "causes"}

// InOverrides reports whether an entry of overrides may have the setting.
func (v Variable) InOverrides() bool {
	isRule := strings.HasSuffix(v.Type, "TTL") || v.Key.IsList() || v.Key == policy.PodsStayWithJob
	return isRule || slices.Contains(matcherKeys, v.Key)
}

// yamlValue is a YAML value that keeps each scalar as it was typed. The zero value is null.
type yamlValue struct {
	text  string
	items []yamlValue
	keys  map[string]yamlValue
}

func (n *yamlValue) UnmarshalYAML(value *yaml.Node) (err error) {
	switch value.Kind {
	case yaml.SequenceNode:
		n.items = make([]yamlValue, len(value.Content)) // Decoding the whole list would drop null items.
		for i, item := range value.Content {
			if itemErr := item.Decode(&n.items[i]); err == nil {
				err = itemErr
			}
		}
		return err
	case yaml.MappingNode:
		return value.Decode(&n.keys)
	default:
		n.text = strings.TrimSpace(value.Value)
		return nil
	}
}

// An Entry is one entry of overrides, with its values as they were typed. Its keys are paths such as pods.failedTTL,
// and lists are comma-separated. An empty value is omitted, and an empty list is stored as a single comma.
type Entry map[policy.Key]string

// Entries parses the setting overrides, which is YAML or JSON. It does not validate the values.
func Entries(text string) (entries []Entry, err error) {
	document, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	var list yamlValue
	if err := document.Decode(&list); err != nil {
		return nil, fmt.Errorf("%s (%w)", expectedOneList, err)
	}
	if list.text != "" || list.keys != nil {
		return nil, errors.New(expectedOneList)
	}
	for i, item := range list.items {
		entries = append(entries, Entry{})
		if err := entries[i].add("", item); err != nil {
			return nil, entryError(i, item.keys["name"].text, err)
		}
	}
	return entries, nil
}

func entryError(index int, name string, err error) error {
	return fmt.Errorf("entry %d (%.80q): %w", index+1, name, err)
}

// add adds the keys of an override, or of its pods or jobs section, to the entry.
func (e Entry) add(group policy.Key, mapping yamlValue) error {
	known := []string{"name", "causes"}
	for _, v := range Variables() {
		if v.InOverrides() {
			known = append(known, string(v.Key))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mapping.keys)) {
		key, value := group+policy.Key(name), mapping.keys[name]
		isGroup := (key == "pods" || key == "jobs") && value.text == "" && value.items == nil
		var err error
		switch {
		case isGroup:
			err = e.add(key+".", value)
		case !slices.Contains(known, string(key)) || strings.Contains(name, "."):
			const problem = "it can't have %.80q: expected %s, where pods.failedTTL is written pods: {failedTTL: 7d}"
			err = fmt.Errorf(problem, key, strings.Join(known, ", "))
		default:
			err = e.addValue(key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isListKey(key policy.Key) bool { return key.IsList() || key == "namespaces" || key == "causes" }

func (e Entry) addValue(key policy.Key, value yamlValue) error {
	isNested := func(n yamlValue) bool { return n.keys != nil || n.items != nil }
	isList := value.items != nil
	hasNesting := value.keys != nil || slices.ContainsFunc(value.items, isNested)
	isUnexpectedList := isList && !isListKey(key)
	if hasNesting || isUnexpectedList {
		const problem = "%s: expected the same form as the top-level setting; write a selector as text, such as team=data"
		return fmt.Errorf(problem, key)
	}
	text := value.text
	for _, item := range value.items {
		text += item.text + ","
	}
	isEmptyList := isList && text == ""
	if isEmptyList && !slices.Contains(matcherKeys, key) {
		text = "," // An empty list replaces the top-level list.
	}
	if text != "" {
		e[key] = text
	}
	return nil
}

func parseOverrides(text string) (overrides []policy.Override, err error) {
	entries, err := Entries(text)
	for i, entry := range entries {
		o, err := entry.parse()
		sameName := func(other policy.Override) bool { return strings.EqualFold(other.Name, o.Name) }
		switch {
		case i == maxOverrides:
			err = errTooManyOverrides
		case o.Name == "" || len(o.Name) > maxNameLength:
			err = fmt.Errorf("expected a name of 1 to %d characters", maxNameLength)
		case slices.ContainsFunc(overrides, sameName):
			err = errors.New("an earlier entry has that name: expected a unique name")
		case !slices.ContainsFunc(matcherKeys, func(key policy.Key) bool { return entry[key] != "" }):
			err = errors.New("it would match everything: expected one of namespaces, namespaceSelector, labelSelector, causes")
		}
		if err != nil {
			return nil, entryError(i, o.Name, err)
		}
		overrides = append(overrides, o)
	}
	return overrides, err
}

// parse converts the entry into an Override. Each value is parsed like the top-level setting of the same name.
func (e Entry) parse() (o policy.Override, err error) {
	o.Name = e["name"]
	c := newConfig()
	for _, v := range Variables() {
		if err := c.set(v, e[v.Key]); err != nil {
			return o, fmt.Errorf("%s: %.80q: %w", v.Key, strings.TrimSuffix(e[v.Key], ","), err)
		}
	}
	o.Scope, o.Retention = c.Scope, c.Retention
	if e["causes"] != "" {
		o.Causes, err = ParseCauses(e["causes"])
	}
	return o, err
}
