package survey_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/survey"
)

var errForbidden = memserver.Status(http.StatusForbidden, "forbidden")

// read surveys a cluster with the query of a run, and returns every batch.
func read(t *testing.T, cluster *simulated.Cluster, settings ...string) ([]survey.Batch, survey.Findings) {
	t.Helper()
	c := cluster.Connect(t, settings...)
	query := survey.Query{
		Where:           []policy.Scope{c.Config.Scope},
		Settings:        []*policy.Settings{&c.Config.Settings},
		DeferUnfinished: true,
	}
	var batches []survey.Batch
	found := survey.Survey(t.Context(), c.Reader, query, func(batch survey.Batch) { batches = append(batches, batch) })
	return batches, found
}

func wantRecords(t *testing.T, batches []survey.Batch, want ...string) {
	t.Helper()
	var got []string
	for _, batch := range batches {
		for _, r := range batch.Records {
			got = append(got, r.Namespace+"/"+r.Name)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the batches have %v, want %v", got, want)
	}
}

func TestEachObjectIsInOneBatchThatFitsMaxObjects(t *testing.T) {
	cluster := simulated.New()
	cluster.AddPods("large", 25)
	cluster.AddPods("small", 3)
	batches, found := read(t, cluster, "MAX_OBJECTS=10")
	visits := map[facts.UID]int{}
	for _, batch := range batches {
		if len(batch.Records) > 10 {
			t.Errorf("a batch has %d records", len(batch.Records))
		}
		for _, r := range batch.Records {
			visits[r.UID]++
		}
	}
	if len(visits) != 28 || slices.Max(slices.Collect(maps.Values(visits))) != 1 {
		t.Errorf("want each of 28 pods once, got %v", visits)
	}
	if !found.Complete() || found.Listed != 28 {
		t.Errorf("listed %d objects, with the gaps %+v", found.Listed, found.Gaps)
	}
}

func TestPodsAreListedBeforeJobsAndAfterTheEvaluationTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster, began := simulated.New(f.Namespace("a")), time.Now()
		cluster.Delays["list pods"] = time.Minute
		_, found := read(t, cluster)
		var got []string
		for _, request := range cluster.Requests() {
			got = append(got, request.String())
		}
		if want := []string{"list namespaces", "list pods", "list jobs"}; !slices.Equal(got, want) {
			t.Errorf("the requests are %q, want %q", got, want)
		}
		if !found.Now.Before(began) {
			t.Errorf("objects are evaluated at %v, but the read began at %v", found.Now, began)
		}
	})
}

func TestANamespaceWhoseJobsCannotBeListedIsInNoBatch(t *testing.T) {
	cluster := simulated.New()
	cluster.AddPods("a", 1)
	cluster.AddPods("b", 1)
	cluster.Faults["list jobs a"] = errForbidden
	batches, found := read(t, cluster, "NAMESPACES=a,b")
	wantRecords(t, batches, "b/p0001")
	if found.Complete() || !found.Refused() || found.Failures[0].Namespace != "a" {
		t.Errorf("want a refusal in the namespace a, got %+v", found.Gaps)
	}
}

func TestANamespaceThatDoesNotExistIsNotAFailure(t *testing.T) {
	_, found := read(t, simulated.New(f.Namespace("a")), "NAMESPACES=a,typo")
	if !found.Complete() || !slices.Equal(found.Namespaces.NotFound, []string{"typo"}) {
		t.Errorf("got %+v", found.Namespaces)
	}
}

func TestASlowNamespaceIsVisitedAfterTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := simulated.New()
		cluster.AddPods("a", 1)
		cluster.AddPods("b", 1)
		cluster.Delays["list jobs a"] = time.Minute
		batches, _ := read(t, cluster, "NAMESPACES=a,b")
		wantRecords(t, batches, "b/p0001", "a/p0000")
	})
}

func TestRunningPodsAreListedOnlyWhereSomethingMayBeDeleted(t *testing.T) {
	cluster := simulated.New()
	for namespace, age := range map[string]time.Duration{"due": 2 * f.Day, "recent": time.Second} {
		owner := f.Pod(namespace, "owner", f.Crashed, f.Ago(age))
		cluster.Add(owner, f.Pod(namespace, "running", f.Running, f.Ago(age), f.OwnedBy(owner)))
	}
	batches, _ := read(t, cluster)
	wantRecords(t, batches, "due/owner", "due/running", "recent/owner")
}

func TestAnOwnerThatCannotBeReadIsReportedOnceAndIsNotFinished(t *testing.T) {
	cluster := simulated.New()
	cluster.AddSteps("a", 10, f.Argo.Ended)
	cluster.AddSteps("b", 2, f.Argo.Ended)
	cluster.Faults["get workflows.argoproj.io a"] = errForbidden
	batches, found := read(t, cluster, simulated.AwaitWorkflows)
	states := map[facts.OwnerState]int{}
	for _, batch := range batches {
		for _, end := range batch.OwnerStatuses {
			states[end.State]++
		}
	}
	if want := map[facts.OwnerState]int{facts.Unreadable: 10, facts.OwnerFinished: 2}; !maps.Equal(states, want) {
		t.Errorf("the owners' states are %v, want %v", states, want)
	}
	if len(found.Failures) != 1 {
		t.Errorf("want one failure, got %v", found.Failures)
	}
}
