//go:build cluster

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestACronJobsFailedJobIsDeletedOnceALaterRunHasSucceeded(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	controllers := []string{"cronjob", "job", "garbagecollector"}
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{Controllers: controllers}))
	cronJob := f.CronJob(w.NS, "minutely")
	w.Have(cronJob)
	w.MissRun(cronJob)

	finishNextRun := func(shape f.PodShape, condition batchv1.JobConditionType) string {
		pod := nextPod(w)
		time.Sleep(time.Second) // the API has whole seconds, and the runs must end in different ones
		finish(w, pod, shape, time.Now())
		awaitJob(w, pod.OwnerReferences[0].Name, condition)
		time.Sleep(e2e.Margin)
		return pod.OwnerReferences[0].Name
	}
	failure := finishNextRun(f.Crashed, batchv1.JobFailed)
	w.Run("JOBS_SUPERSEDED_TTL=0").Ends(0, e2e.Counts{})
	success := finishNextRun(f.Completed, batchv1.JobComplete)
	w.Run().Ends(0, e2e.Counts{})
	w.Run("JOBS_SUPERSEDED_TTL=1h").Ends(0, e2e.Counts{})
	log := w.Run("JOBS_SUPERSEDED_TTL=0").Ends(0, e2e.Counts{Deleted: 1})
	e2e.Contains(t, strings.Join(log.With("deleted").Decisions(), "\n"), "Job/"+failure+" superseded", " with-job")
	e2e.Await(t, "only the failure and its pod are gone", func() bool {
		left := strings.Join(w.Left(w.NS), " ")
		return !strings.Contains(left, failure) && strings.Count(left, success) == 2
	})
}

func TestAFullQuotaAcceptsJobsAfterOneRun(t *testing.T) {
	w := e2e.NewWorld(t)
	e2e.NeedControllers(t)
	for i := range 10 {
		name, shape := fmt.Sprint("failed-", i), f.GaveUp
		if i >= 4 {
			name, shape = fmt.Sprint("done-", i), f.Complete
		}
		w.Have(f.Job(w.NS, name, shape, f.Ago(time.Duration(20-i)*time.Hour)))
	}
	w.AddQuota("loose", "1k")
	w.AddQuota("tight", "10")
	w.AddQuota("very-loose", "1M")
	submit := func() error { return w.Create(t.Context(), f.Job(w.NS, "new", f.New, time.Time{}), client.DryRunAll) }
	e2e.Await(t, "the quota refuses a Job", func() bool {
		return strings.Contains(fmt.Sprint(submit()), "exceeded quota")
	})

	run := func(headroom string, deleted int) e2e.Records {
		return w.Run("JOBS_SUCCEEDED_TTL=1w", "JOBS_FAILED_TTL=1w", "QUOTA_HEADROOM="+headroom).
			Ends(0, e2e.Counts{Deleted: deleted})
	}
	e2e.SameNames(t, "deleted", run("20", 2).With("deleted").Decisions(), "Job/done-4 quota", "Job/done-5 quota")
	run("20", 0) // the quota's own count may still be 10
	e2e.Await(t, "the quota accepts a Job", func() bool { return submit() == nil })
	run("70", 5)
	w.WantLeft(w.NS, "Job/failed-1", "Job/failed-2", "Job/failed-3")

	w.Have(f.Job(w.NS, "running", f.Retrying, time.Now()))
	warnings := run("100", 3).With("too little can go")
	if len(warnings) != 1 || warnings[0].Excess != 1 || warnings[0].Namespace != w.NS {
		t.Errorf("warnings = %+v", warnings)
	}
}

func TestWithoutPermissionToListQuotasExpiredObjectsAreStillDeleted(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Become("team")
	grant(w, w.NS, "get namespaces", "list pods", "list jobs", "delete pods", "delete jobs")
	w.Have(e2e.DuePod(w.NS, "p"), f.Job(w.NS, "j", f.Complete, f.Ago(time.Hour)))
	log := w.Run("NAMESPACES="+w.NS, "JOBS_SUCCEEDED_TTL=1w", "QUOTA_HEADROOM=100").Ends(1, e2e.Counts{Deleted: 1})
	e2e.Contains(t, log.With("read failed").Errors(), `cannot list resource "resourcequotas"`)
}

func TestTheThresholdSavesAFailureFromKubernetesOwnCollector(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	const collectorPeriod = 20 * time.Second
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{
		Controllers: []string{"podgc"}, ControllerFlags: []string{"--terminated-pod-gc-threshold=10"},
	}))
	// The collector also deletes the pods of a node that doesn't exist.
	w.Have(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}},
		f.Pod(w.NS, "wanted", f.OOMKilled, f.Ago(3*time.Hour)))
	time.Sleep(time.Second) // The collector uses the creation time, which has whole seconds.
	made := 0
	makeNoise := func() {
		for range 5 {
			made++
			w.Have(f.Pod(w.NS, fmt.Sprint("noise-", made), f.Completed, f.Ago(10*time.Minute)))
		}
	}
	survives := func() bool { return slices.Contains(w.Left(w.NS), "Pod/wanted") }

	for range 4 {
		makeNoise()
		w.Run("PODS_THRESHOLD=5").Exits(0)
	}
	time.Sleep(collectorPeriod + 5*time.Second)
	if left := w.Left(w.NS); len(left) != 5 || !survives() {
		t.Fatalf("after %d more pods, these are left: %v", made, left)
	}

	// The same noise, with no run in between.
	for range 4 {
		makeNoise()
	}
	e2e.Await(t, "Kubernetes has deleted the failure", func() bool { return !survives() })
}
