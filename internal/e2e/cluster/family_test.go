//go:build cluster

package cluster

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func awaitLeft(w *e2e.World, want ...string) {
	w.T.Helper()
	e2e.Await(w.T, "only "+strings.Join(want, " ")+" is left", func() bool {
		return slices.Equal(slices.Sorted(slices.Values(w.Left(w.NS))), want)
	})
}

func TestAPodThatOwnsOthers(t *testing.T) {
	e2e.NeedControllers(t)
	w := e2e.NewWorld(t)
	protected, free := f.Pod(w.NS, "protected", f.Crashed, f.Ago(2*f.Day)), f.Pod(w.NS, "free", f.Crashed, f.Ago(2*f.Day))
	w.Have(protected, free)
	step := f.Job(w.NS, "step", f.Complete, f.Ago(f.Day), f.OwnedBy(free))
	w.Have(step, e2e.DuePod(w.NS, "pinned", f.OwnedBy(protected), f.Annotated("pod-cleanup/keep", "true")),
		e2e.DuePod(w.NS, "executor", f.OwnedBy(free)))
	w.Have(e2e.DuePod(w.NS, "attempt", f.OwnedBy(step)))

	log := w.Run("LOG_LEVEL=debug", "JOBS_SUCCEEDED_TTL=1h", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 1})
	e2e.SameNames(t, "kept", log.With("kept").Decisions(), "Pod/protected held-by-pod", "Pod/pinned pinned")
	e2e.SameNames(t, "deleted", log.With("deleted").Decisions(),
		"Pod/free expired", "Pod/executor with-owner", "Job/step with-owner", "Pod/attempt with-job")
	awaitLeft(w, "Pod/pinned", "Pod/protected")
}

func TestAJobsOwnFinalizerSaysWhatHappensToItsPods(t *testing.T) {
	e2e.NeedControllers(t)
	w := e2e.NewWorld(t)
	for name, finalizer := range map[string]string{
		"orphan":     metav1.FinalizerOrphanDependents,
		"foreground": metav1.FinalizerDeleteDependents,
	} {
		job := f.Job(w.NS, name, f.WithTTL(f.GaveUp, 0), f.Ago(f.Day), f.Finalized(finalizer))
		w.Have(job)
		w.Have(e2e.DuePod(w.NS, name, f.OwnedBy(job)))
	}
	log := w.Run("LOG_LEVEL=debug", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 2})
	e2e.SameNames(t, "kept", log.With("kept").Decisions(), "Pod/orphan with-job")
	e2e.SameNames(t, "deleted", log.With("deleted").Decisions(),
		"Job/orphan expired", "Job/foreground expired", "Pod/foreground with-job")
	awaitLeft(w, "Pod/orphan")
}

func TestAJobFreesItsQuotaWithoutWaitingForItsPods(t *testing.T) {
	w := e2e.NewWorld(t)
	job := f.Job(w.NS, "j", f.WithTTL(f.GaveUp, 0), f.Ago(f.Day))
	w.Have(job)
	w.Have(e2e.DuePod(w.NS, "slow", f.OwnedBy(job), f.Finalized("example.com/hold")))
	w.Run().Ends(0, e2e.Counts{Deleted: 1})
	w.WantLeft(w.NS, "Pod/slow")
}

// datedWriter gives an answer the Date of a server whose clock is behind ours.
type datedWriter struct {
	http.ResponseWriter
	behind time.Duration
}

func (w datedWriter) WriteHeader(code int) {
	w.Header().Set("Date", time.Now().Add(-w.behind).UTC().Format(http.TimeFormat))
	w.ResponseWriter.WriteHeader(code)
}

func TestAJobThatFinishesBetweenTheTwoListsIsKeptWithItsPinnedPod(t *testing.T) {
	for _, behind := range []time.Duration{0, 2 * time.Minute} {
		t.Run("with the cluster's clock behind by "+behind.String(), func(t *testing.T) {
			w := e2e.NewWorld(t)
			began := sync.OnceValue(func() time.Time { return f.Ago(behind) })
			finishJob := sync.OnceFunc(func() {
				job := f.Job(w.NS, "j", f.GaveUp, began())
				if err := errors.Join(w.Add(t.Context(), job),
					w.Add(t.Context(), f.Pod(w.NS, "p", f.Crashed, began(), f.OwnedBy(job),
						f.Labelled("pod-cleanup/keep", "true")))); err != nil {
					t.Error(err)
				}
			})
			proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/pods") {
					began()
				} else if strings.HasSuffix(r.URL.Path, "/jobs") {
					finishJob()
				}
				server.ServeHTTP(datedWriter{rw, behind}, r)
			})
			w.Run("JOBS_FAILED_TTL=0", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{})
			w.WantLeft(w.NS, "Job/j", "Pod/p")
		})
	}
}

// Kubernetes 1.29 leaves this status where the pod of a Job with no retries is evicted.
func TestAFailedJobThatPermanentlyCountsATerminatingPodIsDeleted(t *testing.T) {
	w := e2e.NewWorld(t)
	for name, ago := range map[string]time.Duration{"stale": 11 * time.Minute, "fresh": 5 * time.Minute} {
		job := f.Job(w.NS, name, f.WithTTL(f.GaveUp, 0), f.Ago(ago))
		job.Status.Terminating = new(int32(1))
		if err := w.Add(t.Context(), job); err != nil { // Later servers reject such a Job.
			e2e.Contains(t, err.Error(), "terminating>0 is invalid for finished job")
			return
		}
	}
	e2e.SameNames(t, "deleted", w.Run().Ends(0, e2e.Counts{Deleted: 1}).With("deleted").Decisions(), "Job/stale expired")
}
