package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTyped discards terminal input that has not been read yet, including an incomplete line.
func discardTyped(terminal *os.File) error {
	return unix.IoctlSetInt(int(terminal.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
