//go:build cluster

package cluster

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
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
	groups, messages := overview(w, "--pod-field-selector=status.phase=Failed").StuckIn(w.NS)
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
	if !strings.Contains(text, "no finished") || strings.Count(text, "\n") != 1 {
		t.Errorf("a clean namespace gave %q", text)
	}
	w.Have(e2e.DuePod(w.NS, "web"))
	table := w.StartWith(nil, "explain", "pod/web", "-n", w.NS).Exits(0).Stdout.String()
	e2e.SameNames(t, "rows", e2e.Rows(table), "Pod/web delete expired")
	e2e.Contains(t, w.StartWith(nil, "explain", "pod/web").Exits(1).Stderr.String(), "add -n NAMESPACE")
}
