//go:build cluster

package e2e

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

	f "pod-cleanup/internal/fixture"
	"pod-cleanup/internal/testcluster"
)

func TestACronJobsFailureGoesOnceALaterRunHasSucceeded(t *testing.T) {
	t.Parallel()
	w := worldIn(t, startCluster(t, testcluster.Options{Controllers: []string{"cronjob", "job", "garbagecollector"}}))
	cronJob := f.CronJob(w.ns, "minutely")
	w.add(cronJob)
	// Having missed a run, it starts one at once, which saves a minute.
	missed := cronJob.DeepCopy()
	missed.Status.LastScheduleTime = new(metav1.NewTime(f.Ago(2 * time.Minute)))
	check(t, w.Status().Patch(t.Context(), missed, client.MergeFrom(cronJob)))

	endNextRun := func(shape f.PodShape, condition batchv1.JobConditionType) string {
		pod := w.nextPod()
		time.Sleep(time.Second) // the API has whole seconds, and the runs must end in different ones
		w.finish(pod, shape, time.Now())
		w.awaitJob(pod.OwnerReferences[0].Name, condition)
		return pod.OwnerReferences[0].Name
	}
	failure := endNextRun(f.Crashed, batchv1.JobFailed)
	w.run("JOBS_SUPERSEDED_TTL=0").ends(0, counts{})
	success := endNextRun(f.Completed, batchv1.JobComplete)
	w.run().ends(0, counts{})
	w.run("JOBS_SUPERSEDED_TTL=1h").ends(0, counts{})
	log := w.run("JOBS_SUPERSEDED_TTL=0").ends(0, counts{Deleted: 1})
	contains(t, strings.Join(log.with("deleted").verdicts(), "\n"), "Job/"+failure+" superseded", " with-job")
	await(t, "only the failure and its pod are gone", func() bool {
		left := strings.Join(w.names(w.ns), " ")
		return !strings.Contains(left, failure) && strings.Count(left, success) == 2
	})
}

func TestAFullQuotaAcceptsJobsAfterOneRun(t *testing.T) {
	w := newWorld(t)
	needControllers(t)
	for i := range 10 {
		name, shape := fmt.Sprint("failed-", i), f.GaveUp
		if i >= 4 {
			name, shape = fmt.Sprint("done-", i), f.Complete
		}
		w.add(f.Job(w.ns, name, shape, f.Ago(time.Duration(20-i)*time.Hour)))
	}
	w.addQuota("loose", "1k")
	w.addQuota("tight", "10")
	w.addQuota("very-loose", "1M")
	submit := func() error { return w.Create(t.Context(), f.Job(w.ns, "new", f.New, time.Time{}), client.DryRunAll) }
	await(t, "the quota refuses a Job", func() bool { return strings.Contains(fmt.Sprint(submit()), "exceeded quota") })

	run := func(headroom string, deleted int) records {
		return w.run("JOBS_SUCCEEDED_TTL=1w", "JOBS_FAILED_TTL=1w", "QUOTA_HEADROOM="+headroom).ends(0, counts{Deleted: deleted})
	}
	sameNames(t, "deleted", run("20", 2).with("deleted").verdicts(), "Job/done-4 quota", "Job/done-5 quota")
	run("20", 0) // the quota's own count may still be 10
	await(t, "the quota accepts a Job", func() bool { return submit() == nil })
	run("70", 5)
	w.wantLeft(w.ns, "Job/failed-1", "Job/failed-2", "Job/failed-3")

	w.add(f.Job(w.ns, "running", f.Retrying, time.Now()))
	if warnings := run("100", 3).with("too little can go"); len(warnings) != 1 || warnings[0].Excess != 1 || warnings[0].Namespace != w.ns {
		t.Errorf("warnings = %+v", warnings)
	}
}

func TestWithoutTheRightToListQuotasTheClockStillWorks(t *testing.T) {
	w := newWorld(t)
	w.become("team")
	w.grant(w.ns, "get namespaces", "list pods", "list jobs", "delete pods", "delete jobs")
	w.add(deadPod(w.ns, "p"), f.Job(w.ns, "j", f.Complete, f.Ago(time.Hour)))
	log := w.run("NAMESPACES="+w.ns, "JOBS_SUCCEEDED_TTL=1w", "QUOTA_HEADROOM=100").ends(1, counts{Deleted: 1})
	contains(t, log.with("read failed").errors(), `cannot list resource "resourcequotas"`)
}

func TestTheThresholdSavesAFailureFromKubernetesOwnCollector(t *testing.T) {
	t.Parallel()
	const collectorPeriod = 20 * time.Second
	w := worldIn(t, startCluster(t, testcluster.Options{
		Controllers: []string{"podgc"}, ControllerFlags: []string{"--terminated-pod-gc-threshold=10"},
	}))
	// The collector also takes the pods of a node that doesn't exist.
	w.add(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}, f.Pod(w.ns, "wanted", f.OOMKilled, f.Ago(3*time.Hour)))
	time.Sleep(time.Second) // it goes by creation time, in whole seconds
	made := 0
	makeNoise := func() {
		for range 5 {
			made++
			w.add(f.Pod(w.ns, fmt.Sprint("noise-", made), f.Completed, f.Ago(10*time.Minute)))
		}
	}
	survives := func() bool { return slices.Contains(w.names(w.ns), "Pod/wanted") }

	for range 4 {
		makeNoise()
		w.run("PODS_THRESHOLD=5").exits(0)
	}
	time.Sleep(collectorPeriod + 5*time.Second)
	if left := w.names(w.ns); len(left) != 5 || !survives() {
		t.Fatalf("after %d more pods, these are left: %v", made, left)
	}

	// The same noise, with no run in between.
	for range 4 {
		makeNoise()
	}
	await(t, "Kubernetes has deleted the failure", func() bool { return !survives() })
}
