package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pod-cleanup/internal/policy"
)

// This file has what a command needs to propose a change of settings. That is an Entry with no name and no matchers.

// Keys lists the settings that an entry has, with those of one group together.
func (e Entry) Keys() []policy.Key { return slices.Sorted(maps.Keys(e)) }

// Over returns the settings with the entry's values. The error is for one that a run would refuse.
func (e Entry) Over(settings policy.Settings) (*policy.Settings, error) {
	o, err := e.parse()
	settings.Rules = settings.With(o.Rules)
	return &settings, err
}

// Flags returns the entry as arguments.
func (e Entry) Flags() (args []string) {
	for _, key := range e.Keys() {
		args = append(args, "--"+FlagOf(key), e[key])
	}
	return args
}

// YAML returns the entry as a values file, with the lines of comment for each key over it.
func (e Entry) YAML(comments map[policy.Key][]string) (text string) {
	var lastGroup string
	for _, key := range e.Keys() {
		name, indent, value := string(key), "", e[key]
		if group, inGroup, nested := strings.Cut(name, "."); nested {
			if group != lastGroup {
				text += group + ":\n"
			}
			name, indent, lastGroup = inGroup, "  ", group
		}
		if key.IsList() {
			value = "[" + strings.Join(itemsAsTyped(value), ", ") + "]"
		}
		for _, comment := range comments[key] {
			text += indent + comment
		}
		text += fmt.Sprintf("%s%s: %s\n", indent, name, value)
	}
	return text
}

// Add takes another entry's values too. A list gains the items that it lacks.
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
