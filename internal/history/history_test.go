package history

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// pods makes records like those of a Deployment's pods, with all that differs from one to the next.
func pods(h *History, namespace, outcome string, n int, deletedAt time.Time) {
	random := rand.New(rand.NewPCG(uint64(len(h.Objects)), uint64(deletedAt.Unix())))
	for range n {
		set := fmt.Sprintf("checkout-%d-7d9c6b5f4d", random.IntN(20))
		h.Add(Object{
			Time: deletedAt, Version: "1.3.0", Kind: "Pod", Namespace: namespace, Outcome: outcome,
			Name: fmt.Sprintf("%s-%05x", set, random.IntN(1<<20)), Owner: "ReplicaSet/" + set,
			UID:    fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()),
			Reason: "expired", TTL: "1d", TTLFrom: "pods.failedTTL", Cause: "OOMKilled", ExitCode: 137,
			Finished:  deletedAt.Add(-24*time.Hour - time.Duration(random.IntN(900))*time.Second),
			Node:      fmt.Sprintf("ip-10-0-%d-%d.eu-central-1.compute.internal", random.IntN(4), random.IntN(50)),
			Container: "app", Image: "registry.example.com/shop/checkout:1.42.0", Causes: []string{outcome, "OOMKilled"},
		})
	}
}

// stored returns a history as a later command finds it.
func stored(t *testing.T, earlier, later *History) *History {
	t.Helper()
	earlier.merge(later, now)
	data := earlier.encodeToFit(now)
	h, err := decode(data)
	if err != nil || len(data) > maxBytes {
		t.Fatalf("%d bytes: %v", len(data), err)
	}
	return h
}

func (h *History) named(namespace, outcome string) (n int) {
	for _, o := range h.Objects {
		if o.Namespace == namespace && o.Outcome == outcome {
			n++
		}
	}
	return n
}

func (h *History) total() (deleted int) {
	for _, count := range h.Counts {
		deleted += count.Deleted
	}
	return deleted
}

func TestALargeBacklogCrowdsOutNoOtherTeamsRecord(t *testing.T) {
	earlier, run := &History{}, &History{}
	pods(earlier, "quiet", "failed", 3, now.Add(-13*24*time.Hour))
	pods(earlier, "flooded", "failed", 5, now.Add(-time.Hour))
	pods(earlier, "busy", "succeeded", 100, now.Add(-time.Hour))
	pods(run, "flooded", "disrupted", 40_000, now)
	pods(run, "crashing", "failed", 20_000, now)
	if len(run.Objects) > maxObjects*3/2 {
		t.Errorf("a run keeps %d records", len(run.Objects))
	}

	h := stored(t, earlier, run)

	got := []int{h.named("quiet", "failed"), h.named("flooded", "failed"), h.named("busy", "succeeded"), h.total()}
	if !slices.Equal(got, []int{3, 5, 100, 60_108}) {
		t.Errorf("old failures in two namespaces, successes, and the count of all: %v", got)
	}
	if lost := slices.Sorted(maps.Keys(h.Lost)); !slices.Equal(lost, []string{"crashing", "flooded"}) {
		t.Errorf("it says that %v have lost records", lost)
	}
}

func TestHowManyFailedPodsItNames(t *testing.T) {
	run := &History{}
	pods(run, "shop", "failed", 30_000, now)
	h := stored(t, &History{}, run)
	if len(h.Objects) != maxObjects {
		t.Errorf("it names %d, and the manual says 10,000", len(h.Objects))
	}
}

func TestOnlyTheLargestNamespaceGivesWayAndTheSpaceIsUsed(t *testing.T) {
	earlier, run, random := &History{}, &History{}, rand.NewChaCha8([32]byte{})
	for team := range 20 {
		pods(earlier, fmt.Sprint("team-", team), "succeeded", 300, now.Add(-3*OneDay))
	}
	for range 3000 {
		noise := make([]byte, 125)
		_, _ = random.Read(noise)
		run.Add(Object{Time: now, Namespace: "noisy", Outcome: "failed", Name: fmt.Sprintf("%x", noise)})
	}

	h := stored(t, earlier, run)

	data, _ := h.encode()
	if others := len(h.Objects) - h.named("noisy", "failed"); others != 6000 || len(data) < maxBytes*97/100 {
		t.Errorf("the other namespaces have %d records, and the history %d bytes", others, len(data))
	}
}

func TestTheLastDayGetsHalfOfANamespacesSpace(t *testing.T) {
	earlier, run := &History{}, &History{}
	pods(earlier, "a", "failed", 10_000, now.Add(-10*OneDay))
	pods(run, "a", "succeeded", 8000, now)
	h := stored(t, earlier, run)
	if recent := h.named("a", "succeeded"); recent < 4800 || recent > 5100 {
		t.Errorf("%d of its %d records are recent", recent, len(h.Objects))
	}
}

func TestTheListOfLossesIsBounded(t *testing.T) {
	run := &History{}
	for i := range 3 * maxObjects {
		run.Add(Object{Time: now, Namespace: fmt.Sprint("ns-", i)})
	}
	if h := stored(t, &History{}, run); len(h.Lost) > maxLosses+1 || !h.Lost[Others].Equal(now) {
		t.Errorf("it lists %d losses, and for the others %v", len(h.Lost), h.Lost[Others])
	}
}

func TestWhatAHistoryOf13Covers(t *testing.T) {
	h, began := &History{}, now.Add(-5*OneDay)
	pods(h, "whole", "failed", 2, began)
	pods(h, "lossy", "failed", 2, now.Add(-2*OneDay))
	pods(h, "lossy", "failed", 1, now)
	h.Began, h.Objects = time.Time{}, slices.Delete(h.Objects, 2, 3)

	h.inferCoverage()

	want := map[string]time.Time{"lossy": now.Add(-OneDay).Truncate(OneDay)}
	if !h.Began.Equal(began) || !maps.EqualFunc(h.Lost, want, time.Time.Equal) {
		t.Errorf("it began at %v, and has lost %v", h.Began, h.Lost)
	}
}

// docs/incident.md has these figures. Twenty namespaces share the deletions unevenly, and one in five had failed.
func TestHowLongItIsComplete(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes a full history many times")
	}
	// The days of complete records in the busiest and in the median namespace, and of failed objects in the busiest
	for perDay, want := range map[int][3]int{300: {14, 14, 14}, 1000: {2, 14, 14}, 3000: {0, 3, 3}} {
		h, random, failures := &History{}, rand.New(rand.NewPCG(1, 1)), 0
		for days := 15; days >= 0; days-- {
			run, at := &History{}, now.Add(-time.Duration(days)*OneDay)
			for i := range perDay {
				namespace := fmt.Sprint("team-", int(20*random.Float64()*random.Float64()))
				outcome := []string{"failed", "disrupted", "succeeded", "succeeded", "succeeded"}[i%5]
				pods(run, namespace, outcome, 1, at.Add(-time.Duration(random.IntN(24*3600))*time.Second))
			}
			failures += run.named("team-0", "failed")
			h.merge(run, at)
			h, _ = decode(h.encodeToFit(at))
		}
		var days []int
		for team := range 20 {
			since := cmp.Or(h.Lost[fmt.Sprint("team-", team)], now.Add(-MaxAge))
			days = append(days, int(now.Sub(since).Round(OneDay)/OneDay))
		}
		daysOfFailures := min(16*h.named("team-0", "failed")/failures, 14)
		if got := [3]int{days[0], slices.Sorted(slices.Values(days))[10], daysOfFailures}; got != want {
			t.Errorf("at %d a day, it has %v days, want %v", perDay, got, want)
		}
	}
}

func TestItKeepsTwoWeeksAndALimitedNumberOfRunsAndNamespaces(t *testing.T) {
	earlier, run := &History{}, &History{Runs: []Run{{ID: "last", Time: now}}}
	pods(earlier, "a", "failed", 1, now.Add(-MaxAge))
	pods(earlier, "old", "failed", 1, now.Add(-MaxAge-24*time.Hour))
	earlier.Runs = slices.Repeat([]Run{{Time: now}}, maxRuns)
	for i := range 2 * maxCounts {
		run.Add(Object{Time: now, Namespace: fmt.Sprint("ns-", i), Outcome: "succeeded"})
	}

	h := stored(t, earlier, run)

	if h.named("a", "failed") != 1 || h.named("old", "failed") != 0 {
		t.Error("it doesn't end at 14 days")
	}
	if len(h.Runs) != maxRuns || h.Runs[maxRuns-1].ID != "last" {
		t.Errorf("%d runs", len(h.Runs))
	}
	if len(h.Counts) > maxCounts+2 || h.total() != 2*maxCounts+1 {
		t.Errorf("%d counts add up to %d", len(h.Counts), h.total())
	}
}

// Otherwise the history would say that it had no room for them.
func TestRecordsLastAsLongAsTheirCount(t *testing.T) {
	earlier := &History{}
	pods(earlier, "a", "failed", 3, now.Add(-MaxAge-time.Hour))
	if h := stored(t, earlier, &History{}); len(h.Objects) != h.total() {
		t.Errorf("%d records, and a count of %d", len(h.Objects), h.total())
	}
}
