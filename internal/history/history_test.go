package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// pods makes records like those of a Deployment's pods, with all that differs from one to the next.
func pods(h *History, namespace, outcome string, n int, went time.Time) {
	random := rand.New(rand.NewPCG(uint64(len(h.Objects)), uint64(n)))
	for range n {
		set := fmt.Sprintf("checkout-%d-7d9c6b5f4d", random.IntN(20))
		h.Add(Object{
			Time: went, Version: "1.3.0", Kind: "Pod", Namespace: namespace, Outcome: outcome,
			Name: fmt.Sprintf("%s-%05x", set, random.IntN(1<<20)), Owner: "ReplicaSet/" + set,
			UID:    fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()),
			Reason: "expired", TTL: "1d", TTLFrom: "pods.failedTTL", Cause: "OOMKilled", ExitCode: 137,
			Finished:  went.Add(-24*time.Hour - time.Duration(random.IntN(900))*time.Second),
			Node:      fmt.Sprintf("ip-10-0-%d-%d.eu-central-1.compute.internal", random.IntN(4), random.IntN(50)),
			Container: "app", Image: "registry.example.com/shop/checkout:1.42.0", Causes: []string{outcome, "OOMKilled"},
		})
	}
}

// stored returns a history as a later command finds it.
func stored(t *testing.T, earlier, later *History) *History {
	t.Helper()
	earlier.merge(later, now)
	data := earlier.encode()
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

func (h *History) total() (went int) {
	for _, count := range h.Counts {
		went += count.Went
	}
	return went
}

func TestAFloodCrowdsOutNoOtherTeamsFailure(t *testing.T) {
	earlier, run := &History{}, &History{}
	pods(earlier, "quiet", "failed", 3, now.Add(-13*24*time.Hour))
	pods(earlier, "flooded", "failed", 5, now.Add(-time.Hour))
	pods(earlier, "busy", "succeeded", 100, now.Add(-time.Hour))
	pods(run, "flooded", "disrupted", 40_000, now)
	pods(run, "crashing", "failed", 20_000, now)
	if len(run.Objects) > maxObjects*3/2 {
		t.Errorf("a run holds %d records", len(run.Objects))
	}

	h := stored(t, earlier, run)

	got := []int{h.named("quiet", "failed"), h.named("flooded", "failed"), h.named("busy", "succeeded"), h.total()}
	if !slices.Equal(got, []int{3, 5, 0, 60_108}) {
		t.Errorf("old failures in two namespaces, successes, and the count of all: %v", got)
	}
}

func TestHowManyFailedPodsItNames(t *testing.T) {
	run := &History{}
	pods(run, "shop", "failed", 30_000, now)
	h := stored(t, &History{}, run)
	t.Logf("%d records in %d bytes", len(h.Objects), len(h.encode()))
	if len(h.Objects) != maxObjects {
		t.Errorf("it names %d, and the manual says 10,000", len(h.Objects))
	}
}

func TestRecordsThatDoNotPackGiveWay(t *testing.T) {
	run, random := &History{}, rand.NewChaCha8([32]byte{})
	pods(run, "quiet", "failed", 1, now.Add(-time.Hour))
	for range 9000 {
		noise := make([]byte, 100)
		_, _ = random.Read(noise)
		run.Add(Object{Time: now, Namespace: "noisy", Outcome: "failed", Message: fmt.Sprintf("%x", noise)})
	}
	if h := stored(t, &History{}, run); h.named("quiet", "failed") != 1 || len(h.Objects) < 3000 || h.total() != 9001 {
		t.Errorf("%d records and a count of %d", len(h.Objects), h.total())
	}
}

func TestItHoldsTwoWeeksAndSoManyRunsAndNamespaces(t *testing.T) {
	earlier, run := &History{}, &History{Runs: []Run{{ID: "last", Time: now}}}
	pods(earlier, "a", "failed", 1, now.Add(-Span))
	pods(earlier, "old", "failed", 1, now.Add(-Span-24*time.Hour))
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
	pods(earlier, "a", "failed", 3, now.Add(-Span-time.Hour))
	if h := stored(t, earlier, &History{}); len(h.Objects) != h.total() {
		t.Errorf("%d records, and a count of %d", len(h.Objects), h.total())
	}
}
