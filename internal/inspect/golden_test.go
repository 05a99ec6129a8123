package inspect

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const hostile = "a\tb\n\x1b[2J\u009b\u202e\"c"

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name + ".txt"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("a terminal would act on %q", got)
	}
}

func ownedByKind(apiVersion, kind string) f.Edit {
	return func(m *metav1.ObjectMeta) {
		m.OwnerReferences = append(m.OwnerReferences,
			metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: "o", UID: "o"})
	}
}

// mess has an object for most protections, and for each kind of suggestion.
func mess() *simulated.Cluster {
	m := simulated.New()
	pod := func(name string, shape f.PodShape, ago time.Duration, edits ...f.Edit) *corev1.Pod {
		p := f.Pod("a", name, shape, f.Ago(ago), edits...)
		p.CreationTimestamp.Time = f.Ago(ago)
		m.Add(p)
		return p
	}
	job := func(name string, shape f.JobShape, edits ...f.Edit) f.Edit {
		j := f.Job("a", name, shape, f.Ago(2*f.Day), edits...)
		m.Add(j)
		return f.OwnedBy(j)
	}
	cronJob, workflow := f.CronJob("a", "nightly"), f.Argo.Owner("a", "render", f.Argo.Ended, f.Ago(2*f.Day))
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "jobs"}}
	quota.Spec.Hard = corev1.ResourceList{"count/jobs.batch": resource.MustParse("7")}
	quota.Status.Used = quota.Spec.Hard
	m.Add([]memserver.Object{cronJob, workflow, quota}...)

	evicted := pod("evicted", f.Evicted, time.Hour)
	evicted.Status.Message, evicted.Spec.NodeName = hostile, hostile
	m.Add(evicted)
	pod("recent", f.Crashed, time.Hour, f.Annotated("pod-cleanup/keep", "7d"), f.Labelled("podcleanup/ttl", "1h"))
	pod("executor", f.Running, f.Day, f.OwnedBy(pod("driver", f.Completed, f.Day)))
	pod("step", f.OOMKilled, 2*f.Day, f.DependentOf(workflow))
	pod("thing", f.Completed, f.Day, ownedByKind("example.com/v1", "Thing"))
	pod("db-0", f.Evicted, f.Day, ownedByKind("apps/v1", "StatefulSet"))
	pod("no-image", f.NoImage, f.Day)
	pod("attempt", f.Crashed, 2*f.Day, job("retrying", f.Retrying))
	pod("expired-1", f.Crashed, 2*f.Day, job("expired", f.WithTTL(f.GaveUp, time.Hour)))
	pod("by-hand-1", f.Completed, 2*f.Day, job("by-hand", f.Complete, func(m *metav1.ObjectMeta) {
		m.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl-create"}}
	}))
	job("nightly-1", f.GaveUp, f.OwnedBy(cronJob), f.Annotated("pod-cleanup/ttl", "30d"))
	job("nightly-2", f.Complete, f.OwnedBy(cronJob))
	job("scaled", f.Complete, ownedByKind("keda.sh/v1alpha1", "ScaledJob"))
	job("migrate", f.Complete, f.Annotated("helm.sh/hook", "pre-upgrade"))
	return m
}

func TestWhatAPersonReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := mess()
		_, text, _ := explain(t, inspector(t, m), "")
		checkGolden(t, "explain", text)
		o, _ := overview(t, inspector(t, m))
		text = o.Text(report.Screen{Width: 100, Top: 15})
		for _, suggestions := range o.Suggestions {
			text += fmt.Sprintf("\n%s\n%s\n%s\n", suggestions.Text, suggestions.Flags, suggestions.Values)
		}
		checkGolden(t, "overview", text)
	})
}
