package reference

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// This file has what the manual says of the settings.

// values are settings by the chart's names. A list has commas between its items.
type values map[string]string

type settings struct {
	values
	overrides []values
}

// defaults are those of the table in settings.md that are not empty, 0 or never.
var defaults = values{"pods.disruptedTTL": "15m", "pods.succeededTTL": "1h", "pods.failedTTL": "24h"}

// A reading is what the manual says of one cluster under one set of settings.
type reading struct {
	*cluster
	settings
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// > A glob takes `*`, `?`, `[a-c]` and `[!a-c]`, as a shell does.
func matchesGlob(globs, name string) bool {
	toRegexp := strings.NewReplacer("*", ".*", "?", ".", "[!", "[^", ",", "|", ".", `\.`)
	return globs != "" && compiled("(?i)^("+toRegexp.Replace(globs)+")$").MatchString(name)
}

var compiled = memoized(regexp.MustCompile)

var parsedSelector = memoized(func(text string) labels.Selector {
	selector, err := labels.Parse(text)
	if err != nil {
		panic(err)
	}
	return selector
})

func selects(selector string, set map[string]string) bool {
	return parsedSelector(selector).Matches(labels.Set(set))
}

func (s settings) selectsBy(key string, ofNamespace bool) bool {
	setting := "labelSelector"
	if ofNamespace {
		setting = "namespaceSelector"
	}
	return slices.ContainsFunc(append([]values{s.values}, s.overrides...), func(v values) bool {
		return strings.Contains(v[setting], key)
	})
}

// > `namespaces`, `excludeNamespaces` or a selector leaves it out
func (s settings) outOfScope(o *object) bool {
	if !s.match(o) || matchesGlob(s.values["excludeNamespaces"], o.GetNamespace()) {
		return true
	}
	// > `podFieldSelector` limits pods only
	return o.pod != nil && !selects(s.values["podFieldSelector"], map[string]string{
		"status.phase":       string(o.pod.Status.Phase),
		"spec.nodeName":      o.pod.Spec.NodeName,
		"spec.restartPolicy": string(o.pod.Spec.RestartPolicy),
	})
}

// > An object must match all that are given.
func (v values) match(o *object) bool {
	byName := v["namespaces"] == "" || matchesGlob(v["namespaces"], o.GetNamespace())
	byLabels := selects(v["namespaceSelector"], o.namespace.Labels) && selects(v["labelSelector"], o.GetLabels())
	return byName && byLabels && (v["causes"] == "" || o.hasCause(v["causes"]))
}

// > Only the first entry of `overrides` that matches an object applies to it.
func (s settings) get(o *object, key string) string {
	if i := slices.IndexFunc(s.overrides, func(entry values) bool { return entry.match(o) }); i >= 0 {
		if value, isSet := s.overrides[i][key]; isSet {
			return value
		}
	}
	return cmp.Or(s.values[key], defaults[key])
}

func (s settings) ttl(o *object, key string) time.Duration {
	ttl, _ := parseTTL(cmp.Or(s.get(o, key), "never"))
	return ttl
}

// > a setting such as `pods.failedTTL`
func (s settings) usualTTL(o *object) time.Duration {
	return s.ttl(o, strings.ToLower(o.kind())+"s."+string(o.outcome())+"TTL")
}

func (s settings) number(key string) int {
	n, _ := strconv.Atoi(s.values[key])
	return n
}

// deletesEarly reports whether a setting is on that goes by other objects than one family.
func (s settings) deletesEarly() bool {
	supersedes := slices.ContainsFunc(append([]values{s.values}, s.overrides...), func(v values) bool {
		return v["jobs.supersededTTL"] != ""
	})
	return supersedes || s.number("pods.threshold") > 0 || s.number("quotaHeadroom") > 0
}
