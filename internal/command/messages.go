package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// This file has the output that the interactive commands have in common: the first line, progress and final messages.

// printNote prints a sentence on standard error, because it is not part of the command's result.
func (c connection) printNote(sentence string) {
	fmt.Fprintln(c.Stderr, report.Sanitize(strings.TrimSpace(sentence)))
}

// printResult prints a sentence that is part of the command's result. If the output format is for programs, the
// sentence is printed on standard error instead.
func (c connection) printResult(sentence string) {
	if c.Output == invocation.Text {
		fmt.Fprint(c.Stdout, report.Wrap(sentence, "", c.Stdout.Width()))
	} else {
		c.printNote(sentence)
	}
}

// introduce says which cluster and which settings are in use.
func (c connection) introduce() {
	c.printNote(c.Introduction())
	for _, notice := range c.Notices {
		c.printNote(notice)
	}
}

func (c connection) inspector() inspect.Inspector {
	return inspect.Inspector{
		Reader:    c.readerWithProgress(),
		Settings:  &c.Config.Settings,
		Values:    c.Values,
		Selection: c.Selection,
	}
}

// readerWithProgress shows progress on a terminal. Without a terminal, the progress is logged.
func (c connection) readerWithProgress() survey.Reader {
	reader := c.reader
	if c.Stderr.IsTerminal() {
		reader.Progress = func(objects int) { fmt.Fprint(c.Stderr, "Read ", report.Number(objects), " objects\r") }
		reader.Ended = func() { fmt.Fprint(c.Stderr, "\x1b[K") }
	}
	return reader
}

func (c connection) screen() report.Screen { return report.Screen{Width: c.Stdout.Width(), Top: c.Top} }

// reportFindings logs the findings of a survey. It returns an error if done is false, if the command was interrupted,
// or if a named object does not exist.
func (c connection) reportFindings(ctx context.Context, found survey.Findings, done bool) error {
	report.LogFindings(c.reader.Logger, found)
	c.printMisses(found)
	if !done || ctx.Err() != nil {
		return Failure{context.Cause(ctx)}
	}
	return c.checkNamesExist(found.MissingNames())
}

func (c connection) printMisses(found survey.Findings) {
	for _, miss := range found.Misses {
		c.printNote(report.MissWords(miss))
	}
}

// checkNamesExist fails if an object that the user has named does not exist, as kubectl does.
func (c connection) checkNamesExist(missing []string) error {
	if len(missing) == 0 || c.Line.IgnoreNotFound {
		return nil
	}
	return Failure{errors.New(report.MissingWords(c.Selection, missing))}
}
