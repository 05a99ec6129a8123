package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/policy"
)

const (
	// MaxOverridesBytes is just under what Linux allows one variable. It also bounds what aliases expand to.
	MaxOverridesBytes = 128_000
	// MaxNameLength bounds an entry's name, which is in every log record.
	MaxNameLength = 63
)

const wantOneList = "want one list of entries in YAML or JSON, " +
	"such as [{name: ci, namespaces: [ci], pods: {failedTTL: 1h}}]"

// OverrideList is the setting overrides.
type OverrideList struct {
	Entries []policy.Override
	// The selectors of each entry, or nil where it has none.
	NamespaceSelectors, LabelSelectors []labels.Selector
}

// Matchers are the keys by which an entry chooses its objects.
var Matchers = []string{"namespaces", "namespaceSelector", "labelSelector", causesKey}

// causesKey is the one matcher that the top level lacks.
const causesKey = "causes"

// InOverrides reports whether an entry of overrides may have the setting.
func (v Variable) InOverrides() bool {
	return slices.Contains(Matchers, v.ChartValue) || policy.Key(v.ChartValue).Changeable()
}

// node is a YAML value, with each scalar as it was typed. The zero node is null.
type node struct {
	text  string
	items []node
	keys  map[string]node
}

func (n *node) UnmarshalYAML(value *yaml.Node) error {
	switch value.Kind {
	case yaml.SequenceNode:
		return value.Decode(&n.items)
	case yaml.MappingNode:
		return value.Decode(&n.keys)
	default:
		n.text = value.Value
		return nil
	}
}

func (n node) isScalar() bool { return n.items == nil && n.keys == nil }

// Decode implements envconfig.Decoder. JSON is YAML too.
func (l *OverrideList) Decode(text string) error {
	document, err := parseYAML(text)
	if err != nil {
		return err
	}
	var list node
	if err := document.Decode(&list); err != nil {
		return fmt.Errorf("%s (%w)", wantOneList, err)
	}
	if list.text != "" || list.keys != nil {
		return errors.New(wantOneList)
	}
	for i, entry := range list.items {
		name := strings.TrimSpace(entry.keys["name"].text)
		if err := l.add(name, entry); err != nil {
			return fmt.Errorf("entry %d (%.80q): %w", i+1, name, err)
		}
	}
	return nil
}

func (l *OverrideList) add(name string, entry node) error {
	switch {
	case len(l.Entries) == policy.MaxOverrides:
		return fmt.Errorf("there are too many entries: want at most %d", policy.MaxOverrides)
	case name == "" || len(name) > MaxNameLength:
		return fmt.Errorf("want a name of 1 to %d characters", MaxNameLength)
	case slices.ContainsFunc(l.Entries, func(o policy.Override) bool { return strings.EqualFold(o.Name, name) }):
		return errors.New("an earlier entry has that name: want a name of its own")
	}
	o := override{Override: policy.Override{Name: name}}
	delete(entry.keys, "name")
	if err := o.setAll("", entry); err != nil {
		return err
	}
	o.HasNamespaceSelector, o.HasLabelSelector = o.namespaceSelector.Selector != nil, o.labelSelector.Selector != nil
	hasSelector := o.HasNamespaceSelector || o.HasLabelSelector
	if len(o.Namespaces) == 0 && len(o.Causes) == 0 && !hasSelector {
		return fmt.Errorf("it would match everything: want one of %s", strings.Join(Matchers, ", "))
	}
	l.Entries = append(l.Entries, o.Override)
	l.NamespaceSelectors = append(l.NamespaceSelectors, o.namespaceSelector.Selector)
	l.LabelSelectors = append(l.LabelSelectors, o.labelSelector.Selector)
	return nil
}

// override is an entry while it is being read.
type override struct {
	policy.Override
	namespaceSelector, labelSelector LabelSelector
}

// setAll takes the keys of an entry, or of its group pods or jobs.
func (o *override) setAll(group string, mapping node) error {
	known := slices.DeleteFunc(slices.Clone(Variables()), func(v Variable) bool { return !v.InOverrides() })
	for _, name := range slices.Sorted(maps.Keys(mapping.keys)) {
		key, value := group+name, mapping.keys[name]
		i := slices.IndexFunc(known, func(v Variable) bool { return v.ChartValue == key })
		switch {
		case (key == "pods" || key == "jobs") && value.text == "" && value.items == nil:
			if err := o.setAll(key+".", value); err != nil {
				return err
			}
		case key == causesKey:
			if err := o.setCauses(value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		case i < 0 || strings.Contains(name, "."):
			keys := "name, " + causesKey
			for _, v := range known {
				keys += ", " + v.ChartValue
			}
			return fmt.Errorf("it can't have %.80q: want %s, where pods.failedTTL is written pods: {failedTTL: 7d}", key, keys)
		default:
			if err := o.set(known[i], value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

// joined is a scalar, or the items of a list with commas between them.
func (n node) joined() string {
	texts := []string{n.text}
	for _, item := range n.items {
		texts = append(texts, item.text)
	}
	return strings.TrimSpace(strings.Join(texts, ","))
}

func (n node) isNested() bool {
	return n.keys != nil || slices.ContainsFunc(n.items, func(item node) bool { return !item.isScalar() })
}

func (o *override) setCauses(value node) (err error) {
	switch text := value.joined(); {
	case value.isNested():
		return errors.New("want a list such as [OOMKilled]")
	case text != "":
		o.Causes, err = ParseCauses(text)
	}
	return err
}

// set leaves an empty value to the top level. An empty list is a value, and replaces the top level's.
func (o *override) set(v Variable, value node) (err error) {
	text := value.joined()
	switch takesList := v.IsList() && !strings.HasSuffix(v.ChartValue, "Selector"); {
	case value.isNested(), value.items != nil && !takesList:
		return errors.New("want it as the top level has it, and a selector as text such as team=data")
	case text == "" && (value.items == nil || v.ChartValue == "namespaces"):
		return nil
	}
	switch v.ChartValue {
	case "namespaces":
		var included policy.Included
		err = included.UnmarshalText([]byte(text))
		o.Namespaces = included.Globs
	case "namespaceSelector":
		err = o.namespaceSelector.Decode(text)
	case "labelSelector":
		err = o.labelSelector.Decode(text)
	default:
		var change policy.Change
		change, err = policy.ParseChange(policy.Key(v.ChartValue), text)
		o.Changes = append(o.Changes, change)
	}
	if err != nil {
		return fmt.Errorf("%.80q: %w", strings.TrimPrefix(text, ","), err)
	}
	return nil
}
