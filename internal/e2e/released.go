//go:build cluster

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Release is a version that users have installed. All that it shows them must still be there.
type Release struct{ Version, Commit string }

// releases has the oldest first.
var releases = []Release{
	{"1.0.0", "bacbd8e"},
	{"1.1.0", "7e5e281"},
	{"1.2.0", "16c648e"},
	{"1.3.0", "257256c"},
}

// WithEachRelease runs a subtest for the release of that version, and for each later one.
func WithEachRelease(t *testing.T, since string, test func(*testing.T, Release)) {
	t.Helper()
	first := slices.IndexFunc(releases, func(r Release) bool { return r.Version == since })
	if first < 0 {
		t.Fatalf("%s is not among the releases %v", since, releases)
	}
	for _, release := range releases[first:] {
		t.Run(release.Version, func(t *testing.T) { test(t, release) })
	}
}

// Parallel tests share each release's source.
var unpacking sync.Mutex

// Chart returns the folder of the released chart. Tests must not change it.
func (r Release) Chart(t *testing.T) string {
	t.Helper()
	return filepath.Join(r.source(t), "charts", "pod-cleanup")
}

// Binary builds the released program.
func (r Release) Binary(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "pod-cleanup")
	if output, err := exec.Command("go", "build", "-C", r.source(t), "-buildvcs=false", "-o", binary).
		CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

func (r Release) source(t *testing.T) string {
	t.Helper()
	unpacking.Lock()
	defer unpacking.Unlock()
	source := filepath.Join(Shared.Dir, "release-"+r.Commit)
	if _, err := os.Stat(source); err == nil {
		return source
	}
	archive := filepath.Join(t.TempDir(), "source.tar")
	if exec.Command("git", "-C", Repository, "archive", "--output", archive, r.Commit).Run() != nil {
		skip(t, "the commit "+r.Commit+": run git fetch --unshallow")
	}
	Check(t, os.Mkdir(source, 0o700))
	Check(t, exec.Command("tar", "-C", source, "-xf", archive).Run())
	return source
}
