package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/report"
)

func (c connection) history(ctx context.Context) error {
	c.introduce()
	h, err := c.readHistory(ctx)
	if err != nil {
		return Failure{err}
	}
	now := time.Now().UTC()
	question := inspect.Question{Selection: c.Selection}
	if c.Since != facts.Never {
		question.Since = now.Add(-c.Since.Duration())
	}
	answer := question.Answer(h, now)
	answer.Context = c.Cluster.Name
	if c.Output == invocation.JSON {
		report.WriteJSON(c.Stdout, answer)
	} else {
		fmt.Fprint(c.Stdout, answer.Text(c.screen(), len(c.Selection.Names) > 0))
	}
	return nil
}

// readHistory reads the history of the release in use, or else the one that the environment names.
func (c connection) readHistory(ctx context.Context) (*history.History, error) {
	name := c.OwnHistory
	if c.Release != nil {
		name = c.Release.History
	}
	if name.Name == "" {
		return nil, errors.New("there is no history to read. A release of the chart keeps one, " +
			"unless history.enabled is false: name that release with --from-cronjob NAMESPACE/NAME")
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	return history.Place(name).Read(ctx, c.client.Reader)
}

// sayHealth says whether the release works, if one is in use. It also returns the history, if that can be read.
func (c connection) sayHealth(ctx context.Context) (*report.Release, *history.History) {
	h, err := c.readHistory(ctx)
	if err != nil {
		h = &history.History{} // The history only adds detail.
	}
	cronJob := c.releases.cronJobs[c.Release]
	if cronJob == nil {
		return nil, h
	}
	health := cronJob.Health(time.Now())
	if len(h.Runs) > 0 {
		health.LastRun = &h.Runs[len(h.Runs)-1]
	}
	if health.Failing {
		health.Problem = cronJob.Problem(ctx, c.client.Reader)
	}
	c.answer(health.Sentence())
	return health, h
}
