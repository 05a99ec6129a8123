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
	"pod-cleanup/internal/report"
)

type differences []report.SettingChange

func (d *differences) add(name, from, to string) {
	inert := func(text string) string { return facts.Inert(text, math.MaxInt) }
	if from != to {
		*d = append(*d, report.SettingChange{Name: inert(name), From: inert(from), To: inert(to)})
	}
}

// Differences lists the settings that differ in their declared order, and then what only a CronJob has.
func Differences(old, next invocation.Side) []report.SettingChange {
	d := differences{}
	for _, v := range config.Variables() {
		switch from, to := v.Text(old.Values), v.Text(next.Values); {
		case v.Same(from, to):
		case v.IsYAML():
			d.addOverrides(fieldsOf(from), fieldsOf(to))
		case v.IsSecret():
			d.add(string(v.Key), v.Shown(old.Values), "(another)")
		default:
			d.add(string(v.Key), from, to)
		}
	}
	if from, to := old.Release, next.Release; from != nil && to != nil {
		d.add("suspend", fmt.Sprint(from.Suspended), fmt.Sprint(to.Suspended))
		d.add("schedule", from.Schedule, to.Schedule)
		d.add("timeZone", from.TimeZone, to.TimeZone)
	}
	return d
}

func (d *differences) addOverrides(from, to map[string]string) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		d.add(name, from[name], to[name])
	}
}

// fieldsOf has each field of each entry, as in overrides.ci.pods.failedTTL, and under overrides the entries' order.
func fieldsOf(overrides string) map[string]string {
	fields := map[string]string{}
	entries, _ := config.Entries(overrides) // a run refuses what can't be read, and diff says so
	for _, entry := range entries {
		fields["overrides"] = config.Join(fields["overrides"], entry["name"])
		for key, value := range entry {
			if key != "name" {
				fields["overrides."+entry["name"]+"."+string(key)] = cmp.Or(strings.Trim(value, ","), "[]")
			}
		}
	}
	return fields
}
