package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardTyped discards terminal input that has not been read yet, including an incomplete line.
func discardTyped(terminal *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd()))
}
