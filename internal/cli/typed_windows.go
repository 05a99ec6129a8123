package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardTyped drops what has been typed and not yet read, even half a line.
func discardTyped(terminal *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd()))
}
