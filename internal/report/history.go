package report

import (
	"cmp"
	"strings"
	"time"

	"pod-cleanup/internal/history"
)

// History is what pod-cleanup history has found.
type History struct {
	Context string    `json:"context"`
	Time    time.Time `json:"time"`
	// Total counts what matches. Where only namespaces are chosen, that includes what has no record.
	Total   int              `json:"total"`
	Runs    []history.Run    `json:"runs"`
	Objects []history.Object `json:"objects"`

	Went, Failed Counts `json:"-"` // by namespace
	// Unnamed counts what went in those namespaces, and has no record.
	Unnamed int `json:"-"`
}

// Text has the last run, and then each record or else a table.
func (h *History) Text(s Screen, eachRecord bool) (text string) {
	text = "No run is recorded yet.\n\n"
	if len(h.Runs) > 0 {
		text = Wrap(runWords(h.Runs[len(h.Runs)-1], h.Time), "", s.Width) + "\n"
	}
	switch {
	case h.Total == 0:
		text += "Nothing that went in the last 14 days matches.\n"
	case eachRecord:
		shown, more := top(s, h.Objects)
		for _, o := range shown {
			text += Wrap(o.Namespace+" "+o.KindAndName(), "", s.Width) + Wrap(GoneWords(o, h.Time), indent, s.Width)
		}
		text += more
	default:
		rows := [][]string{{"NAMESPACE", "WENT", "FAILED"}}
		shown, more := top(s, h.Went.MostFirst())
		for _, namespace := range shown {
			rows = append(rows, []string{namespace, Number(h.Went[namespace]), Number(h.Failed[namespace])})
		}
		text += table(rows, s.Width) + more + "For each record, add a name or a glob such as '*'.\n"
	}
	if h.Unnamed > 0 {
		text += "There was no room for the records of " + Plural(h.Unnamed, "object") + ". No name or filter finds those.\n"
	}
	return text
}

func runWords(run history.Run, now time.Time) string {
	went := Plural(run.Deleted+run.WithOwner, "object")
	words := "The last run ended " + age(run.Time, now) + " ago, and deleted " + went
	if run.Remaining > 0 {
		words += ". It left " + Number(run.Remaining) + " for the next"
	}
	if !run.Success {
		words += ". It failed: " + run.Error
	}
	return words + "."
}

// GoneWords say when an object went, why, and how it had ended.
func GoneWords(o history.Object, now time.Time) string {
	words := "It is gone: pod-cleanup deleted it " + age(o.Time, now) + " ago"
	if !o.Finished.IsZero() {
		words += ", " + age(o.Finished, o.Time) + " after it " + strings.Replace(o.Outcome, "disrupted", "was disrupted", 1)
	}
	words += " (" + cmp.Or(o.TTLFrom, o.Reason) + ")."
	if o.Owner != "" {
		words += " Owner: " + o.Owner + "."
	}
	return words + " " + causeWords(o)
}
