package command

import (
	"context"
	"fmt"

	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/report"
)

func (c connection) overview(ctx context.Context) error {
	c.introduce()
	timed, cancel := c.WithTimeout(ctx)
	defer cancel()
	var health *report.Release
	if c.By == "" || c.Output != invocation.Text { // With --by, the text is only a table.
		release := c.ReleaseInQuestion()
		past, _ := c.readHistory(timed, release) // The history only adds detail.
		health = c.printHealth(timed, release, past)
	}
	o, found := c.inspector().Overview(timed, c.Invocation)
	o.Release = health
	switch {
	case found.NothingRead():
	case c.Output == invocation.JSON:
		report.WriteJSON(c.Stdout, o)
	case len(found.Namespaces.Covered) == 0:
		c.printResult("No namespace matches the settings, so nothing was looked at.")
	case c.Output == invocation.Values:
		if err := c.reportFindings(ctx, found, found.Complete()); err != nil {
			return err
		}
		return c.printValues(ctx, o.Suggestions)
	default:
		fmt.Fprint(c.Stdout, o.Text(c.screen()))
	}
	return c.reportFindings(ctx, found, !found.Failed())
}

// printValues prints the suggestions as Helm values. It reads the cluster again, so that its totals match
// those of "diff".
func (c connection) printValues(ctx context.Context, suggestions []*report.OverviewSuggestion) error {
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	file, in := report.ValuesFileOf(suggestions), c.inspector()
	for {
		in.Settings, _ = file.ApplyTo(c.Config.Settings) // Each suggestion has been tried.
		d, found := in.Diff(ctx, &c.Config.Settings, nil, func(report.Change) {})
		if d.CutsShort {
			file = file.LeaveOutSmallest()
			continue
		}
		if found.Complete() { // Print no partial file, because a user may apply it without reading it.
			fmt.Fprint(c.Stdout, file.Text(c.Source(), c.Values, d))
		}
		return c.reportFindings(ctx, found, found.Complete())
	}
}
