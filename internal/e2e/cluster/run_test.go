//go:build cluster

package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestADryRunWritesNothingAndNamesWhatTheRealRunDeletes(t *testing.T) {
	w := e2e.NewWorld(t)
	e2e.NeedControllers(t)
	old, cron := f.Ago(2*f.Day), f.CronJob(w.NS, "cron")
	w.Have(cron)
	expired := f.Job(w.NS, "expired", f.WithTTL(f.GaveUp, time.Hour), old)
	protected := f.Job(w.NS, "protected", f.WithTTL(f.GaveUp, time.Hour), old)
	history := f.Job(w.NS, "history", f.GaveUp, old, f.OwnedBy(cron))
	leaving := e2e.DuePod(w.NS, "leaving", f.Finalized("example.com/hold"))
	w.Have(expired, protected, history, leaving)
	e2e.Check(t, w.Delete(t.Context(), leaving))
	w.Have(
		f.Job(w.NS, "no-ttl", f.Complete, old),
		f.Job(w.NS, "flux", f.Complete, old, f.Labelled("kustomize.toolkit.fluxcd.io/name", "app")),
		e2e.DuePod(w.NS, "expired-1", f.OwnedBy(expired)),
		f.Pod(w.NS, "expired-2", f.Completed, old, f.OwnedBy(expired)),
		e2e.DuePod(w.NS, "protected-1", f.OwnedBy(protected), f.Labelled("pod-cleanup/keep", "true")),
		e2e.DuePod(w.NS, "history-1", f.OwnedBy(history)),
		e2e.DuePod(w.NS, "typo", f.Annotated("pod-cleanup/ttl", "3600")),
		f.Pod(w.NS, "spot", f.ShutDown, f.Ago(20*time.Minute)),
		f.Pod(w.NS, "recent", f.Crashed, f.Ago(time.Hour)),
		f.Pod(w.NS, "running", f.Running, old),
	)
	before, due := w.Left(w.NS), []string{"Job/expired expired", "Pod/expired-1 with-job", "Pod/spot expired"}

	dry := w.Run("DRY_RUN=", "LOG_LEVEL=debug").Ends(0, e2e.Counts{Deleted: 2})
	w.WantNoWrites()
	w.WantLeft(w.NS, before...)
	e2e.SameNames(t, "would delete", dry.With("would delete").Decisions(), due...)
	e2e.SameNames(t, "kept", dry.With("kept").In(w.NS).Decisions(),
		"Job/protected held-by-pod", "Job/history owner", "Job/no-ttl never", "Job/flux deploy-tool",
		"Pod/protected-1 pinned", "Pod/history-1 with-job", "Pod/typo bad-annotation",
		"Pod/recent waiting", "Pod/leaving terminating")

	wet := w.Run("NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 2})
	e2e.SameNames(t, "deleted", wet.With("deleted").Decisions(), due...)
	e2e.SameNames(t, "kept, at level info", wet.With("kept").Decisions(), "Pod/typo bad-annotation")
	kept := map[string]int{
		"held-by-pod": 1, "owner": 1, "never": 1, "deploy-tool": 1, "pinned": 1, "with-job": 1,
		"bad-annotation": 1, "waiting": 1, "terminating": 1,
	}
	wrongDryRun := wet.With("summary")[0].DryRun || !dry.With("summary")[0].DryRun
	if diff := cmp.Diff(kept, wet.With("summary")[0].Kept); diff != "" || wrongDryRun {
		t.Errorf("summaries: %+v, %+v\n%s", dry.With("summary"), wet.With("summary"), diff)
	}

	// The garbage collector deletes the Job's pods, so they get no DELETE from us.
	left := slices.DeleteFunc(before, func(name string) bool {
		return strings.Contains(name, "expired") || name == "Pod/spot"
	})
	e2e.Await(t, "the Job's pods are collected", func() bool { return slices.Equal(w.Left(w.NS), left) })
	deletes := slices.DeleteFunc(w.Sent(), func(r testcluster.Request) bool { return r.Verb != "delete" })
	if len(deletes) != 2 {
		t.Errorf("DELETEs = %v, want 2", deletes)
	}
}

func TestADeletionLeavesItsEvidence(t *testing.T) {
	w := e2e.NewWorld(t)
	finished, web := f.Ago(2*f.Day), f.ReplicaSet(w.NS, "web")
	w.Have(web)
	pod := f.Pod(w.NS, "p", f.Evicted, finished, f.OwnedBy(web))
	w.Have(pod, f.Pod(w.NS, "later", f.Crashed, finished, f.Annotated("pod-cleanup/ttl", "1w")))
	log := w.Run("LOG_LEVEL=debug").Ends(0, e2e.Counts{Deleted: 1}).In(w.NS)
	want := e2e.Records{
		{Level: "DEBUG", Msg: "kept", Kind: "Pod", Namespace: w.NS, Name: "later", Reason: "waiting",
			Outcome: "failed", Finished: finished, Due: finished.Add(7 * f.Day)},
		{
			Level: "INFO", Msg: "deleted", Kind: "Pod", Namespace: w.NS, Name: "p", Reason: "expired", Outcome: "disrupted",
			Finished: finished, UID: string(pod.UID), Owner: "ReplicaSet/web", Node: "node-1", Cause: "Evicted",
			Message: "The node was low on memory.", Container: "app", Image: "localhost/app:1", ExitCode: 137,
			TTL: "15m", TTLFrom: "pods.disruptedTTL", Version: log[len(log)-1].Version,
		},
	}
	if diff := cmp.Diff(want, log, cmp.AllowUnexported(e2e.Record{})); diff != "" {
		t.Error(diff)
	}
}

func TestEveryPageIsRead(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 23)
	for i := range 7 {
		w.Have(f.Job(w.NS, fmt.Sprint("j", i), f.WithTTL(f.Complete, 0), f.Ago(time.Minute)))
	}
	w.Run("PAGE_SIZE=5", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 30})
	w.WantLeft(w.NS)
	lists := slices.DeleteFunc(w.Sent(), func(r testcluster.Request) bool { return r.Verb != "list" })
	if len(lists) != 5+2+1 {
		t.Errorf("lists = %v, want 5 pages of pods, 2 of Jobs, and one list of unfinished pods", lists)
	}
}

func TestTheSameNameInTwoNamespaces(t *testing.T) {
	w := e2e.NewWorld(t)
	other := w.Namespace("b")
	w.Have(e2e.DuePod(w.NS, "x"), f.Job(w.NS, "x", f.Retrying, f.Ago(f.Day)))
	w.Have(f.Pod(other, "x", f.Crashed, f.Ago(time.Hour)), f.Job(other, "x", f.WithTTL(f.Complete, 0), f.Ago(f.Day)))
	w.Run().Ends(0, e2e.Counts{Deleted: 2})
	w.WantLeft(w.NS, "Job/x")
	w.WantLeft(other, "Pod/x")
}

func TestWhatChangesBetweenTheReadAndTheDeleteSurvives(t *testing.T) {
	w := e2e.NewWorld(t)
	pinned, pinnedJob := e2e.DuePod(w.NS, "pinned"), f.Job(w.NS, "pinned", f.WithTTL(f.Complete, 0), f.Ago(f.Day))
	replaced, gone := e2e.DuePod(w.NS, "replaced"), e2e.DuePod(w.NS, "gone")
	w.Have(pinned, pinnedJob, replaced, gone, e2e.DuePod(w.NS, "untouched"))
	pin := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"pod-cleanup/keep":"true"}}}`))
	meddle := sync.OnceFunc(func() {
		ctx := t.Context()
		for _, err := range []error{
			w.Patch(ctx, pinned, pin), w.Patch(ctx, pinnedJob, pin), w.Delete(ctx, gone),
			w.Delete(ctx, replaced), w.Add(ctx, f.Pod(w.NS, "replaced", f.Running, time.Now())),
		} {
			if err != nil {
				t.Error(err)
			}
		}
	})
	proxy(w, onDeletes(func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		meddle()
		server.ServeHTTP(rw, r)
	}))
	w.Run().Ends(0, e2e.Counts{Deleted: 1, Skipped: 4})
	w.WantLeft(w.NS, "Job/pinned", "Pod/pinned", "Pod/replaced")
}

func TestAHalfDeletedPodGetsAnotherDelete(t *testing.T) {
	w := e2e.NewWorld(t)
	pod := f.Pod(w.NS, "p", f.Running, f.Ago(3*f.Day))
	w.Have(pod)
	e2e.Check(t, w.Delete(t.Context(), pod)) // it waits for a kubelet, and there is none
	finish(w, pod, f.Crashed, f.Ago(2*f.Day))
	w.WantLeft(w.NS, "Pod/p")
	w.Run().Ends(0, e2e.Counts{Deleted: 1})
	w.WantLeft(w.NS)
}

func TestARetryingJobKeepsItsFailedPods(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{Controllers: []string{"job", "garbagecollector"}}))
	job := f.Job(w.NS, "j", f.New, time.Time{})
	w.Have(job)
	for range 2 {
		finish(w, nextPod(w), f.Crashed, f.Ago(2*f.Day))
	}
	last, eager := nextPod(w), []string{"PODS_FAILED_TTL=0", "JOBS_SUCCEEDED_TTL=0", "JOBS_FAILED_TTL=0"}
	summary := w.Run(eager...).Ends(0, e2e.Counts{}).With("summary")[0]
	if diff := cmp.Diff(map[string]int{"job-running": 2, "unfinished": 1}, summary.Kept); diff != "" {
		t.Error(diff)
	}

	finish(w, last, f.Completed, time.Now())
	awaitJob(w, job.Name, batchv1.JobComplete)
	time.Sleep(e2e.Margin)
	if log := w.Run(eager...).Ends(0, e2e.Counts{Deleted: 1}); len(log.With("deleted")) != 3 {
		t.Errorf("want a record of the Job and of each failed attempt: %v", log.Decisions())
	}
	e2e.Await(t, "the Job's pods are collected", func() bool { return len(w.Left(w.NS)) == 0 })
}

func TestWhichLabelsAndAnnotationsProtectAPod(t *testing.T) {
	w := e2e.NewWorld(t)
	week := f.Ago(7 * f.Day)
	w.Have(
		f.Pod(w.NS, "label", f.Crashed, week, f.Labelled("pod-cleanup/ttl", "30d")),
		f.Pod(w.NS, "camel", f.Crashed, week, f.Annotated("pod-cleanup/failedTTL", "30d")),
		f.Pod(w.NS, "capital", f.Crashed, week, f.Annotated("pod-cleanup/Keep", "true")),
		f.Pod(w.NS, "helm-test", f.Completed, week, f.Annotated("helm.sh/hook", "test")),
	)
	applied := f.Pod(w.NS, "crossplane", f.Completed, week)
	e2e.Check(t, w.Create(t.Context(), applied, client.FieldOwner("provider-kubernetes/migration")))
	finish(w, applied, f.Completed, week)

	log := w.Run("LOG_LEVEL=debug", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 1}).With("kept")
	e2e.SameNames(t, "kept", log.Decisions(),
		"Pod/label bad-annotation", "Pod/camel bad-annotation", "Pod/capital bad-annotation", "Pod/crossplane deploy-tool")
	e2e.Contains(t, log.Errors(),
		"expected the annotation pod-cleanup/ttl", "expected pod-cleanup/failed-ttl", "expected pod-cleanup/keep")
}

func TestALabelThatSelectsANamespaceIsNoMisspelling(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(e2e.DuePod(w.Namespace("b", f.Labelled("pod-cleanup/enabled", "true")), "p"))
	w.Run().Ends(0, e2e.Counts{})
	w.Run("NAMESPACE_SELECTOR=pod-cleanup/enabled=true").Ends(0, e2e.Counts{Deleted: 1})
}

func TestAPinThatNamesATimeKeepsWithOneWarning(t *testing.T) {
	w := e2e.NewWorld(t)
	job := f.Job(w.NS, "j", f.WithTTL(f.GaveUp, 0), f.Ago(30*f.Day), f.Annotated("pod-cleanup/keep", "7d"))
	w.Have(job)
	w.Have(e2e.DuePod(w.NS, "attempt", f.OwnedBy(job)), e2e.DuePod(w.NS, "p", f.Labelled("pod-cleanup/keep", "true")))
	warnings := w.Run("NAMESPACES="+w.NS).Ends(0, e2e.Counts{}).With("kept")
	e2e.SameNames(t, "warnings", warnings.Decisions(), "Job/j pinned")
	e2e.Contains(t, warnings.Errors(), "permanently", "pod-cleanup/ttl")
}
