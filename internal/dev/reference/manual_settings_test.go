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

// This file has settings.md.

// values are settings by the chart's names. A list has commas between its items.
type values map[string]string

type settings struct {
	values
	overrides []values
}

// defaults are those of the table in settings.md that are not empty, 0 or never.
var defaults = values{
	"pods.disruptedTTL": "15m", "pods.succeededTTL": "1h", "pods.failedTTL": "24h", "pods.stayWithJob": "true",
}

// A reading is what the manual says of one cluster under one set of settings.
type reading struct {
	*cluster
	settings
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// "How values are written"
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
		requirements, _ := parsedSelector(v[setting]).Requirements()
		return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() == key })
	})
}

// timing.md, "Fine print": podFieldSelector limits pods only.
func (s settings) matchesFields(o *object) bool {
	return o.pod == nil || selects(s.values["podFieldSelector"], map[string]string{
		"status.phase":       string(o.pod.Status.Phase),
		"spec.nodeName":      o.pod.Spec.NodeName,
		"spec.restartPolicy": string(o.pod.Spec.RestartPolicy),
	})
}

// "Overrides": an object must match all that are given.
func (v values) match(o *object) bool {
	byName := v["namespaces"] == "" || matchesGlob(v["namespaces"], o.GetNamespace())
	byLabels := selects(v["namespaceSelector"], o.namespace.Labels) && selects(v["labelSelector"], o.GetLabels())
	return byName && byLabels && (v["causes"] == "" || o.hasCause(v["causes"]))
}

// override is the first entry that matches the object, or nil. No other applies to it.
func (s settings) override(o *object) values {
	for _, entry := range s.overrides {
		if entry.match(o) {
			return entry
		}
	}
	return nil
}

func (s settings) get(o *object, key string) string {
	if value, isSet := s.override(o)[key]; isSet {
		return value
	}
	return cmp.Or(s.values[key], defaults[key])
}

func (s settings) duration(o *object, key string) time.Duration {
	length, _ := parseTTL(cmp.Or(s.get(o, key), "never"))
	return length
}

func (s settings) listHas(o *object, key, item string) bool {
	return slices.Contains(items(strings.ToLower(s.get(o, key))), strings.ToLower(item))
}

// ttlSetting is the setting for a finished object, such as pods.failedTTL.
func (o *object) ttlSetting() string {
	return strings.ToLower(o.kind()) + "s." + string(o.outcome()) + "TTL"
}

func (s settings) number(key string) int {
	n, _ := strconv.Atoi(s.values[key])
	return n
}

// deletesEarly reports whether a setting is on that depends on objects outside one family.
func (s settings) deletesEarly() bool {
	supersedes := slices.ContainsFunc(append([]values{s.values}, s.overrides...), func(v values) bool {
		return v["jobs.supersededTTL"] != ""
	})
	return supersedes || s.number("pods.threshold") > 0 || s.number("quotaHeadroom") > 0
}
