package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
)

// Row is the output of "explain" for one object. Its message says why the object is stuck, or else how it finished.
type Row struct {
	history.Object
	// Decision and Why are empty for an object that exists only in the history.
	Decision string `json:"verdict,omitempty"`
	Why      string `json:"why,omitempty"`
	// Protections has the reason of each protection that keeps the object.
	Protections []policy.Reason `json:"holds,omitempty"`
	DueAt       time.Time       `json:"due,omitzero"`
	Stuck       string          `json:"stuck,omitempty"`
	Fix         string          `json:"remedy,omitempty"`
	Warning     string          `json:"warning,omitempty"`
	// Suggestion is a change of settings that would delete the object.
	Suggestion *Suggestion `json:"suggestion,omitempty"`

	Attempts     int32  `json:"failedAttempts,omitempty"`
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
	// DeletedDependents has the history's records of the object's dependents.
	DeletedDependents []history.Object `json:"gone,omitempty"`

	Started time.Time `json:"-"`
	now     time.Time
	// groupKey is the row's text without names and times. Similar rows have the same key.
	groupKey string
	dueIn    string
	details  []string
	reasons  int // how many of the details explain the decision
	hidden   int // how many similar rows are hidden behind this one
}

// RowOf converts a decision into a Row. suggestion and stuck may be nil.
func RowOf(v *policy.Decision, suggestion *Suggestion, stuck *Stuck, now time.Time) Row {
	phrases := phrasesOf(v, true)
	r := Row{Object: ObjectOf(v), Decision: "delete", DueAt: v.DueAt(), Warning: warning(v), dueIn: "now"}
	r.details = paragraphs(v, phrases)
	r.Suggestion = suggestion
	howToDelete := howToDeleteWords(v, suggestion)
	if howToDelete != "" {
		r.details = append(r.details, howToDelete)
	}
	r.reasons = len(r.details)
	r.Why = strings.Join(r.details, " ")
	if v.IsKept() {
		r.Decision, r.dueIn = "keep", "-"
		for _, p := range phrases {
			r.Protections = append(r.Protections, p.Reason)
		}
		if !r.DueAt.IsZero() {
			r.dueIn = "in " + duration.HumanDuration(max(r.DueAt.Sub(now), 0))
		}
	}
	if r.Override != "" && !strings.Contains(r.Why, "the override "+r.Override) {
		r.details = append(r.details, "The override "+r.Override+" applies to it.")
	}
	r.now, r.Started = now, v.StartedAt
	r.Message = strings.TrimSpace(r.Message + " " + v.Evidence.TerminationMessage)
	if v.IsFinished() {
		r.details = append(r.details, causeWords(r.Object))
	}
	if e := v.Evidence; e.Attempts > 0 && e.BackoffLimit < math.MaxInt32 {
		const words = "%d of its pods failed. Its backoffLimit of %d allows %s, and a restart of a container counts as one."
		allowed := Plural(int(e.BackoffLimit)+1, "attempt")
		r.details = append(r.details, fmt.Sprintf(words, e.Attempts, e.BackoffLimit, allowed))
		r.Attempts, r.BackoffLimit = e.Attempts, &e.BackoffLimit
	}
	r.Cause = v.Cause()
	r.groupKey = fmt.Sprint(r.Cause, r.Override, r.Warning, why(v), howToDelete)
	if stuck != nil {
		r.Stuck, r.Message, r.Fix = string(stuck.Kind), stuck.Message, stuck.Fix
		r.groupKey += r.Message
		const words = "STUCK for %s (%s): %s. %s"
		r.details = append(r.details,
			fmt.Sprintf(words, age(stuck.Since, now), r.Stuck, strings.TrimRight(r.Message, ". "), r.Fix))
	}
	return r
}

const (
	// A table with more than manyRows rows groups the rows that differ only in names and times. It shows the row of
	// each group that is due soonest.
	manyRows = 20
	// Once there are maxRowGroups groups, further rows are grouped by their reason alone.
	maxRowGroups = 200
)

// Explanation is the table that "explain" prints.
type Explanation struct {
	// ManyNamespaces puts each row's namespace before its name.
	ManyNamespaces bool

	first  []Row
	groups map[string]*Row
	total  int
}

// Add adds one row to the table.
func (e *Explanation) Add(r Row) {
	e.total++
	if e.total <= manyRows {
		e.first = append(e.first, r)
	}
	if e.groups == nil {
		e.groups = map[string]*Row{}
	}
	key := r.Kind + r.Outcome + r.Decision + r.Reason
	if len(e.groups) < maxRowGroups || e.groups[key+r.groupKey] != nil {
		key += r.groupKey
	}
	if earlier := e.groups[key]; earlier != nil {
		earlier.hidden++
		if !r.DueAt.Before(earlier.DueAt) {
			return
		}
		r.hidden = earlier.hidden
	}
	e.groups[key] = &r
}

// Text formats the table for the given width.
func (e *Explanation) Text(width int) (text string) {
	rows, rest := e.first, ""
	if e.total > manyRows {
		rows = nil
		rest = "\nSimilar rows are hidden. To see one, name its object. For all " + Number(e.total) + ", add -o json.\n"
		for _, r := range e.groups {
			rows = append(rows, *r)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return history.ByName(a.Object, b.Object) })
	heads := [][]string{{"NAME", "OUTCOME", "DECISION", "REASON", "DUE"}}
	for _, r := range rows {
		name := r.KindAndName()
		if e.ManyNamespaces {
			name = r.Namespace + "/" + name
		}
		heads = append(heads, []string{name, r.Outcome, r.Decision, r.Reason, r.dueIn})
	}
	lines := align(heads, width)
	for i, r := range rows {
		changesOverrides := r.Suggestion != nil && r.Suggestion.Overrides != ""
		for n, paragraph := range append(r.details, r.Warning) {
			lines[i+1] += Wrap(paragraph, indent, width)
			if n+1 == r.reasons && changesOverrides {
				lines[i+1] += indent + Command(r.Suggestion.Overrides)
			}
		}
		for _, o := range r.DeletedDependents[:min(len(r.DeletedDependents), manyRows)] {
			lines[i+1] += Wrap("It had "+o.KindAndName()+". "+DeletionWords(o, r.now), indent, width)
		}
		if r.hidden > 0 {
			lines[i+1] += indent + "And " + Number(r.hidden) + " more like it\n"
		}
	}
	return strings.Join(lines, "") + rest
}
