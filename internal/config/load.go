package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kelseyhightower/envconfig"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

// Values are settings as they were typed, by their variables' names. An empty one means the default.
type Values map[string]Value

// Value is a setting's text, and what to call it in an error.
type Value struct{ Text, Origin string }

// FromEnvironment picks our variables out of NAME=value pairs, and leaves out the empty ones. It refuses
// those that it doesn't know, because a misspelt exclusion must not widen a run.
func FromEnvironment(environ []string) (Values, error) {
	values := Values{}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		if v, err := Lookup(name); err != nil {
			return nil, err
		} else if v != nil && strings.TrimSpace(text) != "" {
			values[name] = Value{text, name}
		}
	}
	return values, nil
}

// Parse reads each setting by itself. An error names the flag or variable, its value and what would be right.
func (values Values) Parse() (Config, error) {
	c := Config{
		NamespaceSelector: LabelSelector{labels.Everything()},
		LabelSelector:     LabelSelector{labels.Everything()},
		PodFieldSelector:  FieldSelector{fields.Everything()},
	}
	// envconfig reads only the environment, and gives no default to a variable that is set but empty.
	for _, v := range Variables() {
		err := os.Unsetenv(v.Name)
		if text := strings.TrimSpace(values[v.Name].Text); text != "" && v.IsYAML() {
			err = os.Setenv(v.Name, strings.TrimRight(values[v.Name].Text, " \t\r\n"))
		} else if text != "" {
			err = os.Setenv(v.Name, text)
		}
		if err != nil {
			return c, fmt.Errorf("%s: %w", values[v.Name].Origin, err)
		}
	}
	err := envconfig.Process(prefix, &c)
	if bad, ok := errors.AsType[*envconfig.ParseError](err); ok && bad.FieldName == "URL" {
		return c, fmt.Errorf("%s (not shown, as it may hold a password): %w", values[bad.KeyName].Origin, bad.Err)
	} else if ok && bad.FieldName == "Overrides" { // it is too long to show
		return c, fmt.Errorf("%s: %w", values[bad.KeyName].Origin, bad.Err)
	} else if ok {
		return c, fmt.Errorf("%s=%.200q: %w", values[bad.KeyName].Origin, bad.Value, bad.Err)
	}
	c.Settings.Overrides = c.Overrides.Entries
	return c, err
}

// Load parses the settings, and checks that they make sense together.
func (values Values) Load() (Config, error) {
	c, err := values.Parse()
	if err == nil && c.QuotaHeadroom > 0 && !c.GivesJobsTTL() {
		err = fmt.Errorf("%s=\"%d\": it only deletes Jobs before their TTL, and no Job has one from the settings: set CLEANUP_JOBS_SUCCEEDED_TTL "+
			"or CLEANUP_JOBS_FAILED_TTL, or their flags, such as 7d", values[Prefix+"QUOTA_HEADROOM"].Origin, c.QuotaHeadroom)
	}
	return c, err
}
