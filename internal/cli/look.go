package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"golang.org/x/term"

	"pod-cleanup/internal/report"
	"pod-cleanup/internal/sweep"
)

// connectToLook is for the commands whose standard output is a table. On a terminal it shows progress, until the table is ready.
func (a *app) connectToLook(ctx context.Context) (s sweep.Sweeper, ready func(), err error) {
	s, about, err := a.connect(ctx, a.stderr)
	if err != nil {
		return s, nil, err
	}
	fmt.Fprintln(a.stderr, report.Inert(about))
	if !isTerminal(a.stderr) {
		return s, func() {}, nil
	}
	const clearLine = "\x1b[K"
	s.Progress = func(objects int) { fmt.Fprint(a.stderr, "Read ", report.Number(objects), " objects", clearLine, "\r") }
	return s, func() { fmt.Fprint(a.stderr, clearLine) }, nil
}

// width is the terminal's, or else the given one.
func (a *app) width(otherwise int) int {
	width, _, _ := term.GetSize(int(a.stdout.Fd()))
	return cmp.Or(max(width, 0), otherwise)
}

type printable interface {
	Text(width int) string
	WriteJSON(io.Writer) error
}

// print writes in the format that -o names. The width is for output that goes to no terminal.
func (a *app) print(p printable, width int) error {
	if a.flags.output == "json" {
		return p.WriteJSON(a.stdout)
	}
	_, err := fmt.Fprint(a.stdout, p.Text(a.width(width)))
	return err
}
