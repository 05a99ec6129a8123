package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/simulated"
)

func TestALargeBacklogIsListedOnceAndOtherNamespacesAreEvaluatedWhole(t *testing.T) {
	m := simulated.New()
	m.Add(jobQuota("z", 10))
	m.AddPods("a", 10)
	m.AddPods("backlog", 5000)
	for i := range 10 {
		m.Add(failedJob("z", fmt.Sprint("job", i), time.Hour))
	}
	s, log := sweeper(t, m, "MAX_OBJECTS=100", "MAX_DELETIONS=50", "JOBS_FAILED_TTL=1d", "QUOTA_HEADROOM=30",
		"PAGE_SIZE=10000")
	summary := s.Run(t.Context())
	deleted := []int{m.DeletedIn("a"), m.DeletedIn("z"), m.DeletedIn("backlog")}
	// Each of the three namespaces also gets a list of its unfinished pods.
	if !summary.Success || !slices.Equal(deleted, []int{10, 3, 37}) || m.Count("list pods") != 1+3 {
		t.Errorf("after %v, %v were deleted:\n%s", m.Count("list"), m.Deleted(), log)
	}
	if summary.Remaining != 5000-37 || !strings.Contains(log.String(), `"limit":"maxDeletions"`) {
		t.Errorf("%d remain:\n%s", summary.Remaining, log)
	}
}

func TestManySmallNamespacesEachGetTheirHeadroom(t *testing.T) {
	m := simulated.New()
	for i := range 1000 {
		namespace := fmt.Sprint("team-", i/10)
		m.Add(jobQuota(namespace, 10))
		m.Add(failedJob(namespace, fmt.Sprint("job", i), time.Hour))
	}
	s, _ := sweeper(t, m, "MAX_OBJECTS=200", "JOBS_FAILED_TTL=1d", "QUOTA_HEADROOM=20")
	if !s.Run(t.Context()).Success || len(m.Deleted()) != 200 {
		t.Errorf("%d were deleted", len(m.Deleted()))
	}
}

// addFamilies adds Jobs whose pod owns another pod. Every third of those is pinned, and so protects its family.
func addFamilies(m *simulated.Cluster, n int) (staying int) {
	for i := range n {
		job := failedJob("a", fmt.Sprint("job", i), time.Hour)
		m.Add(job)
		pod := f.Pod("a", fmt.Sprint("pod", i), f.Crashed, f.Ago(time.Hour), f.OwnedBy(job))
		m.Add(pod)
		edits := []f.Edit{f.OwnedBy(pod)}
		if i%3 == 0 {
			edits = append(edits, f.Labelled("pod-cleanup/keep", "true"))
			staying += 3
		}
		m.AddPods("a", 1, edits...)
	}
	return staying
}

func TestWithNoRoomRepeatedRunsClearABacklogAndDeleteNothingProtected(t *testing.T) {
	for name, noRoom := range map[string]func(*Sweeper){
		"no folder":    func(s *Sweeper) { s.Room.File.Dir += "/missing" },
		"no file":      func(s *Sweeper) { s.Room.File.Limit = 0 },
		"a small file": func(s *Sweeper) { s.Room.File.Limit, s.Room.Batch.Bytes = 20<<10, 128<<10 },
	} {
		t.Run(name, func(t *testing.T) {
			m := simulated.New()
			m.AddPods("a", 2500)
			m.AddPods("small", 10)
			staying := addFamilies(m, 120)
			left := func() int { return len(m.Objects("pods")) + len(m.Objects("jobs")) }
			for run := uint64(0); left() > staying; run++ {
				s, log := sweeper(t, m, "MAX_OBJECTS=300")
				s.Room.Seed = run
				noRoom(&s)
				summary := s.Run(t.Context())
				if !summary.Success || run == 100 {
					t.Fatalf("run %d leaves %d objects:\n%.3000s", run, left(), log)
				}
				warned := strings.Contains(log.String(), "no room for all objects")
				if run == 0 && (!warned || summary.Unevaluated == 0 || m.DeletedIn("small") != 10) {
					t.Fatalf("%d are unevaluated, and %d were deleted in the small namespace",
						summary.Unevaluated, m.DeletedIn("small"))
				}
				for _, r := range m.Collect() {
					if r.GetLabels() != nil {
						t.Fatalf("the pinned %s was deleted", r.GetName())
					}
				}
			}
		})
	}
}

func TestAFamilyThatIsTooLargeIsNamedAndLeftAlone(t *testing.T) {
	job := failedJob("a", "huge", time.Hour)
	m := simulated.New(job)
	m.AddPods("a", 60, f.OwnedBy(job))
	m.AddPods("a", 200)
	m.AddPods("b", 5)
	s, log := sweeper(t, m, "MAX_OBJECTS=50")
	success := s.Run(t.Context()).Success
	explained := strings.Count(log.String(), "Job/huge") == 1 && log.Count("too large") == 1 &&
		strings.Contains(log.String(), `"unjudged":61`)
	if success || len(m.Deleted()) != 205 || slices.Contains(m.Deleted(), "a/huge") || !explained {
		t.Errorf("%d were deleted:\n%s", len(m.Deleted()), log)
	}
}

func TestANamedNamespaceWhoseListHangsCostsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.Delays["list pods a"] = time.Hour
		m.Delays["delete pods b"] = 4 * time.Second // 2,000 take 500 of the run's 600 seconds
		m.AddPods("a", 1)
		m.AddPods("b", 2000)
		s, log := sweeper(t, m, "NAMESPACES=a,b")
		if s.Run(t.Context()).Success || m.DeletedIn("b") != 2000 || strings.Count(log.String(), "read failed") != 1 {
			t.Errorf("%d were deleted:\n%.2000s", len(m.Deleted()), log)
		}
	})
}
