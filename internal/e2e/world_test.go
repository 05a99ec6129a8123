//go:build cluster

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/fixture"
	"pod-cleanup/internal/testcluster"
)

var (
	// shared has no Job controller, TTL controller or pod GC, so only we change what the tests add.
	shared *testcluster.Cluster
	binary string
	worlds atomic.Int32
)

func TestMain(m *testing.M) {
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	if shared, err = testcluster.Start(testcluster.Options{Controllers: []string{"garbagecollector", "resourcequota"}}); err != nil {
		return 1, err
	}
	defer shared.Stop()
	context.AfterFunc(interrupted, shared.Stop)
	binary = filepath.Join(shared.Dir, "pod-cleanup")
	build := exec.CommandContext(interrupted, "go", "build", "-o", binary, repository)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return 1, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return m.Run(), nil
}

// world is one test's part of a cluster: its own user, and namespaces under its own prefix.
type world struct {
	*testcluster.Cluster
	t      *testing.T
	prefix string
	ns     string // the first namespace
	user   testcluster.User
	binary string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return worldIn(t, shared)
}

func worldIn(t *testing.T, cluster *testcluster.Cluster) *world {
	check(t, interrupted.Err())
	w := &world{Cluster: cluster, t: t, binary: binary, prefix: fmt.Sprintf("t%d-", worlds.Add(1))}
	w.become("admin", testcluster.Admins)
	w.ns = w.namespace("a")
	return w
}

// become makes later runs use a new user.
func (w *world) become(name string, groups ...string) {
	var err error
	w.user, err = w.AddUser(w.prefix+name, groups...)
	check(w.t, err)
}

func (w *world) namespace(name string, edits ...f.Edit) string {
	w.add(f.Namespace(w.prefix+name, edits...))
	return w.prefix + name
}

func (w *world) add(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		check(w.t, w.Add(w.t.Context(), object))
	}
}

// deadPod builds a pod that is due under the default settings.
func deadPod(namespace, name string, edits ...f.Edit) client.Object {
	return f.Pod(namespace, name, f.Crashed, f.Ago(2*f.Day), edits...)
}

// addDeadPods adds n pods that are due, with p000 the oldest.
func (w *world) addDeadPods(namespace string, n int) {
	w.t.Helper()
	oldest := f.Ago(30 * f.Day)
	check(w.t, testcluster.InParallel(w.t.Context(), n, func(i int) error {
		return w.Add(w.t.Context(), f.Pod(namespace, fmt.Sprintf("p%03d", i), f.Crashed, oldest.Add(time.Duration(i)*time.Minute)))
	}))
}

// addQuota limits the Jobs of the first namespace.
func (w *world) addQuota(name, jobs string) {
	w.add(&corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.ns, Name: name},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"count/jobs.batch": resource.MustParse(jobs)}},
	})
}

func (w *world) names(namespace string) []string {
	w.t.Helper()
	names, err := w.Names(w.t.Context(), namespace)
	check(w.t, err)
	return names
}

func (w *world) wantLeft(namespace string, want ...string) {
	w.t.Helper()
	sameNames(w.t, "left in "+namespace, w.names(namespace), want...)
}

func (w *world) requests() []testcluster.Request {
	w.t.Helper()
	requests, err := w.Requests(w.user)
	check(w.t, err)
	return requests
}

func (w *world) wantNoWrites() {
	w.t.Helper()
	requests := w.requests()
	if len(requests) == 0 {
		w.t.Error("the audit log shows no request at all")
	}
	for _, r := range requests {
		if r.Verb != "get" && r.Verb != "list" {
			w.t.Errorf("it sent %s %s", r.Verb, r.URI)
		}
	}
}

// process is one run of the binary.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr strings.Builder
}

// start begins a real run on the world's namespaces. Settings are written without their prefix.
func (w *world) start(settings []string, args ...string) *process {
	var env []string
	for _, setting := range slices.Concat([]string{"DRY_RUN=false", "LOG_FORMAT=json", "NAMESPACES=" + w.prefix + "*"}, settings) {
		env = append(env, "CLEANUP_"+setting)
	}
	return w.startWith(env, args...)
}

func (w *world) startWith(env []string, args ...string) *process {
	p := &process{t: w.t, cmd: testcluster.Command(w.t.Context(), w.user.Kubeconfig, env, w.binary, args...)}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	check(w.t, p.cmd.Start())
	return p
}

func (w *world) run(settings ...string) *process { return w.start(settings) }

// exits waits for the process, and checks its exit code.
func (p *process) exits(code int) *process {
	p.t.Helper()
	if _ = p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, want exit %d:\n%.9000s\n%s", p.cmd.ProcessState, code, p.stdout.String(), p.stderr.String())
	}
	return p
}

// log returns the records of a process that has ended, and checks that the summary is the last.
func (p *process) log() (all records, summary record) {
	p.t.Helper()
	all = parseLog(p.t, p.stdout.String())
	if len(all.with("summary")) != 1 || all[len(all)-1].Msg != "summary" {
		p.t.Fatalf("the log doesn't end with its one summary:\n%s", p.stdout.String())
	}
	return all, all[len(all)-1]
}

// ends checks the exit code and the summary, and returns the log.
func (p *process) ends(code int, want counts) records {
	p.t.Helper()
	all, summary := p.exits(code).log()
	if summary.counts != want {
		p.t.Fatalf("summary = %+v, want %+v:\n%.9000s", summary.counts, want, p.stdout.String())
	}
	return all
}

func (all records) in(namespace string) records {
	return slices.DeleteFunc(slices.Clone(all), func(r record) bool { return r.Namespace != namespace })
}

func (all records) errors() (text string) {
	for _, r := range all {
		text += r.Error + "\n"
	}
	return text
}
