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

// Row is what explain says of one object. Its message says why it is stuck, or else how it ended.
type Row struct {
	history.Object
	// Verdict and Why are empty for an object that only the history knows.
	Verdict string `json:"verdict,omitempty"`
	Why     string `json:"why,omitempty"`
	// Holds has the reason of each hold that keeps it.
	Holds   []policy.Reason `json:"holds,omitempty"`
	Due     time.Time       `json:"due,omitzero"`
	Stuck   string          `json:"stuck,omitempty"`
	Remedy  string          `json:"remedy,omitempty"`
	Warning string          `json:"warning,omitempty"`
	// Suggestion is a change of settings that would delete it.
	Suggestion *Suggestion `json:"suggestion,omitempty"`

	Attempts     int32  `json:"failedAttempts,omitempty"`
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
	// Gone has the history's records of what it owned.
	Gone []history.Object `json:"gone,omitempty"`

	Started time.Time `json:"-"`
	now     time.Time
	// likeness is all of its words but names and times.
	likeness string
	dueIn    string
	details  []string
	reasons  int // how many of the details say why it is kept
	folded   int // how many more it stands for
}

// RowOf takes a decision, and the suggestion and the obstacle of its object, either of which may be nil.
func RowOf(v *policy.Verdict, suggestion *Suggestion, stuck *Stuck, now time.Time) Row {
	phrases := phrasesOf(v, true)
	r := Row{Object: ObjectOf(v), Verdict: "delete", Due: v.DueTime(), Warning: warning(v), dueIn: "now"}
	r.details, r.Suggestion = paragraphs(v, phrases), suggestion
	wayOut := wayOutWords(v, suggestion)
	if wayOut != "" {
		r.details = append(r.details, wayOut)
	}
	r.reasons = len(r.details)
	r.Why = strings.Join(r.details, " ")
	if v.IsKept() {
		r.Verdict, r.dueIn = "keep", "-"
		for _, p := range phrases {
			r.Holds = append(r.Holds, p.Reason)
		}
		if !r.Due.IsZero() {
			r.dueIn = "in " + duration.HumanDuration(max(r.Due.Sub(now), 0))
		}
	}
	if r.Override != "" && !strings.Contains(r.Why, "the override "+r.Override) {
		r.details = append(r.details, "The override "+r.Override+" applies to it.")
	}
	r.now, r.Started, r.Message = now, v.Started, strings.TrimSpace(r.Message+" "+v.Evidence.Termination)
	if v.Ended() {
		r.details = append(r.details, causeWords(r.Object))
	}
	if e := v.Evidence; e.Attempts > 0 && e.BackoffLimit < math.MaxInt32 {
		const words = "%d of its pods failed. Its backoffLimit of %d allows %s, including restarts of a container."
		r.details = append(
			r.details,
			fmt.Sprintf(words, e.Attempts, e.BackoffLimit, Plural(int(e.BackoffLimit)+1, "attempt")),
		)
		r.Attempts, r.BackoffLimit = e.Attempts, &e.BackoffLimit
	}
	r.Cause = v.Cause()
	r.likeness = fmt.Sprint(r.Cause, r.Override, r.Warning, why(v), wayOut)
	if stuck != nil {
		r.Stuck, r.Message, r.Remedy = string(stuck.Kind), stuck.Message, stuck.Remedy
		r.likeness += r.Message
		const words = "STUCK for %s (%s): %s. %s"
		r.details = append(r.details,
			fmt.Sprintf(words, age(stuck.Since, now), r.Stuck, strings.TrimRight(r.Message, ". "), r.Remedy))
	}
	return r
}

const (
	// A table of more than manyRows shows only the soonest due of those that differ only in names and times.
	manyRows = 20
	// Past maxKinds of rows, the same reason is enough to be folded.
	maxKinds = 200
)

// Explanation is explain's table.
type Explanation struct {
	// ManyNamespaces puts each row's namespace before its name.
	ManyNamespaces bool

	first []Row
	alike map[string]*Row
	total int
}

// Add takes one row.
func (e *Explanation) Add(r Row) {
	e.total++
	if e.total <= manyRows {
		e.first = append(e.first, r)
	}
	if e.alike == nil {
		e.alike = map[string]*Row{}
	}
	key := r.Kind + r.Outcome + r.Verdict + r.Reason
	if len(e.alike) < maxKinds || e.alike[key+r.likeness] != nil {
		key += r.likeness
	}
	if earlier := e.alike[key]; earlier != nil {
		earlier.folded++
		if !r.Due.Before(earlier.Due) {
			return
		}
		r.folded = earlier.folded
	}
	e.alike[key] = &r
}

// Text is the table.
func (e *Explanation) Text(width int) (text string) {
	rows, rest := e.first, ""
	if e.total > manyRows {
		rows, rest = nil, "\nTo see a row that is folded, name its object. For all "+Number(e.total)+", add -o json.\n"
		for _, r := range e.alike {
			rows = append(rows, *r)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return history.ByPlace(a.Object, b.Object) })
	heads := [][]string{{"NAME", "OUTCOME", "VERDICT", "REASON", "DUE"}}
	for _, r := range rows {
		name := r.KindAndName()
		if e.ManyNamespaces {
			name = r.Namespace + "/" + name
		}
		heads = append(heads, []string{name, r.Outcome, r.Verdict, r.Reason, r.dueIn})
	}
	lines := align(heads, width)
	for i, r := range rows {
		for n, paragraph := range append(r.details, r.Warning) {
			lines[i+1] += Wrap(paragraph, indent, width)
			if n+1 == r.reasons && r.Suggestion != nil && r.Suggestion.Overrides != "" {
				lines[i+1] += indent + Command(r.Suggestion.Overrides)
			}
		}
		for _, o := range r.Gone[:min(len(r.Gone), manyRows)] {
			lines[i+1] += Wrap("It had "+o.KindAndName()+". "+GoneWords(o, r.now), indent, width)
		}
		if r.folded > 0 {
			lines[i+1] += indent + "And " + Number(r.folded) + " more like it\n"
		}
	}
	return strings.Join(lines, "") + rest
}
