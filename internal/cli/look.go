package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/term"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/inspect"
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
		fmt.Fprintln(a.stdout, report.Inert(sentence))
	} else {
		a.say(sentence)
	}
}

// introduce says which cluster and whose settings are in use.
func (a *app) introduce(ctx context.Context, c connection) {
	if c.release != nil {
		a.say("Using " + a.clusterName(c) + " and the settings of the CronJob " + c.release.String() + a.changes() + ".")
		a.sayWhereItDiffers(c)
		return
	}
	hint := cmp.Or(a.releaseHint(ctx, c), "For a release's, add --from-cronjob.")
	a.say("Using " + a.clusterName(c) + " and the default settings" + a.changes() + ". " + hint)
}

// sayWhereItDiffers is for -n, which makes an answer differ from what the release does.
func (a *app) sayWhereItDiffers(c connection) {
	own, _ := c.release.Values(a.given) // connect has checked them
	if a.given.Namespaces.IsGiven() && own.Namespaces.Text != "" &&
		own.Namespaces.Text != strings.Join(c.Namespaces, ",") {
		a.say("The release itself cleans only these namespaces: " + own.Namespaces.Text + ".")
	}
	if a.given.Namespaces.Text != "" && c.Threshold > 0 {
		a.say("The release's pods.threshold counts the pods of other namespaces too, " +
			"so it may take pods sooner than is shown.")
	}
}

func (a *app) clusterName(c connection) string {
	if current, _ := a.access.Contexts(); current != "" {
		return "the context " + current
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
