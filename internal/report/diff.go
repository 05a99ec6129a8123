package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

var effects = []policy.Effect{policy.NowDeleted, policy.NowKept, policy.Sooner, policy.Later}

// Change describes an object that the old and the new settings treat differently.
type Change struct {
	Kind      string          `json:"kind"`
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Effect    policy.Effect   `json:"change"`
	From      policy.Forecast `json:"from"`
	To        policy.Forecast `json:"to"`
}

// SettingChange is a setting that differs. Name is its path in the chart's values.
type SettingChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
	// Safe is true if the change is known not to delete more objects, or to delete any sooner, on any cluster.
	Safe bool `json:"safe"`
}

// Diff is the result of the command "diff", apart from the list of changed objects.
type Diff struct {
	Context  string          `json:"context"`
	Time     time.Time       `json:"time"`
	Settings []SettingChange `json:"settings"`
	// Warnings are the warnings about the new settings.
	Warnings   []config.Warning `json:"warnings"`
	NewWarning bool             `json:"-"`
	// Due counts all the objects that the new settings would delete now, including those that the old
	// settings delete too.
	Due      int  `json:"due"`
	Complete bool `json:"complete"`

	Total       map[policy.Effect]int            `json:"-"`
	ByNamespace map[string]map[policy.Effect]int `json:"-"`
	// Mostly has, for each namespace, the most common cause and owner of the changed objects.
	Mostly map[string]string `json:"-"`
	// Only lists the namespaces that were compared. It is empty if all were compared.
	Only []string `json:"-"`
	// CutsShort is true if a dependent would now be deleted before a TTL that a user has chosen for it.
	CutsShort bool `json:"-"`
	// StartsDeleting is true if the old release was a dry run, suspended or limited by maxDeletions, and the new
	// release is less restricted.
	StartsDeleting bool `json:"-"`
}

// EndJSON finishes the JSON document. The list of objects has already been written, and the other fields follow it.
func (d *Diff) EndJSON(objects *JSONList[Change]) {
	rest, _ := json.MarshalIndent(d, "", "  ")
	objects.End("," + string(rest[1:]))
}

// Text lists the settings that differ, and then their effects on the objects.
func (d *Diff) Text(width int) string {
	text := "No setting differs.\n\n"
	if len(d.Settings) > 0 {
		// The empty last column keeps table from truncating a value, whose end may be the part that changed.
		rows := [][]string{{"SETTING", "FROM", "TO", ""}}
		for _, s := range d.Settings {
			rows = append(rows, []string{s.Name, cmp.Or(s.From, `""`), cmp.Or(s.To, `""`), ""})
		}
		text = table(rows, width) + "\n"
	}
	if len(d.Total) > 0 {
		text += d.table(width) + "\n"
	}
	for _, w := range d.Warnings {
		text += Wrap(fmt.Sprintf("WARNING: %s in %s: %s; %s.", w.Entry, w.Setting, w.Problem, w.Hint), "", width)
	}
	text += Wrap(d.Sentence(), "", width)
	if risky := d.RiskySettings(); len(risky) > 0 {
		text += Wrap("These changes can delete more or sooner, now or in the future: "+joinWords(risky)+".", "", width)
	}
	return text
}

// RiskySettings returns the names of the settings whose change is not known to be safe.
func (d *Diff) RiskySettings() (names []string) {
	for _, s := range d.Settings {
		if !s.Safe {
			names = append(names, s.Name)
		}
	}
	return names
}

// table lists every namespace with a change, starting with the one that has the most new deletions.
func (d *Diff) table(width int) string {
	rows := [][]string{{"NAMESPACE", "NOW DELETED", "NOW KEPT", "SOONER", "LATER", "MOSTLY"}}
	names := slices.SortedFunc(maps.Keys(d.ByNamespace), func(a, b string) int {
		return cmp.Or(d.ByNamespace[b][policy.NowDeleted]-d.ByNamespace[a][policy.NowDeleted], cmp.Compare(a, b))
	})
	for _, name := range names {
		row := []string{name}
		for _, effect := range effects {
			row = append(row, Number(d.ByNamespace[name][effect]))
		}
		rows = append(rows, append(row, d.Mostly[name]))
	}
	return table(rows, width)
}

var effectWords = map[policy.Effect]string{
	policy.NowDeleted: "The next run would delete %s that it keeps today. ",
	policy.NowKept:    "The next run would keep %s that it deletes today. ",
	policy.Sooner:     "%s would be kept for now, but deleted sooner than today. ",
	policy.Later:      "%s would be kept for longer than today. ",
}

// Sentence describes the totals.
func (d *Diff) Sentence() (text string) {
	for _, effect := range effects {
		if d.Total[effect] > 0 {
			text += fmt.Sprintf(effectWords[effect], Plural(d.Total[effect], "object"))
		}
	}
	if !d.Complete {
		text += "Not everything could be read, so more may change than is shown. "
	}
	text = cmp.Or(text, "Both sets of settings treat every pod and Job alike. ")
	if len(d.Only) > 0 {
		text += "Only -n " + strings.Join(d.Only, ",") + " was counted, but the settings apply to other namespaces too. "
	}
	if d.StartsDeleting {
		text += "The old release was a dry run, suspended or capped, so the new one deletes more: " +
			Plural(d.Due, "object") + " due now, in all."
	}
	return text
}
