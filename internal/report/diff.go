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

// Change is an object that moves.
type Change struct {
	Kind      string          `json:"kind"`
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Effect    policy.Effect   `json:"change"`
	From      policy.Forecast `json:"from"`
	To        policy.Forecast `json:"to"`
}

// SettingChange is a setting that differs, by the chart's name for it.
type SettingChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
	// Safe is true if the change is known to delete nothing more or sooner, on any cluster.
	Safe bool `json:"safe"`
}

// Diff is what diff has found, besides each object.
type Diff struct {
	Context  string          `json:"context"`
	Time     time.Time       `json:"time"`
	Settings []SettingChange `json:"settings"`
	// Warnings are those that the new settings earn.
	Warnings   []config.Warning `json:"warnings"`
	NewWarning bool             `json:"-"`
	// Due counts all that goes now under the new settings, changed or not.
	Due      int  `json:"due"`
	Complete bool `json:"complete"`

	Total       map[policy.Effect]int            `json:"-"`
	ByNamespace map[string]map[policy.Effect]int `json:"-"`
	// Mostly says, by namespace, how most of what moves there has ended, and what made it.
	Mostly map[string]string `json:"-"`
	// Only has the namespaces that were compared, unless all were.
	Only []string `json:"-"`
	// CutsShort is true if a dependent would now be deleted before a TTL that someone has chosen for it.
	CutsShort bool `json:"-"`
	// Begins is true where the old release was dry, suspended or capped, and the new one is less so.
	Begins bool `json:"-"`
}

// EndJSON writes the other members, after the objects with which the document has begun.
func (d *Diff) EndJSON(objects *JSONList[Change]) {
	rest, _ := json.MarshalIndent(d, "", "  ")
	objects.End("," + string(rest[1:]))
}

// Text has the settings that differ, and then what moves.
func (d *Diff) Text(width int) string {
	text := "No setting differs.\n\n"
	if len(d.Settings) > 0 {
		rows := [][]string{{"SETTING", "FROM", "TO", ""}} // so that no value is cut: the change may lie at its end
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

// RiskySettings names those whose change is not known to be safe.
func (d *Diff) RiskySettings() (names []string) {
	for _, s := range d.Settings {
		if !s.Safe {
			names = append(names, s.Name)
		}
	}
	return names
}

// table has every namespace, and first those in which the most goes.
func (d *Diff) table(width int) string {
	rows := [][]string{{"NAMESPACE", "GOES", "STAYS", "SOONER", "LATER", "MOSTLY"}}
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

// Sentence has the totals.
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
	if d.Begins {
		text += "The old release was a dry run, suspended or capped, so the new one deletes more: " +
			Plural(d.Due, "object") + " due now, in all."
	}
	return text
}
