package report

import (
	"cmp"
	"strings"
	"time"

	"pod-cleanup/internal/history"
)

// HistoryAnswer is the result of the command "history".
type HistoryAnswer struct {
	Context string    `json:"context"`
	Time    time.Time `json:"time"`
	// Since is the beginning of the period that the answer covers. It is zero if no run has been recorded.
	Since time.Time `json:"since,omitzero"`
	// Total counts the matching deletions. With no name or filter, it includes the objects that have no record.
	Total int `json:"total"`
	// Complete is false if records from that period are missing. No record after CompleteSince is missing.
	Complete      bool             `json:"complete"`
	CompleteSince time.Time        `json:"completeSince,omitzero"`
	Runs          []history.Run    `json:"runs"`
	Objects       []history.Object `json:"objects"`

	Deleted, Failed Counts `json:"-"` // by namespace
}

// Text describes the last run. It then lists the records if eachRecord is true, and otherwise the totals by namespace.
func (h *HistoryAnswer) Text(s Screen, eachRecord bool) (text string) {
	text = "No run is recorded yet.\n\n"
	if len(h.Runs) > 0 {
		text = Wrap(runWords(h.Runs[len(h.Runs)-1], h.Time), "", s.Width) + "\n"
	}
	switch {
	case h.Total == 0:
		return text + Wrap(h.NoRecordWords(), "", s.Width)
	case eachRecord:
		shown, more := firstItems(s, h.Objects)
		var records strings.Builder
		for _, o := range shown {
			records.WriteString(Wrap(o.Namespace+" "+o.KindAndName(), "", s.Width))
			records.WriteString(Wrap(DeletionWords(o, h.Time), indent, s.Width))
		}
		return text + records.String() + more + Wrap(h.lossWords(), "", s.Width)
	}
	rows := [][]string{{"NAMESPACE", "DELETED", "HAD FAILED"}}
	shown, more := firstItems(s, h.Deleted.MostFirst())
	for _, namespace := range shown {
		rows = append(rows, []string{namespace, Number(h.Deleted[namespace]), Number(h.Failed[namespace])})
	}
	period := "These are the deletions since " + h.formatTime(h.Since) +
		". For each record, add a name or a glob such as '*'. "
	return text + table(rows, s.Width) + more + Wrap(period+h.lossWords(), "", s.Width)
}

// NoRecordWords says what the history covers, because an empty answer does not mean that nobody deleted the object.
func (h *HistoryAnswer) NoRecordWords() string {
	text := "The history has no matching record"
	if !h.Since.IsZero() {
		text += " since " + h.formatTime(h.Since)
	}
	return text + ". " + h.lossWords() + "It records only the release's scheduled runs, and lacks any run that was " +
		"killed or could not write to it. The API server's audit log has every deletion, including those by " +
		"the command delete, by kubectl, and by Kubernetes' own controllers."
}

func (h *HistoryAnswer) lossWords() string {
	if h.Complete {
		return ""
	}
	return "Some records are missing, so it is complete only since " + h.formatTime(h.CompleteSince) + ". "
}

func (h *HistoryAnswer) formatTime(at time.Time) string {
	return at.UTC().Format(time.RFC3339) + " (" + age(at, h.Time) + " ago)"
}

func runWords(run history.Run, now time.Time) string {
	deleted := Plural(run.Deleted+run.WithOwner, "object")
	words := "The last run ended " + age(run.Time, now) + " ago, and deleted " + deleted
	if run.Remaining > 0 {
		words += ". It left " + Number(run.Remaining) + " for the next"
	}
	if !run.Success {
		words += ". It failed: " + run.Error
	}
	return words + "."
}

// DeletionWords says when and why an object was deleted, and how it had finished.
func DeletionWords(o history.Object, now time.Time) string {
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
