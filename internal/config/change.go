package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"pod-cleanup/internal/policy"
)

// A Change is a proposed change of settings, at the top level or in one entry of overrides.
type Change struct {
	// Settings has the whole new value of each setting that changes.
	Settings Entry
	// Override is the name of an existing entry to edit.
	Override string
	// Namespaces are the namespaces of a new entry. The entry is added last, because only the first
	// matching entry applies.
	Namespaces []string
}

// IsTopLevel reports whether the change is to the top-level settings, and not to an entry of overrides.
func (c Change) IsTopLevel() bool { return c.Override == "" && len(c.Namespaces) == 0 }

// Keys lists the settings that an entry has, with those of one group together.
func (e Entry) Keys() []policy.Key { return slices.Sorted(maps.Keys(e)) }

// Add merges another entry into this one. It adds missing items to a list, and replaces any other value.
func (e Entry) Add(other Entry) {
	for key, value := range other {
		if !key.IsList() {
			e[key] = value
			continue
		}
		for _, item := range itemsAsTyped(value) {
			if !slices.Contains(Items(e[key]), strings.ToLower(item)) {
				e[key] = Join(e[key], item)
			}
		}
	}
}

// ApplyTo returns the changed settings. It returns an error if a run would reject them.
func (c Change) ApplyTo(settings policy.Settings) (*policy.Settings, error) {
	changed, err := c.Settings.parse()
	settings.Overrides = slices.Clone(settings.Overrides)
	switch {
	case c.IsTopLevel():
		settings.Retention = settings.With(changed.Retention)
	case c.Override != "":
		i := slices.IndexFunc(settings.Overrides, func(o policy.Override) bool { return o.Name == c.Override })
		settings.Overrides[i].Retention = settings.Overrides[i].With(changed.Retention)
	case len(settings.Overrides) == maxOverrides:
		return nil, errTooManyOverrides
	default:
		changed.Namespaces = c.Namespaces
		settings.Overrides = append(settings.Overrides, changed)
	}
	return &settings, err
}

// overrides returns the whole changed list, because Helm and the flag both replace it.
func (c Change) overrides(base Values) []Entry {
	entries, _ := Entries(base.Overrides.Text) // The settings have been loaded, so they are valid.
	if c.Override != "" {
		i := slices.IndexFunc(entries, func(e Entry) bool { return e["name"] == c.Override })
		maps.Copy(entries[i], c.Settings)
		return entries
	}
	entry := Entry{"name": unusedName(c.Namespaces[0], entries), "namespaces": strings.Join(c.Namespaces, ",")}
	maps.Copy(entry, c.Settings)
	return append(entries, entry)
}

func unusedName(wanted string, entries []Entry) string {
	name := wanted
	isTaken := func(e Entry) bool { return strings.EqualFold(e["name"], name) }
	for n := 2; slices.ContainsFunc(entries, isTaken); n++ {
		name = fmt.Sprintf("%.*s-%d", maxNameLength-len("-200"), wanted, n)
	}
	return name
}

// Flags returns the change as command-line arguments for a command that already has the base settings.
func (c Change) Flags(base Values) (args []string) {
	if !c.IsTopLevel() {
		return []string{"--overrides", flowText(listNode(c.overrides(base)))}
	}
	for _, key := range c.Settings.Keys() {
		args = append(args, "--"+FlagOf(key), c.Settings[key])
	}
	return args
}

// A ValuesLine is one top-level key of a values file, with its whole value.
type ValuesLine struct{ Key, Text string }

// Lines returns the change as a values file for a release that has the base settings.
//
// Each line repeats the values that the release already sets under its key, so that a user can remove any line, or
// append the file to their own values. An empty "jobs:" would make Helm drop the stored values, and a second "jobs:"
// replaces the first.
func (c Change) Lines(base Values) (lines []ValuesLine) {
	for pair := range slices.Chunk(c.valuesNode(base).Content, 2) {
		key := pair[0].Value
		lines = append(lines, ValuesLine{Key: key, Text: key + ": " + flowText(pair[1])})
	}
	return lines
}

// JSON returns the same values as Lines, as one JSON object.
func (c Change) JSON(base Values) json.RawMessage {
	// The node contains only mappings, lists, strings and booleans, so neither step can fail.
	var values map[string]any
	_ = c.valuesNode(base).Decode(&values)
	text, _ := json.Marshal(values)
	return text
}

// valuesNode returns a YAML mapping with the whole new value of each top-level key that changes.
func (c Change) valuesNode(base Values) *yaml.Node {
	if !c.IsTopLevel() {
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		addPair(mapping, "overrides", listNode(c.overrides(base)))
		return mapping
	}
	all := maps.Clone(c.Settings)
	for _, v := range base.Given() {
		sharesGroup := func(key policy.Key) bool { return TopLevelKey(key) == TopLevelKey(v.Key) }
		if all[v.Key] == "" && slices.ContainsFunc(c.Settings.Keys(), sharesGroup) {
			all[v.Key] = v.Text(base)
		}
	}
	return all.node()
}

// TopLevelKey returns the group of a setting such as pods.failedTTL, or the setting itself if it is in no group.
func TopLevelKey(key policy.Key) string {
	group, _, _ := strings.Cut(string(key), ".")
	return group
}
