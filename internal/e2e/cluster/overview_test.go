//go:build cluster

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func overview(w *e2e.World, flags ...string) e2e.Overview {
	w.T.Helper()
	answer := w.Start(nil, append(flags, "overview", "-o", "json")...).Exits(0).Stdout.String()
	return e2e.ParseJSON[e2e.Overview](w.T, answer)
}

func explained(w *e2e.World, flags ...string) []e2e.Row {
	w.T.Helper()
	answer := w.Start(nil, append(flags, "explain", "-n", w.NS, "-o", "json")...).Exits(0).Stdout.String()
	return e2e.ParseJSON[[]e2e.Row](w.T, answer)
}

func TestAnOverviewHasADryRunsNumbersAndItsAdviceIsTrue(t *testing.T) {
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{})) // no collector, so owners need not exist
	of := func(version, kind string) f.Edit {
		return func(m *metav1.ObjectMeta) {
			m.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: version, Kind: kind, Name: "o", UID: "o", Controller: new(true)},
			}
		}
	}
	e2e.Check(t, w.AddKinds(f.PyTorch.GroupVersionKind))
	for i := range 6 {
		e2e.Check(t, f.Mixture(w.NS, i, func(object client.Object) error { return w.Add(t.Context(), object) }))
		name, age := func(s string) string { return fmt.Sprint(s, "-", i) }, f.Ago(time.Duration(1+3*i)*f.Day)
		w.Have(
			f.Job(w.NS, name("done"), f.Complete, age), f.Job(w.NS, name("broke"), f.GaveUp, age),
			f.Job(w.NS, name("scaled"), f.Complete, age, of("keda.sh/v1alpha1", "ScaledJob")),
			f.Pod(w.NS, name("runner"), f.Crashed, age, of("acme.cert-manager.io/v1", "Challenge")),
			f.Pod(w.NS, name("serving"), f.Running, age),
		)
		runs := f.PyTorch.Owner(w.NS, name("runs"), f.PyTorch.Running, age)
		ended := f.PyTorch.Owner(w.NS, name("ended"), f.PyTorch.Ended, age)
		w.Have(runs, ended)
		w.Have(f.Pod(w.NS, name("worker"), f.Completed, age, f.ChildOf(runs)),
			f.Pod(w.NS, name("retired"), f.Completed, age, f.ChildOf(ended)))
	}
	w.HaveSince(f.Ago(f.Day), f.Pod(w.NS, "huge", f.Unschedulable, f.Ago(f.Day)))

	whole := overview(w)
	_, dry := w.Run("DRY_RUN=true").Exits(0).Log()
	delete(dry.Kept, "unfinished")
	ns := whole.Namespaces[0]
	wantDue, wantFinished := 6*(f.MixtureSize-f.MixtureStays), 6*(f.MixtureSize+5)
	if diff := cmp.Diff(dry.Kept, ns.Kept); diff != "" || ns.Due != wantDue || ns.Finished != wantFinished {
		t.Errorf("%+v, and against the dry run:\n%s", ns, diff)
	}
	if diff := cmp.Diff(whole.Namespaces, overview(w, "--max-objects", "10").Namespaces); diff != "" {
		t.Errorf("in shares:\n%s", diff)
	}

	before := explained(w)
	for _, advice := range whole.Advice {
		more := 0
		for i, after := range explained(w, advice.Flags...) {
			beginsToWait := after.Reason == "waiting" && before[i].Reason != "waiting"
			if before[i].Verdict == "keep" && (after.Verdict == "delete" || beginsToWait) {
				more++
				if strings.HasPrefix(after.Name, "worker") {
					t.Errorf("%v lets %s go", advice.Flags, after.Name)
				}
			}
		}
		if more != advice.Count {
			t.Errorf("%+v lets %d more go", advice, more)
		}
	}
	w.WantNoWrites()
	if len(whole.Advice) != 6 {
		t.Errorf("advice = %+v", whole.Advice)
	}
}

func TestWhatIsStuckAndWhatIsNot(t *testing.T) {
	w := e2e.NewWorld(t)
	hour, web := f.Ago(time.Hour), f.ReplicaSet(w.NS, "web")
	blocked, podless := f.Job(w.NS, "blocked", f.Active, hour), f.Job(w.NS, "podless", f.Started, hour)
	w.Have(web, blocked, podless)
	w.Have(
		f.Pod(w.NS, "blocked-a", f.NoImage, hour, f.OwnedBy(blocked)),
		f.Pod(w.NS, "web-a", f.Unschedulable, hour, f.OwnedBy(web)),
		f.Pod(w.NS, "web-b", f.Unschedulable, hour, f.OwnedBy(web)),
		f.Pod(w.NS, "new", f.NoImage, f.Ago(time.Minute)), f.Pod(w.NS, "slow", f.Running, hour),
		&corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: w.NS, Name: "e"},
			Type:       corev1.EventTypeWarning, Message: "exceeded quota\x1b[2J",
			InvolvedObject: corev1.ObjectReference{Kind: "Job", Namespace: w.NS, Name: podless.Name, UID: podless.UID},
		},
	)
	groups, messages := overview(w, "--field-selector=status.phase=Failed").StuckIn(w.NS)
	e2e.SameNames(t, "stuck", groups, "1 Job/blocked image", "1 Job/podless no-pods", "2 Pod/web-a unschedulable")
	e2e.Contains(t, messages, "Back-off pulling", "exceeded quota [2J", "Insufficient memory")

	e2e.Contains(t, w.Start(nil, "overview", "-n", "typo").Exits(0).Stdout.String(), "No namespace matches")

	var rows []string
	for _, r := range explained(w) {
		rows = append(rows, strings.TrimSpace(r.Name+" "+r.Stuck+" "+r.Owner))
	}
	e2e.SameNames(t, "explain", rows, "blocked image", "blocked-a image Job/blocked", "podless no-pods", "new", "slow",
		"web-a unschedulable ReplicaSet/web", "web-b unschedulable ReplicaSet/web")
	e2e.Contains(t, w.Start(nil, "explain", "job/blocked", "-n", w.NS).Exits(0).Stdout.String(), "STUCK for ", "(image)")
}

func TestAPersonWhoMayReadOneNamespace(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Become("person")
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	sh.Do("kubectl", "create", "role", "read", "-n", w.NS, "--verb=get,list", "--resource=namespaces,pods,jobs")
	sh.Do("kubectl", "create", "rolebinding", "read", "-n", w.NS, "--role=read", "--user="+w.User.Name)
	e2e.Await(t, "the role counts", func() bool { return w.StartWith(nil, "overview", "-n", w.NS).Cmd.Wait() == nil })

	e2e.Contains(t, w.StartWith(nil, "overview").Exits(1).Stderr.String(), "-n NAMESPACE")
	text := w.StartWith(nil, "overview", "-n", w.NS).Exits(0).Stdout.String()
	if text != "There are no finished pods or Jobs, and nothing is stuck.\n" {
		t.Errorf("a clean namespace gave %q", text)
	}
	w.Have(e2e.DeadPod(w.NS, "web"))
	table := w.StartWith(nil, "explain", "pod/web", "-n", w.NS).Exits(0).Stdout.String()
	e2e.SameNames(t, "rows", e2e.Rows(table), "Pod/web delete expired")
	e2e.Contains(t, w.StartWith(nil, "explain", "pod/web").Exits(1).Stderr.String(), "add -n NAMESPACE")
}
