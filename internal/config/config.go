// Package config turns the environment into checked settings.
package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kelseyhightower/envconfig"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/policy"
)

const prefix = "CLEANUP"

// Config declares every setting. A field's path is its chart value, and gives its variable:
// Pods.FailedTTL is pods.failedTTL and CLEANUP_PODS_FAILED_TTL. Its type parses it. The help,
// the chart's schema and variables and the manual's table follow from it, by make generate.
//
// No field has an envconfig tag, which would also read the name without the prefix.
type Config struct {
	DryRun Bool `split_words:"true" default:"true" desc:"Send no write, and log what a real run would delete."`
	policy.Settings
	NamespaceSelector LabelSelector `split_words:"true" desc:"A label selector for namespaces. If it matches none, nothing is deleted."`
	LabelSelector     LabelSelector `split_words:"true" desc:"A label selector for pods and Jobs."`
	PodFieldSelector  FieldSelector `split_words:"true" desc:"As kubectl's --field-selector, among finished pods."`

	Rate         Rate            `default:"50" desc:"API requests a second, lists and retries included."`
	Burst        policy.Positive `default:"50" desc:"Requests that may go at once after a pause."`
	PageSize     policy.Positive `split_words:"true" default:"250" desc:"Objects in one list request."`
	MaxDeletions policy.Count    `split_words:"true" default:"0" desc:"A run deletes no more than this many. What is refused or has changed is not counted. 0: no cap."`
	MaxObjects   policy.Positive `split_words:"true" default:"100000" desc:"Jobs plus finished pods that a run holds at once. Past it, the run works in shares."`
	Timeout      Timeout         `chart:"-" default:"10m" desc:"When to stop and report. The chart sets 2/3 of activeDeadlineSeconds."`
	Log          struct {
		Level  Level  `default:"info" desc:"debug, info, warn or error."`
		Format Format `default:"text" desc:"text, coloured only on a terminal, or json."`
	}
	Pushgateway struct {
		URL URL    `desc:"Where a real run pushes its metrics."`
		Job string `default:"pod-cleanup" desc:"The job label of those metrics."`
	}
}

// Load reads the settings. An error names the variable, its value and what would be right.
func Load() (Config, error) {
	c := Config{
		NamespaceSelector: LabelSelector{labels.Everything()},
		LabelSelector:     LabelSelector{labels.Everything()},
		PodFieldSelector:  FieldSelector{fields.Everything()},
	}
	if err := tidyEnvironment(); err != nil {
		return c, err
	}
	err := envconfig.Process(prefix, &c)
	switch bad, ok := errors.AsType[*envconfig.ParseError](err); {
	case ok && bad.FieldName == "URL":
		return c, fmt.Errorf("%s (not shown, as it may hold a password): %w", bad.KeyName, bad.Err)
	case ok:
		return c, fmt.Errorf("%s=%.200q: %w", bad.KeyName, bad.Value, bad.Err)
	case c.QuotaHeadroom > 0 && c.Jobs.SucceededTTL == policy.Never && c.Jobs.FailedTTL == policy.Never:
		return c, fmt.Errorf("CLEANUP_QUOTA_HEADROOM=\"%d\": it takes only Jobs that wait on a TTL from the settings, "+
			"so set CLEANUP_JOBS_SUCCEEDED_TTL or CLEANUP_JOBS_FAILED_TTL, such as 7d", c.QuotaHeadroom)
	}
	return c, err
}

// tidyEnvironment trims our variables and unsets the empty ones, to which
// envconfig would not give their defaults. It refuses those that it doesn't
// know, because a misspelt exclusion must not widen a run.
func tidyEnvironment() error {
	variables := Variables()
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(strings.ToUpper(name), prefix+"_") {
			continue
		}
		if known := closest(variables, strings.ToUpper(name)); known != name {
			// The value is left out: it may be a secret that was meant for something else.
			return fmt.Errorf("%q is not a setting: did you mean %s? See --help for all of them", name, known)
		}
		err := os.Unsetenv(name)
		if value = strings.TrimSpace(value); value != "" {
			err = os.Setenv(name, value)
		}
		if err != nil {
			return fmt.Errorf("trim %s: %w", name, err)
		}
	}
	return nil
}
