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
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
)

func (c connection) history(ctx context.Context) error {
	c.introduce()
	h, err := c.readHistory(ctx, c.ReleaseInQuestion())
	if err != nil {
		return Failure{err}
	}
	now := time.Now().UTC()
	question := inspect.HistoryQuery{Selection: c.Selection}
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

const grantHistory = "The chart's value history.readers grants that permission to a group"

// readHistory reads the history of a release. If release is nil, it reads the history that the environment names.
func (c connection) readHistory(ctx context.Context, release *invocation.Release) (*history.History, error) {
	name := c.HistoryConfigMap
	if release != nil {
		name = release.HistoryConfigMap
	}
	switch {
	case name.Name != "":
	case release != nil:
		return nil, fmt.Errorf("the release %s keeps no history: set the chart's value history.enabled to true", release)
	case c.releases.Incomplete && len(c.releases.Listed) == 0:
		return nil, errors.New("you may not read the history, or any release. " + grantHistory + ". If you have it, " +
			"and the release is not " + invocation.UsualRelease.String() + ", add --from-cronjob NAMESPACE/NAME")
	default:
		return nil, errors.New("there is no history to read, because no single release is in use. " +
			"To name one, add --from-cronjob NAMESPACE/NAME")
	}
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	h, err := history.ConfigMap(name).Read(ctx, c.client.Reader)
	if errors.Is(err, kube.ErrRefused) {
		return nil, fmt.Errorf("you may not read the history. %s (%w)", grantHistory, err)
	}
	return h, err
}
