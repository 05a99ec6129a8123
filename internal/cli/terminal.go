package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"pod-cleanup/internal/command"
)

// stream is standard input, output or error.
type stream struct{ *os.File }

func (s stream) IsTerminal() bool { return term.IsTerminal(int(s.Fd())) }

// Width is 100 if the stream is not a terminal.
func (s stream) Width() int {
	width, _, _ := term.GetSize(int(s.Fd()))
	if width <= 0 {
		return 100
	}
	return width
}

// console implements command.Console.
type console struct {
	stdin, stderr stream
	stdout        *output
}

func (c console) CanAsk() bool { return c.stdin.IsTerminal() && c.stderr.IsTerminal() }

// Ask prints a question and reads the answer. It accepts only a whole line that was typed after the question appeared.
func (c console) Ask(ctx context.Context, question string) (bool, error) {
	if err := discardTyped(c.stdin.File); err != nil {
		return false, err
	}
	fmt.Fprint(c.stderr, question)
	line, err := readUntilCancelled(ctx, func() ([]byte, error) { return bufio.NewReader(c.stdin).ReadBytes('\n') })
	if err != nil {
		fmt.Fprintln(c.stderr)
		return false, nil //nolint:nilerr // Ctrl-C and Ctrl-D both mean no.
	}
	word := strings.ToLower(strings.TrimSpace(string(line)))
	return word == "y" || word == "yes", nil
}

func (c console) ReadFile(ctx context.Context, path string, limit int64) ([]byte, error) {
	return readUntilCancelled(ctx, func() (text []byte, err error) {
		input := c.stdin.File
		if path != "-" {
			if input, err = os.Open(path); err != nil {
				return nil, err
			}
			defer input.Close()
		}
		return io.ReadAll(io.LimitReader(input, limit))
	})
}

// readUntilCancelled calls read, but returns early if ctx is cancelled. A read of standard input can't be interrupted.
func readUntilCancelled(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, command.Failure{Cause: context.Cause(ctx)}
	}
}

func (c console) StartBar(total int) (advance func()) {
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.stdout),
		progressbar.OptionSetWidth(30),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond),
	)
	return func() { _ = bar.Add(1) } // Standard output records its own write errors.
}

// KeepRecords makes a closed pipe fail a write instead of killing the process. The records are then written to
// standard error.
func (c console) KeepRecords() {
	c.stdout.fallback = c.stderr
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}
