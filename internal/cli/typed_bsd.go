//go:build !linux && !windows

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTyped drops what has been typed and not yet read, even half a line.
func discardTyped(terminal *os.File) error {
	return unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
