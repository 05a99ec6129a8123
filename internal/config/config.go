// Package config parses and validates the settings. They come from flags, from the environment, or from the environment
// variables of a release's CronJob.
package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"time"

	"pod-cleanup/internal/policy"
)

// Config contains the parsed and validated settings. See Values for the meaning of each.
type Config struct {
	policy.Settings
	DryRun bool
	// If AutoRate is true, Rate is only the initial rate.
	Rate                                      float64
	AutoRate                                  bool
	Burst, PageSize, MaxDeletions, MaxObjects int
	Timeout                                   time.Duration
	SpoolLimit                                int64
	LogLevel                                  slog.Level
	LogJSON, TerminationMessages              bool
	Pushgateway                               *url.URL
	PushgatewayJob                            string
}

// WithTimeout returns a context that is cancelled when the configured timeout has passed.
func (c *Config) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Timeout, ErrTimeout)
}

// ErrTimeout is the cancellation cause of a context from WithTimeout.
var ErrTimeout = errors.New("the timeout was reached")

// newConfig returns an empty Config, without the defaults.
func newConfig() *Config {
	c := &Config{}
	c.Retention = c.With(policy.Retention{})
	return c
}

// Defaults returns the default settings. The caller must not change them.
var Defaults = sync.OnceValue(func() *Config {
	c, _ := Values{}.Parse() // The defaults are valid.
	return c
})

// Parse parses each setting separately. An error names the flag or environment variable, its value and what would be
// valid.
func (values Values) Parse() (*Config, error) {
	c := newConfig()
	for _, v := range Variables() {
		text, origin := v.Text(values), v.In(&values).Origin
		switch err := c.set(v, text); {
		case err == nil:
		case v.IsSecret():
			return c, fmt.Errorf("%s (not shown, as it may hold a password): %w", origin, err)
		case v.IsYAML(): // The value is too long to show.
			return c, fmt.Errorf("%s: %w", origin, err)
		default:
			return c, fmt.Errorf("%s=%.200q: %w", origin, text, err)
		}
	}
	return c, nil
}

// Load parses the settings, and checks that they make sense together.
func (values Values) Load() (*Config, error) {
	c, err := values.Parse()
	if err != nil {
		return c, err
	}
	if c.QuotaHeadroom > 0 && !c.Sets(policy.JobsSucceededTTL, policy.JobsFailedTTL) {
		const problem = `%s="%d": it only deletes Jobs before their TTL, and the settings give Jobs no TTL: ` +
			"set CLEANUP_JOBS_SUCCEEDED_TTL or CLEANUP_JOBS_FAILED_TTL, or their flags, such as 7d"
		return c, fmt.Errorf(problem, values.QuotaHeadroom.Origin, c.QuotaHeadroom)
	}
	return c, nil
}

// set parses one setting into c. An empty text leaves the setting unchanged.
func (c *Config) set(v Variable, text string) (err error) {
	if text == "" {
		return nil
	}
	switch v.Key {
	case "dryRun":
		c.DryRun, err = parseBool(text)
	case "namespaces":
		c.Namespaces, err = ParseIncluded(text)
	case "excludeNamespaces":
		c.ExcludeNamespaces, err = parseNamespaces(text)
	case "namespaceSelector":
		c.NamespaceSelector, err = ParseLabelSelector(text)
	case "labelSelector":
		c.LabelSelector, err = ParseLabelSelector(text)
	case "podFieldSelector":
		c.PodFieldSelector, err = ParseFieldSelector(text)
	case policy.Owners, policy.FinishedOwners:
		c.Lists[v.Key], err = ParseKinds(v.Key, text)
	case policy.DeployTools:
		c.Lists[v.Key], err = parseTools(text)
	case policy.PodsStayWithJob:
		c.StayWithJob = new(false)
		*c.StayWithJob, err = parseBool(text)
	case "overrides":
		c.Overrides, err = parseOverrides(text)
	case "pods.threshold":
		c.Threshold, err = ParseCount(text)
	case "quotaHeadroom":
		c.QuotaHeadroom, err = parseInt(strings.TrimSpace(strings.TrimSuffix(text, "%")), 0, 100)
	case "maxDeletions":
		c.MaxDeletions, err = ParseCount(text)
	case "rate":
		c.Rate, c.AutoRate, err = parseRate(text)
	case "burst":
		c.Burst, err = parseInt(text, 1, math.MaxInt32)
	case "pageSize":
		c.PageSize, err = parseInt(text, 1, math.MaxInt32)
	case "maxObjects":
		c.MaxObjects, err = parseInt(text, 1, math.MaxInt32)
	case "timeout":
		c.Timeout, err = parseTimeout(text)
	case "spool.sizeLimit":
		c.SpoolLimit, err = parseSize(text)
	case "log.level":
		c.LogLevel, err = parseLevel(text)
	case "log.format":
		c.LogJSON, err = parseFormat(text)
	case "log.terminationMessages":
		c.TerminationMessages, err = parseBool(text)
	case "pushgateway.url":
		c.Pushgateway, err = parseURL(text)
	case "pushgateway.job":
		c.PushgatewayJob = text
	default:
		c.TTLs[v.Key], err = parseTTL(v, text)
	}
	return err
}

// Same reports whether two texts are equivalent values for the setting, such as 60m and 1h.
func (v Variable) Same(a, b string) bool {
	if v.Key == policy.Owners || v.Key == policy.FinishedOwners {
		return reflect.DeepEqual(Items(a), Items(b))
	}
	if a == b {
		return true
	}
	first, second := newConfig(), newConfig()
	if first.set(v, a) != nil || second.set(v, b) != nil {
		return false
	}
	return reflect.DeepEqual(first, second)
}
