//go:build cluster

package cluster

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

var pendingTTLs = []string{"PODS_PENDING_TTL=1h", "JOBS_PENDING_TTL=1h"}

// addJob adds a day-old Job with one pod of each shape, labelled as the Job controller would.
func addJob(w *e2e.World, job *batchv1.Job, shapes ...f.PodShape) (pods []*corev1.Pod) {
	day := f.Ago(f.Day)
	job.Status.Active = int32(len(shapes))
	w.HaveSince(day, job)
	for i, shape := range shapes {
		pods = append(pods, f.Pod(w.NS, job.Name+"-"+string(rune('a'+i)), shape, day,
			f.OwnedBy(job), f.Labelled(batchv1.ControllerUidLabel, string(job.UID))))
		w.HaveSince(day, pods[i])
	}
	return pods
}

func TestAPendingTTLDeletesOnlyObjectsThatHaveNeverStarted(t *testing.T) {
	w := e2e.NewWorld(t)
	day, cronJob := f.Ago(f.Day), f.CronJob(w.NS, "nightly")
	w.Have(cronJob)
	addJob(w, f.Job(w.NS, "bad-image", f.Active, day, f.OwnedBy(cronJob)), f.NoImage)
	addJob(w, f.Job(w.NS, "half", f.Active, day), f.Running, f.Unschedulable)
	addJob(w, f.Job(w.NS, "quota", f.Started, day))
	suspended := f.Job(w.NS, "suspended", f.Active, day)
	suspended.Spec.Suspend = new(true)
	addJob(w, suspended, f.NoImage)
	w.HaveSince(day,
		f.Pod(w.NS, "huge", f.Unschedulable, day),
		f.Pod(w.NS, "pinned", f.Unschedulable, day, f.Labelled("pod-cleanup/keep", "true")),
		f.Pod(w.NS, "got-a-node", f.Waiting("ContainerCreating", ""), f.Ago(time.Minute)),
	)
	w.Have(f.Pod(w.NS, "new", f.Unschedulable, day)) // its creation is later than its conditions

	w.Run().Ends(0, e2e.Counts{})
	if slices.ContainsFunc(w.Sent(), func(r testcluster.Request) bool {
		return strings.Contains(r.URI, "/pods") && !strings.Contains(r.URI, "Pending")
	}) {
		t.Error("a run with no pendingTTL lists Pending pods")
	}
	due := []string{"Job/bad-image never-started", "Pod/huge never-started"}
	dry := w.Run(append(pendingTTLs, "DRY_RUN=true")...).Ends(0, e2e.Counts{Deleted: 2})
	e2e.SameNames(t, "a dry run", dry.With("would delete").Decisions(), due...)
	flags := []string{"--pods-pending-ttl=1h", "--jobs-pending-ttl=1h"}
	var rows []string
	for _, r := range explained(w, flags...) {
		rows = append(rows, strings.Join([]string{r.Name, r.Outcome, r.Verdict, r.Reason}, " "))
	}
	e2e.SameNames(t, "explain", rows,
		"bad-image pending delete never-started", "bad-image-a pending delete with-job", "huge pending delete never-started",
		"pinned pending keep pinned", "got-a-node pending keep waiting", "new pending keep waiting",
		"half unfinished keep unfinished", "half-a unfinished keep unfinished",
		"half-b unfinished keep unfinished", "quota unfinished keep unfinished", "suspended unfinished keep unfinished",
		"suspended-a unfinished keep unfinished")
	if ns := overview(w, flags...).Namespaces[0]; ns.NeverStarted != 2 || ns.Finished != 0 || ns.Due != 0 {
		t.Errorf("overview = %+v", ns)
	}
	w.WantNoWrites()

	log := w.Run(pendingTTLs...).Ends(0, e2e.Counts{Deleted: 2}).With("deleted")
	e2e.SameNames(t, "deleted", log.Decisions(), due...)
	if !slices.ContainsFunc(log, func(r e2e.Record) bool {
		return r.Outcome == "pending" && r.Cause == "ImagePullBackOff" &&
			r.Image == "localhost/app:1" && r.Owner == "CronJob/nightly"
	}) {
		t.Errorf("no record says why the Job never started: %+v", log)
	}
}

func TestAJobStaysIfItsPodsChangeAfterTheRead(t *testing.T) {
	start := func(w *e2e.World, _ *batchv1.Job, pod *corev1.Pod) error {
		f.Running(pod, metav1.Now())
		pod.Status.QOSClass = corev1.PodQOSBestEffort
		return w.Status().Update(w.T.Context(), pod)
	}
	for name, c := range map[string]struct {
		change func(*e2e.World, *batchv1.Job, *corev1.Pod) error
		manual bool
		want   e2e.Counts
	}{
		"its image arrives":                 {start, false, e2e.Counts{Skipped: 1}},
		"the same, under a manual selector": {start, true, e2e.Counts{Skipped: 1}},
		"someone pins its pod": {func(w *e2e.World, _ *batchv1.Job, pod *corev1.Pod) error {
			f.Annotated("pod-cleanup/keep", "true")(&pod.ObjectMeta)
			return w.Update(w.T.Context(), pod)
		}, false, e2e.Counts{Skipped: 1}},
		"it gets another pod": {func(w *e2e.World, job *batchv1.Job, _ *corev1.Pod) error {
			return w.Add(w.T.Context(), f.Pod(w.NS, "second", f.Running, time.Now(),
				f.OwnedBy(job), f.Labelled(batchv1.ControllerUidLabel, string(job.UID))))
		}, false, e2e.Counts{Skipped: 1}},
		"the kubelet only tries again": {func(w *e2e.World, _ *batchv1.Job, pod *corev1.Pod) error {
			pod.Status.ContainerStatuses[0].State.Waiting.Reason = "ErrImagePull"
			return w.Status().Update(w.T.Context(), pod)
		}, true, e2e.Counts{Deleted: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			job := f.Job(w.NS, "j", f.Active, f.Ago(f.Day))
			pod := addJob(w, job, f.NoImage)[0]
			if c.manual {
				pod.Labels = nil
				e2e.Check(t, w.Update(t.Context(), pod))
			}
			var once sync.Once
			proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/jobs") { // the pods have been listed
					once.Do(func() {
						if err := c.change(w, job, pod); err != nil {
							t.Error(err)
						}
					})
				}
				server.ServeHTTP(rw, r)
			})
			w.Run(pendingTTLs...).Ends(0, c.want)
		})
	}
}
