package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/release"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// This file has what the commands for a person share: the first line, progress and the end.

func (a *app) inspector(c connection) inspect.Inspector {
	return inspect.Inspector{Reader: a.showingProgress(c.reader), Settings: &c.Settings, Filter: a.flags.filter}
}

// showingProgress shows it on a terminal. Without one, it goes into the log.
func (a *app) showingProgress(reader survey.Reader) survey.Reader {
	if isTerminal(a.stderr) {
		reader.Progress = func(objects int) { fmt.Fprint(a.stderr, "Read ", report.Number(objects), " objects\r") }
		reader.Ended = func() { fmt.Fprint(a.stderr, "\x1b[K") }
	}
	return reader
}

// say writes a sentence beside the answer.
func (a *app) say(sentence string) { fmt.Fprintln(a.stderr, report.Inert(strings.TrimSpace(sentence))) }

// answer writes a sentence that is part of the answer, unless a program reads that.
func (a *app) answer(sentence string) {
	if a.flags.output == asText {
		fmt.Fprint(a.stdout, report.Wrap(sentence, "", widthOf(a.stdout)))
	} else {
		a.say(sentence)
	}
}

// introduce says which cluster and whose settings are in use.
func (a *app) introduce(c connection) {
	a.say("Using " + a.clusterName(c) + " and " + settingsOf(c.release) + a.changes() + ".")
	if c.release == nil {
		return
	}
	own, _ := c.release.Values(a.given) // connect has checked them
	if text := own.Namespaces.Text; text != "" && !slices.Equal(config.Items(text), c.Namespaces) {
		a.say("The release itself cleans only these namespaces: " + text + ".")
	}
	if a.given.Namespaces.Text != "" && c.Threshold > 0 {
		a.say("The release's pods.threshold counts the pods of other namespaces too, " +
			"so it may take pods sooner than is shown.")
	}
}

func settingsOf(r *release.Release) string {
	if r == nil {
		return "the default settings"
	}
	return "the settings of the release " + r.String()
}

// sayHealth says whether the release works, if there is one. It also returns its history, if that can be read.
func (a *app) sayHealth(ctx context.Context, c connection) (*report.Release, *history.History) {
	h, err := a.readHistory(ctx, c)
	if err != nil {
		h = &history.History{} // that is only a detail
	}
	if c.release == nil {
		return nil, h
	}
	health := c.release.Health(time.Now())
	if len(h.Runs) > 0 {
		health.LastRun = &h.Runs[len(h.Runs)-1]
	}
	if health.Failing {
		health.Problem = c.release.Problem(ctx, c.client.Reader)
	}
	a.answer(health.Sentence())
	return health, h
}

// contextName is the server's address where there is no context, as in a pod.
func (a *app) contextName(c connection) string {
	current, _ := a.access.Contexts()
	return cmp.Or(current, c.client.Server())
}

func (a *app) clusterName(c connection) string {
	if name := a.contextName(c); name != c.client.Server() {
		return "the context " + name
	}
	return "the server " + c.client.Server()
}

// changes names the flags and variables that bear on a verdict.
func (a *app) changes() string {
	var origins []string
	for _, v := range a.given.Of(config.Decides).Given() {
		origins = append(origins, v.In(&a.given).Origin)
	}
	if origins == nil {
		return ""
	}
	return ", changed by " + strings.Join(origins, ", ")
}

// conclude logs what a survey has found, and returns an error unless the command has done its work.
func (a *app) conclude(ctx context.Context, c connection, found survey.Findings, done bool) error {
	report.LogFindings(c.reader.Logger, found)
	a.sayMisses(found)
	if !done || ctx.Err() != nil {
		return failure{context.Cause(ctx)}
	}
	return nil
}

func (a *app) sayMisses(found survey.Findings) {
	for _, miss := range found.Misses {
		a.say(report.MissWords(miss))
	}
}

// widthOf is the terminal's, or else 100.
func widthOf(file stream) int {
	width, _, _ := term.GetSize(int(file.Fd()))
	return cmp.Or(max(width, 0), 100)
}
