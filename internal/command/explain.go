package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

func (c connection) explain(ctx context.Context) error {
	c.introduce()
	timed, cancel := c.WithTimeout(ctx)
	defer cancel()
	release := c.ReleaseInQuestion()
	past, unreadHistory := c.readHistory(timed, release)
	c.printHealth(timed, release, past)
	past = cmp.Or(past, &history.History{})
	rows := c.newRowWriter()
	e := c.inspector().Explain(timed, past, rows.add)
	if !c.foundTarget(e) {
		alternative, err := c.Alternative()
		if err != nil {
			return err
		}
		if alternative != nil {
			c.Invocation = alternative
			rows = c.newRowWriter()
			e = c.inspector().Explain(timed, past, rows.add)
		}
	}
	if e.ThresholdUnread {
		c.printNote("The setting pods.threshold counts pods in other namespaces too, which you may not read. " +
			"It may delete a pod sooner than is shown here.")
	}
	mayHaveHistory := release != nil || c.releases.Incomplete
	if len(e.MissingNames()) > len(e.Deleted) && mayHaveHistory {
		c.printNoRecord(past, unreadHistory)
	}
	if e.Rows == 0 && len(e.Deleted) == 0 {
		if err := c.explainAbsence(&e); err != nil {
			return Failure{err}
		}
	}
	rows.end(e)
	for _, o := range e.Deleted {
		c.printResult(o.KindAndName() + ": " + report.DeletionWords(o, time.Now()))
		e.Unseen = slices.DeleteFunc(e.Unseen, func(name string) bool { return name == o.Name })
	}
	if err := c.reportFindings(ctx, e.Findings, e.Complete()); err != nil {
		return err
	}
	if len(e.Deleted) > 0 { // A named object does not exist, which is a failure as in kubectl.
		return Failure{}
	}
	return nil
}

// printNoRecord prints the note for a named object that is neither in the cluster nor in the history.
func (c connection) printNoRecord(past *history.History, unread error) {
	if unread != nil {
		c.printNote("The history may show whether it was deleted, but " + unread.Error() + ".")
		return
	}
	c.printNote(inspect.HistoryQuery{Selection: c.Selection}.Answer(past, time.Now()).NoRecordWords())
}

// foundTarget reports whether any named object was found or, if no object was named, whether the namespace was found.
func (c connection) foundTarget(e inspect.Explained) bool {
	if len(c.Selection.Names) > 0 {
		return e.Rows > 0 || len(e.Deleted) > 0
	}
	return !c.lacksNamespace(e)
}

// lacksNamespace reports whether the command is about one namespace, and could not read it.
func (c connection) lacksNamespace(e inspect.Explained) bool {
	namespaces := c.Selection.Namespaces
	return namespaces.IsOneName() && e.Namespaces.Covered[namespaces[0]] == nil
}

// explainAbsence says why there are no rows. It leaves failed reads and unmatched filters to reportFindings.
func (c connection) explainAbsence(e *inspect.Explained) error {
	selected := c.Selection
	hasNamespaceFlag := len(c.Line.Namespaces) > 0 || c.Line.AllNamespaces
	mayBeElsewhere := c.lacksNamespace(*e) || selected.Kind != nil
	if !hasNamespaceFlag && mayBeElsewhere {
		c.printNote("For a pod or Job in another namespace, add -n NAMESPACE.")
	}
	// A release has no permissions in the namespaces that it does not clean.
	if e.Refused() && selected.Namespaces.IsOneName() {
		byName := policy.Scope{Namespaces: c.Config.Namespaces, ExcludeNamespaces: c.ExcludeNamespaces}
		if settings := byName.LeavesOut(&facts.Namespace{Name: selected.Namespaces[0]}, nil); settings != nil {
			const text = "The namespace %s is out of scope: the setting %s leaves it out, so a run deletes nothing there."
			c.printResult(fmt.Sprintf(text, selected.Namespaces[0], settings[0]))
			e.Findings = survey.Findings{}
			return nil
		}
	}
	switch {
	case !e.Complete():
	case c.lacksNamespace(*e):
		return fmt.Errorf("there is no such namespace: %s", selected.Namespaces[0])
	case len(e.MissingNames()) > 0:
		return c.checkNamesExist(e.MissingNames())
	case !selected.HasFilters():
		c.printResult(report.NothingWords(selected))
	}
	return nil
}

// A rowWriter prints the rows of "explain" in one output format.
type rowWriter struct {
	add func(report.Row)
	end func(inspect.Explained)
}

func (c connection) newRowWriter() rowWriter {
	switch c.Output {
	case invocation.JSON:
		list := &report.JSONList[report.Row]{Out: c.Stdout}
		return rowWriter{list.Add, func(e inspect.Explained) { endJSON(list, e.Deleted, e.Rows > 0 || !e.Failed()) }}
	case invocation.Names: // Each line can be appended to "kubectl logs -n".
		add := func(r report.Row) { fmt.Fprintln(c.Stdout, r.Namespace, r.KindAndName()) }
		return rowWriter{add, func(inspect.Explained) {}}
	default:
		table := &report.Explanation{ManyNamespaces: !c.Selection.Namespaces.IsOneName()}
		return rowWriter{table.Add, func(e inspect.Explained) {
			if e.Rows > 0 {
				fmt.Fprint(c.Stdout, table.Text(c.Stdout.Width()))
			}
		}}
	}
}

// endJSON finishes the JSON list. It prints no empty list after a failed read, because a script would
// treat that as a valid result.
func endJSON(list *report.JSONList[report.Row], deleted []history.Object, hasAnswer bool) {
	for _, o := range deleted {
		list.Add(report.Row{Object: o})
	}
	if hasAnswer {
		list.End("")
	}
}
