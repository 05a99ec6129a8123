package config

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"pod-cleanup/internal/policy"
)

// This file writes settings as YAML, in the form that the chart's values have.

func listNode(entries []Entry) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, entry := range entries {
		list.Content = append(list.Content, entry.node())
	}
	return list
}

// node converts the entry into a YAML mapping: first the name, then the matcher keys, then the other settings by group.
func (e Entry) node() *yaml.Node {
	keys := slices.Concat([]policy.Key{"name"}, matcherKeys)
	for _, key := range e.Keys() {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	mapping, groups := &yaml.Node{Kind: yaml.MappingNode}, map[string]*yaml.Node{}
	for _, key := range slices.DeleteFunc(keys, func(key policy.Key) bool { return e[key] == "" }) {
		group, name, isNested := strings.Cut(string(key), ".")
		if !isNested {
			addPair(mapping, group, valueNode(key, e[key]))
			continue
		}
		if groups[group] == nil {
			groups[group] = &yaml.Node{Kind: yaml.MappingNode}
			addPair(mapping, group, groups[group])
		}
		addPair(groups[group], name, valueNode(key, e[key]))
	}
	return mapping
}

// addPair does not use textNode for the key, because that is slow and none of our keys needs quotes.
func addPair(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
}

func valueNode(key policy.Key, text string) *yaml.Node {
	switch {
	case isListKey(key):
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range itemsAsTyped(text) {
			list.Content = append(list.Content, textNode(item))
		}
		return list
	case key == policy.PodsStayWithJob:
		value, _ := parseBool(text) // It has been loaded, so it is valid.
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(value)}
	}
	return textNode(text)
}

// textNode returns a string node. It is quoted if YAML would read it as another type, such as a namespace called "no".
func textNode(text string) *yaml.Node {
	node := &yaml.Node{}
	_ = node.Encode(text) // Any string can be encoded.
	if node.Style != 0 {
		node.Style = yaml.DoubleQuotedStyle // Only this style can write any text on one line.
	}
	return node
}

// flowText writes a list or a mapping on one line.
func flowText(node *yaml.Node) string {
	node.Style = yaml.FlowStyle
	text, _ := yaml.Marshal(node) // These nodes contain only text, so this can't fail.
	return strings.TrimSpace(string(text))
}
