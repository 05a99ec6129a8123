package report

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
)

func testJournal(dryRun bool) (*Journal, *strings.Builder) {
	var log strings.Builder
	return NewJournal(NewLogger(&log, LogOptions{Level: slog.LevelInfo, JSON: true}), "1.0.0", dryRun), &log
}

// planFor evaluates finished pods in the namespaces a and b, which both have the given metadata.
func planFor(metadata facts.Metadata, pods ...*facts.Record) *policy.Plan {
	namespaces := map[string]*facts.Namespace{"a": {Name: "a", Metadata: metadata}, "b": {Name: "b", Metadata: metadata}}
	atOnce := policy.Retention{TTLs: map[policy.Key]facts.TTL{policy.PodsFailedTTL: 0, policy.PodsSucceededTTL: 0}}
	return policy.Decide(policy.Snapshot{Now: time.Now(), Namespaces: namespaces, Records: pods},
		&policy.Settings{Retention: atOnce}, nil)
}

func all(*policy.Decision) bool { return true }

func finishedPod(namespace, name string, outcome facts.Outcome, owners ...facts.Owner) *facts.Record {
	version := facts.Version{Kind: facts.Pod, Namespace: namespace, Name: name, UID: facts.UID(name)}
	return &facts.Record{Version: version, Outcome: outcome, FinishedAt: time.Unix(1, 0), Owners: owners}
}

func wantLines(t *testing.T, log *strings.Builder, want map[string]int) {
	t.Helper()
	for text, n := range want {
		if got := strings.Count(log.String(), text); got != n {
			t.Errorf("%s is there %d times, want %d:\n%s", text, got, n, log)
		}
	}
}

func TestEachDueObjectEndsInOneCount(t *testing.T) {
	var pods []*facts.Record
	for i := range 100 {
		pods = append(pods, finishedPod([]string{"a", "b"}[i/50], fmt.Sprintf("p%02d", i), facts.Failed))
	}
	plan, refusal := planFor(facts.Metadata{}, pods...), errors.New("no")
	j, log := testJournal(false)
	j.Planned(plan, all)
	ends := []func(history.Object){
		func(o history.Object) { j.Deleted(o, slices.Values([]*history.Object{})) }, j.Skipped,
		func(v history.Object) { j.DeleteFailed(v, refusal) },
		func(v history.Object) { j.Refused(v, refusal) },
		func(history.Object) { j.Progress(1, 100, time.Second) },
	}
	var workers sync.WaitGroup
	for i, v := range plan.ToDelete {
		workers.Go(func() { ends[i%5](ObjectOf(v)) })
	}
	workers.Wait()

	got := j.Summary()
	want := Summary{
		Version: "1.0.0", Skipped: 20, Failed: 40, Remaining: 20, Duration: got.Duration,
		Kept: map[KeptKey]int{}, Left: map[string]int{"a": 40, "b": 40},
		Deleted: map[DeletedKey]int{{"a", "Pod", "failed"}: 10, {"b", "Pod", "failed"}: 10},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Summary{})); diff != "" {
		t.Error(diff)
	}
	wantLines(t, log, map[string]int{`"deleted"`: 20, `"delete failed"`: 22, "excludeNamespaces": 2})
}

func TestADependentDeletedWithItsOwnerLeavesEvidenceAndIsCountedSeparately(t *testing.T) {
	driver := facts.Owner{Kind: "Pod", UID: "driver"}
	plan := planFor(facts.Metadata{}, finishedPod("a", "driver", facts.Succeeded),
		finishedPod("a", "crashed", facts.Failed, driver), finishedPod("a", "fine", facts.Succeeded, driver))
	j, log := testJournal(true)
	j.Planned(plan, all)
	dependents := plan.ToDelete[0].DeletedWith()
	j.Deleted(
		ObjectOf(plan.ToDelete[0]),
		slices.Values([]*history.Object{new(ObjectOf(dependents[0])), new(ObjectOf(dependents[1]))}),
	)
	wantDeleted := map[DeletedKey]int{{"a", "Pod", "succeeded"}: 1}
	s := j.Summary()
	if len(s.Kept) > 0 || s.Left["a"] != 0 || s.WithOwner != 2 || !s.Success || !cmp.Equal(s.Deleted, wantDeleted) {
		t.Errorf("summary = %+v", s)
	}
	wantLines(t, log, map[string]int{`"would delete"`: 3, `"crashed","reason":"with-owner"`: 1})
}

func TestANamespacesMistakeGetsOneWarning(t *testing.T) {
	wrong := facts.Metadata{Mistake: "pod-cleanup/Keep"}
	own := finishedPod("a", "own", facts.Failed)
	own.Metadata = wrong
	j, log := testJournal(false)
	j.Planned(planFor(wrong,
		finishedPod("a", "a1", facts.Failed), finishedPod("a", "a2", facts.Failed),
		finishedPod("b", "b1", facts.Failed), own), all)
	wantLines(t, log, map[string]int{"(on its namespace)": 2, "(on it)": 1})
	if kept := j.Summary().Kept[KeptKey{facts.Pod, policy.BadAnnotation}]; kept != 4 {
		t.Errorf("%d are counted as kept", kept)
	}
}
