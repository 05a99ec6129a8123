package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

type differences []report.SettingChange

func (d *differences) add(name, from, to string, safe bool) {
	sanitize := func(text string) string { return facts.Sanitize(text, math.MaxInt) }
	if from != to {
		*d = append(*d, report.SettingChange{Name: sanitize(name), From: sanitize(from), To: sanitize(to), Safe: safe})
	}
}

// Differences lists the settings that differ, in their declared order, and then the fields of the CronJobs that differ.
func Differences(old, next invocation.Side) []report.SettingChange {
	d := differences{}
	for _, v := range config.Variables() {
		switch from, to := v.Text(old.Values), v.Text(next.Values); {
		case v.Same(from, to):
		case v.IsYAML():
			d.addOverrides(old, next)
		case v.IsSecret():
			d.add(string(v.Key), v.Shown(old.Values), "(another)", true)
		default:
			d.add(string(v.Key), from, to, v.CannotDeleteMore(old.Config, next.Config))
		}
	}
	if from, to := old.Release, next.Release; from != nil && to != nil {
		d.add("suspend", fmt.Sprint(from.Suspended), fmt.Sprint(to.Suspended), to.Suspended)
		d.add("schedule", from.Schedule, to.Schedule, true)
		d.add("timeZone", from.TimeZone, to.TimeZone, true)
		hadHistory, hasHistory := from.HistoryConfigMap.Name != "", to.HistoryConfigMap.Name != ""
		d.add("history.enabled", fmt.Sprint(hadHistory), fmt.Sprint(hasHistory), true)
	}
	return d
}

// addOverrides compares the order of the entries, and then each field, as in overrides.ci.pods.failedTTL.
func (d *differences) addOverrides(old, next invocation.Side) {
	oldOrder, from := fieldsOf(old.Values)
	nextOrder, to := fieldsOf(next.Values)
	d.add("overrides", oldOrder, nextOrder, false)
	fields := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.SortFunc(fields, func(a, b overrideField) int {
		return cmp.Or(cmp.Compare(a.entry, b.entry), cmp.Compare(a.key, b.key))
	})
	for _, f := range slices.Compact(fields) {
		safe := config.OverrideCannotDeleteMore(f.entry, f.key, old.Config, next.Config)
		d.add("overrides."+f.entry+"."+string(f.key), from[f], to[f], safe)
	}
}

type overrideField struct {
	entry string
	key   policy.Key
}

func fieldsOf(values config.Values) (order string, fields map[overrideField]string) {
	fields = map[overrideField]string{}
	entries, _ := config.Entries(values.Overrides.Text) // Invalid overrides are reported elsewhere.
	for _, entry := range entries {
		order = config.Join(order, entry["name"])
		for key, value := range entry {
			if key != "name" {
				fields[overrideField{entry["name"], key}] = cmp.Or(strings.Trim(value, ","), "[]")
			}
		}
	}
	return order, fields
}
