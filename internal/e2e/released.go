//go:build cluster

package e2e

import (
	"fmt"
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
		fmt.Printf("SKIPPED %s: it needs the commit %s: run git fetch --unshallow\n", t.Name(), releasedCommit)
		t.SkipNow()
	}
	Check(t, exec.Command("tar", "-C", filepath.Dir(archive), "-xf", archive).Run())
	return filepath.Dir(archive)
}
