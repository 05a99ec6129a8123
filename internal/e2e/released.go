//go:build cluster

package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// releasedCommit is what users have installed. All that it shows them must still be there.
const releasedCommit = "bacbd8e"

// ReleasedSource unpacks the released commit, and returns its folder.
func ReleasedSource(t *testing.T) string {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "source.tar")
	if exec.Command("git", "-C", Repository, "archive", "--output", archive, releasedCommit).Run() != nil {
		skip(t, "the commit "+releasedCommit+": run git fetch --unshallow")
	}
	Check(t, exec.Command("tar", "-C", filepath.Dir(archive), "-xf", archive).Run())
	return filepath.Dir(archive)
}
