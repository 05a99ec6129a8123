//go:build !linux && !windows

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTyped discards terminal input that has not been read yet, including an incomplete line.
func discardTyped(terminal *os.File) error {
	return unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
