//go:build cluster

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
)

var (
	// Shared has no Job controller, TTL controller or pod GC, so only we change what the tests add.
	Shared *testcluster.Cluster
	binary string
	worlds atomic.Int32
)

// Main builds the binary and starts the shared cluster, runs a package's tests, and exits.
func Main(m *testing.M) {
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	controllers := []string{"garbagecollector", "resourcequota"}
	Shared, err = testcluster.Start(testcluster.Options{Controllers: controllers})
	if err != nil {
		return 1, err
	}
	defer Shared.Stop()
	context.AfterFunc(Interrupted, Shared.Stop)
	binary = filepath.Join(Shared.Dir, "pod-cleanup")
	build := exec.CommandContext(Interrupted, "go", "build", "-o", binary, Repository) // with -race, where GOFLAGS has it
	if output, err := build.CombinedOutput(); err != nil {
		return 1, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return m.Run(), nil
}

// World is one test's part of a cluster: its own user, and namespaces under its own prefix.
type World struct {
	*testcluster.Cluster
	T      *testing.T
	Prefix string
	NS     string // the first namespace
	User   testcluster.User
	Binary string
}

// NewWorld makes the test parallel, and gives it a part of the shared cluster.
func NewWorld(t *testing.T) *World {
	t.Parallel()
	return WorldIn(t, Shared)
}

// WorldIn gives the test a part of the cluster.
func WorldIn(t *testing.T, cluster *testcluster.Cluster) *World {
	Check(t, Interrupted.Err())
	w := &World{Cluster: cluster, T: t, Binary: binary, Prefix: fmt.Sprintf("t%d-", worlds.Add(1))}
	w.Become("admin", testcluster.Admins)
	w.NS = w.Namespace("a")
	return w
}

// Become makes later runs use a new user.
func (w *World) Become(name string, groups ...string) {
	var err error
	w.User, err = w.AddUser(w.Prefix+name, groups...)
	Check(w.T, err)
}

// Namespace adds a namespace under the world's prefix, and returns its name.
func (w *World) Namespace(name string, edits ...f.Edit) string {
	w.Have(f.Namespace(w.Prefix+name, edits...))
	return w.Prefix + name
}

// Have adds objects, each with its status.
func (w *World) Have(objects ...client.Object) {
	w.T.Helper()
	for _, object := range objects {
		Check(w.T, w.Add(w.T.Context(), object))
	}
}

// HaveSince adds pods or Jobs as if they had been created then.
func (w *World) HaveSince(created time.Time, objects ...client.Object) {
	w.T.Helper()
	for _, object := range objects {
		w.Have(object)
		Check(w.T, w.Backdate(w.T.Context(), object, created))
	}
}

// DuePod builds a pod that is due under the default settings.
func DuePod(namespace, name string, edits ...f.Edit) client.Object {
	return f.Pod(namespace, name, f.Crashed, f.Ago(2*f.Day), edits...)
}

// AddDuePods adds n pods that are due, with p000 the oldest.
func (w *World) AddDuePods(namespace string, n int) {
	w.T.Helper()
	oldest := f.Ago(30 * f.Day)
	Check(w.T, testcluster.InParallel(w.T.Context(), n, func(i int) error {
		finished := oldest.Add(time.Duration(i) * time.Minute)
		return w.Add(w.T.Context(), f.Pod(namespace, fmt.Sprintf("p%03d", i), f.Crashed, finished))
	}))
}

// AddQuota limits the Jobs of the first namespace.
func (w *World) AddQuota(name, jobs string) {
	w.Have(&corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.NS, Name: name},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"count/jobs.batch": resource.MustParse(jobs)}},
	})
}

// MissRun makes a CronJob that runs every minute start a run at once, which saves up to a minute.
func (w *World) MissRun(cronJob *batchv1.CronJob) {
	w.T.Helper()
	missed := cronJob.DeepCopy()
	missed.Status.LastScheduleTime = new(metav1.NewTime(f.Ago(2 * time.Minute)))
	Check(w.T, w.Status().Patch(w.T.Context(), missed, client.MergeFrom(cronJob)))
}

// Left lists a namespace's Jobs and Pods as Kind/name.
func (w *World) Left(namespace string) []string {
	w.T.Helper()
	names, err := w.Names(w.T.Context(), namespace)
	Check(w.T, err)
	return names
}

// WantLeft checks which Jobs and pods are left in a namespace.
func (w *World) WantLeft(namespace string, want ...string) {
	w.T.Helper()
	SameNames(w.T, "left in "+namespace, w.Left(namespace), want...)
}

// Sent returns the requests of the world's user.
func (w *World) Sent() []testcluster.Request {
	w.T.Helper()
	requests, err := w.Requests(w.User)
	Check(w.T, err)
	return requests
}

// WantNoWrites checks that the world's user has read, and done nothing else.
func (w *World) WantNoWrites() {
	w.T.Helper()
	requests := w.Sent()
	if len(requests) == 0 {
		w.T.Error("the audit log shows no request at all")
	}
	for _, r := range requests {
		if r.Verb != "get" && r.Verb != "list" {
			w.T.Errorf("it sent %s %s", r.Verb, r.URI)
		}
	}
}
