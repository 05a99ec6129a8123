//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// addBacklog adds finished pods, and Jobs that are due but have a pinned pod. It returns what must be kept.
func addBacklog(w *e2e.World, pods int) (staying []string) {
	w.AddDuePods(w.NS, pods)
	for i := range 10 {
		name := fmt.Sprint("protected-", i)
		job := f.Job(w.NS, name, f.WithTTL(f.GaveUp, 0), f.Ago(f.Day))
		w.Have(job)
		w.Have(e2e.DuePod(w.NS, name, f.OwnedBy(job), f.Annotated("pod-cleanup/keep", "true")))
		staying = append(staying, "Job/"+name, "Pod/"+name)
	}
	return staying
}

func backlogArgs(w *e2e.World, more ...string) []string {
	return append([]string{"-n", w.NS, "--dry-run=false", "--defaults", "-o", "json", "--max-objects", "40"}, more...)
}

func TestALargeBacklogIsListedOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	staying := addBacklog(w, 190)
	log := w.StartWith([]string{"TMPDIR=" + t.TempDir()}, backlogArgs(w, "--page-size", "50")...).
		Ends(0, e2e.Counts{Deleted: 190})
	w.WantLeft(w.NS, staying...)
	lists := slices.DeleteFunc(w.Sent(), func(r testcluster.Request) bool { return r.Verb != "list" })
	if len(lists) != 200/50+2 || len(log.With("using a file")) != 1 {
		t.Errorf("%d lists, and the log has %+v", len(lists), log.With("using a file"))
	}
}

func TestWithNoFileRepeatedRunsClearALargeBacklog(t *testing.T) {
	w := e2e.NewWorld(t)
	staying := addBacklog(w, 100)
	missing := "TMPDIR=" + filepath.Join(t.TempDir(), "missing")
	for run := 0; len(w.Left(w.NS)) > len(staying); run++ {
		log, summary := w.StartWith([]string{missing}, backlogArgs(w)...).Exits(0).Log()
		warnings := log.With("no room for all objects")
		if run == 0 && (summary.Unjudged == 0 || len(warnings) != 1 || !strings.Contains(warnings[0].Hint, "TMPDIR")) {
			t.Fatalf("%+v, with the warnings %+v", summary.Counts, warnings)
		}
		if run == 100 {
			t.Fatalf("%v are left", w.Left(w.NS))
		}
	}
	w.WantLeft(w.NS, staying...)
}

// A limit on the size of files fails a write as a full disk does, and needs no root.
func TestAFullDiskLosesNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	staying := addBacklog(w, 100)
	limited := append([]string{"-c", `ulimit -f 1 && exec "$@"`, "sh", w.Binary}, backlogArgs(w)...)
	w.Binary = "/bin/sh"
	// Records that don't fit in the file stay in memory, which has room for these few.
	w.StartWith([]string{"TMPDIR=" + t.TempDir()}, limited...).Ends(0, e2e.Counts{Deleted: 100})
	w.WantLeft(w.NS, staying...)
}

func TestAKilledRunLeavesNoFile(t *testing.T) {
	w := e2e.NewWorld(t)
	staying := addBacklog(w, 100)
	dir := t.TempDir()
	p := w.StartWith([]string{"TMPDIR=" + dir}, backlogArgs(w, "--rate", "2", "--burst", "5")...)
	e2e.Await(t, "the run has begun deleting", func() bool { return len(w.Left(w.NS)) < 100+len(staying) })
	if runtime.GOOS == "linux" && !hasFileOpenIn(p.Cmd.Process.Pid, dir) {
		t.Error("it has no file, so this shows nothing")
	}
	e2e.Check(t, p.Cmd.Process.Kill())
	_ = p.Cmd.Wait()
	if names, err := os.ReadDir(dir); err != nil || len(names) > 0 {
		t.Errorf("it left %v: %v", names, err)
	}
	w.StartWith([]string{"TMPDIR=" + dir}, backlogArgs(w)...).Exits(0)
	w.WantLeft(w.NS, staying...)
}

func hasFileOpenIn(pid int, dir string) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, _ := os.Readlink(descriptor)
		return strings.HasPrefix(target, dir)
	})
}
