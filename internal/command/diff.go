package command

import (
	"context"
	"errors"
	"fmt"
	"io"

	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

func (c connection) diff(ctx context.Context) error {
	c.introduceDiff(ctx)
	objects := &report.JSONList[report.Change]{Out: c.Stdout, Head: `{"objects": `}
	if c.Output == invocation.Text {
		objects.Out = io.Discard
	}
	timed, cancel := c.WithTimeout(ctx)
	defer cancel()
	d, found := c.inspector().Diff(timed, &c.Old.Settings, c.Selection.Namespaces, objects.Add)
	d.Context = c.Cluster.Name
	d.Settings = inspect.Differences(c.Old, c.New)
	d.StartsDeleting = c.BeginsToDelete()
	switch {
	case found.NothingRead():
	case c.comparesNothing(found):
		return Failure{errors.New("-n matches no namespace that the old or the new settings cover")}
	case c.Output == invocation.JSON:
		d.EndJSON(objects)
	default:
		fmt.Fprint(c.Stdout, d.Text(c.Stdout.Width()))
	}
	// Fail if the result is incomplete, so that a check in CI can't pass on a partial comparison.
	if err := c.reportFindings(ctx, found, found.Complete()); err != nil {
		return err
	}
	deletesMore := d.Total[policy.NowDeleted]+d.Total[policy.Sooner] > 0
	replacesIdleSettings := c.Old.Idle != "" && !c.New.IsPaused()
	mayDeleteMore := replacesIdleSettings || len(d.RiskySettings()) > 0
	needsReview := deletesMore || mayDeleteMore || d.NewWarning
	if c.Line.ExitCode && needsReview {
		return ErrChanges
	}
	return nil
}

func (c connection) comparesNothing(found survey.Findings) bool {
	only := c.Selection.Namespaces
	for name, ns := range found.Namespaces.Covered {
		isInScope := c.Old.LeavesOut(ns, nil) == nil || c.New.LeavesOut(ns, nil) == nil
		if only.Match(name) && isInScope {
			return false
		}
	}
	return len(only) > 0
}

func (c connection) introduceDiff(ctx context.Context) {
	c.introduce()
	if c.Old.Idle != "" {
		c.printResult(c.Old.Idle + ", so the old settings delete nothing.")
	}
	if c.Old.Release != nil && c.Line.Filename == "" {
		c.printHealth(ctx, c.Old.Release, nil)
	} else if c.New.IsPaused() {
		c.printNote("The new release is a dry run or is suspended. This shows what it would do if it were not.")
	}
}
