package config

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Variable describes one setting.
type Variable struct {
	Name string
	// Key is the setting's path in the chart's values. The exception is timeout, which the chart calculates.
	Key              policy.Key
	Default, Meaning string
	// Type names the syntax of the value, and its definition in the chart's schema.
	Type string
	Role Role
	// AddsUp is true if a later source adds to the setting, and false if it replaces it.
	AddsUp bool

	field []int // the index path of the field in Values
}

// Role says how a command uses a setting that it reads from a release.
type Role string

// The roles.
const (
	// Decides is the role of a setting that affects which objects are deleted. A command must be able to read it
	// from the release.
	Decides Role = ""
	// Pace is the role of a setting that affects only speed. A command uses the release's value if it can read it.
	Pace Role = "pace"
	// Own is the role of a setting that a command never copies from a release.
	Own Role = "own"
)

// In returns a pointer to this setting's field in values.
func (v Variable) In(values *Values) *Value {
	return reflect.ValueOf(values).Elem().FieldByIndex(v.field).Addr().Interface().(*Value)
}

// Text returns the setting's value without surrounding space, or its default if the value is blank.
func (v Variable) Text(values Values) string {
	typed := v.In(&values).Text
	if v.IsYAML() {
		return strings.TrimRight(typed, " \t\r\n") // The first line's indentation is significant.
	}
	return cmp.Or(strings.TrimSpace(typed), v.Default)
}

// Shown returns Text in a form that is safe to print. It removes control characters and hides a secret.
func (v Variable) Shown(values Values) string {
	text := v.Text(values)
	if v.IsSecret() && text != "" {
		return "(not shown)"
	}
	return facts.Sanitize(text, math.MaxInt)
}

// Flag is the name of the setting's flag, without its dashes.
func (v Variable) Flag() string { return FlagOf(v.Key) }

// FlagOf returns the flag of a setting, without its dashes.
func FlagOf(key policy.Key) string {
	return strings.ToLower(wordBreak.ReplaceAllString(string(key), "$1-$2"))
}

// IsList reports whether the setting is a comma-separated list of names.
func (v Variable) IsList() bool {
	return v.Key.IsList() || v.Type == "Included" || v.Type == "Globs"
}

// IsSelector reports whether the setting is a selector, in which commas add requirements.
func (v Variable) IsSelector() bool { return strings.HasSuffix(v.Type, "Selector") }

// IsBool reports whether the setting is true or false.
func (v Variable) IsBool() bool { return v.Type == "Bool" }

// IsYAML reports whether the setting is a YAML document, in which indentation is significant.
func (v Variable) IsYAML() bool { return v.Type == "Overrides" }

// IsSecret reports whether the setting may contain a password, and so must never be shown.
func (v Variable) IsSecret() bool { return v.Type == "URL" }

// Variables lists the fields of Values, in their order. We don't use envconfig's own listing, because it needs
// text/template. That makes the linker keep every method, which adds 3 MB to the binary.
var Variables = sync.OnceValue(func() []Variable { return variablesOf(reflect.TypeFor[Values](), "", nil) })

var (
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])|\.`)
	firstWord = regexp.MustCompile(`^[A-Z]+`)
)

func variablesOf(group reflect.Type, prefix policy.Key, path []int) (variables []Variable) {
	for field := range group.Fields() {
		key := prefix + policy.Key(firstWord.ReplaceAllStringFunc(field.Name, strings.ToLower))
		index := slices.Concat(path, field.Index)
		if field.Tag == "" {
			variables = append(variables, variablesOf(field.Type, key+".", index)...)
			continue
		}
		variables = append(variables, Variable{
			Name:    Prefix + strings.ToUpper(strings.ReplaceAll(FlagOf(key), "-", "_")),
			Key:     key,
			Default: field.Tag.Get("usual"),
			Meaning: field.Tag.Get("desc"),
			Type:    field.Tag.Get("type"),
			Role:    Role(field.Tag.Get("role")),
			AddsUp:  field.Tag.Get("merge") == "add",
			field:   index,
		})
	}
	return variables
}

// Lookup returns the setting for an environment variable, or nil if the name does not have our prefix.
func Lookup(name string) (*Variable, error) {
	typed, isOurs := strings.CutPrefix(strings.ToUpper(name), Prefix)
	if !isOurs {
		return nil, nil
	}
	variables := Variables()
	if i := slices.IndexFunc(variables, func(v Variable) bool { return v.Name == name }); i >= 0 {
		return &variables[i], nil
	}
	// The value is left out: it may be a secret that was meant for something else.
	likeness := func(v Variable) float64 { return Likeness("_"+strings.TrimPrefix(v.Name, Prefix), "_"+typed) }
	nearest := slices.MaxFunc(variables, func(a, b Variable) int { return cmp.Compare(likeness(a), likeness(b)) })
	if likeness(nearest) < 0.45 {
		const problem = `%.200q is not a setting. "help settings" lists them, and --help lists flags such as --context`
		return nil, fmt.Errorf(problem, name)
	}
	return nil, fmt.Errorf(`%.200q is not a setting: did you mean %s? "help settings" lists them all`, name, nearest.Name)
}

// Likeness returns the fraction of three-letter sequences that two names have in common, from 0 to 1.
func Likeness(known, typed string) float64 {
	known, typed = strings.ToLower(known), strings.ToLower(typed)
	shared := 0
	for i := 0; i+3 <= len(known); i++ {
		if strings.Contains(typed, known[i:i+3]) {
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(known)+len(typed)-4, 1))
}
