package command

import (
	"context"
	"fmt"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/sweep"
)

func (c connection) run(ctx context.Context) error {
	sweeper := c.sweeper()
	sweeper.HistoryConfigMap = history.ConfigMap(c.HistoryConfigMap)
	sweeper.Notices = c.Notices
	summary := sweeper.Run(ctx)
	if !summary.Success {
		return Failure{}
	}
	if summary.DryRun && c.Stdout.IsTerminal() {
		fmt.Fprintln(c.Stderr)
		for _, notice := range c.Notices { // The log began with these, but that may have scrolled away.
			c.printNote(notice)
		}
		fmt.Fprint(c.Stderr, "This was a dry run. The command overview shows totals. To delete these objects, run:\n",
			report.Command(c.RealRun().String()))
	}
	return nil
}

func (c connection) sweeper() sweep.Sweeper {
	if !c.DryRun {
		c.KeepRecords()
	}
	return sweep.Sweeper{
		Reader:  c.reader,
		Client:  c.client,
		Config:  c.Config,
		Where:   c.Where,
		Cluster: c.Cluster.Name,
		Version: c.Version,
	}
}
