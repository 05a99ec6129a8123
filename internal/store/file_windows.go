package store

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
)

// deleteOnClose is FILE_FLAG_DELETE_ON_CLOSE. Windows can't remove a file while it is open.
const deleteOnClose = 0x04000000

// createNameless creates a file that is removed when the process exits or is killed.
func createNameless(dir string) (*os.File, error) {
	name := filepath.Join(cmp.Or(dir, os.TempDir()), "pod-cleanup-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
}
