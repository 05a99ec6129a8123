package survey_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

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

// Early deletion for a quota needs the whole namespace, so a large backlog elsewhere must not split it.
func TestASmallNamespaceIsWholeAndHasItsQuotaBesideALargeBacklog(t *testing.T) {
	quota := &corev1.ResourceQuota{}
	quota.Namespace, quota.Name = "small", "jobs"
	quota.Spec.Hard = corev1.ResourceList{"count/jobs.batch": resource.MustParse("10")}
	cluster := simulated.New(quota)
	cluster.AddPods("large", 150)
	cluster.AddPods("small", 10)
	batches, _ := read(t, cluster, "MAX_OBJECTS=40", "QUOTA_HEADROOM=50", "JOBS_SUCCEEDED_TTL=1d")
	first := batches[0]
	if len(first.Records) != 10 || first.Records[0].Namespace != "small" || first.Partial["small"] {
		t.Errorf("the first batch has %d records, and the partial namespaces %v", len(first.Records), first.Partial)
	}
	if quotas := first.Namespaces["small"].Quotas; len(quotas) != 1 {
		t.Errorf("the quotas are %+v", quotas)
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

func TestTheEvaluationTimeUsesTheEarlierOfOurClockAndTheServers(t *testing.T) {
	const margin = 2 * time.Second
	for serverAhead, wantAgo := range map[time.Duration]time.Duration{
		-2 * time.Minute: 2*time.Minute + margin,
		0:                margin,
		time.Hour:        margin,
	} {
		synctest.Test(t, func(t *testing.T) {
			cluster, began := simulated.New(), time.Now()
			cluster.AddPods("a", 1)
			cluster.Clock = began.Add(serverAhead)
			batches, _ := read(t, cluster)
			if ago := began.Sub(batches[0].Now); ago != wantAgo {
				t.Errorf("with the server's clock %v ahead, the time is %v ago, want %v", serverAhead, ago, wantAgo)
			}
		})
	}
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

// A 404 must not be read as "there are no Jobs", because the pods of a running Job would then lose their protection.
func TestAListOfJobsThatIsNotFoundIsAFailure(t *testing.T) {
	for _, namespaces := range []string{"a", "a*"} {
		cluster := simulated.New()
		cluster.AddPods("a", 1)
		cluster.Faults["list jobs"] = memserver.Status(http.StatusNotFound, "not found")
		batches, found := read(t, cluster, "NAMESPACES="+namespaces)
		wantRecords(t, batches)
		if !found.NothingRead() {
			t.Errorf("%s: %d namespaces were read, with the gaps %+v", namespaces, found.Read, found.Gaps)
		}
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

func TestRunningPodsAreListedByNamespaceUnlessThereAreTooMany(t *testing.T) {
	for namespacesWithDuePods, want := range map[int]int{0: 1, 100: 1 + 100, 101: 1 + 1} {
		cluster := simulated.New()
		for i := range 110 {
			cluster.Add(f.Pod(fmt.Sprint("n", i), "running", f.Running, f.Ago(f.Day)))
		}
		for i := range namespacesWithDuePods {
			cluster.AddPods(fmt.Sprint("n", i), 1)
		}
		_, found := read(t, cluster)
		if lists := cluster.Count("list pods"); lists != want || !found.Complete() || found.Listed != namespacesWithDuePods {
			t.Errorf("with due pods in %d namespaces, %d lists found %d, want %d lists",
				namespacesWithDuePods, lists, found.Listed, want)
		}
	}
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
	// Four readers may each have sent a request before the first refusal arrives.
	if requests := cluster.Count("get workflows.argoproj.io a"); requests == 0 || requests > 4 {
		t.Errorf("the refused kind was requested %d times", requests)
	}
}
