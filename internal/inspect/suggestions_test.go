package inspect

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/report"
)

func addJob(m *simulated.Cluster, namespace, name string, shape f.JobShape, edits ...f.Edit) *batchv1.Job {
	job := f.Job(namespace, name, shape, f.Ago(2*f.Day), edits...)
	m.Add(job)
	return job
}

func appliedBy(manager string) f.Edit {
	return func(m *metav1.ObjectMeta) {
		m.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: manager, Operation: metav1.ManagedFieldsOperationApply}}
	}
}

// suggested returns overview's text, and the lines of its values file without the comments.
func suggested(t *testing.T, m *simulated.Cluster, settings ...string) (text string, lines []string) {
	in := inspector(t, m, settings...)
	o, _ := overview(t, in)
	for line := range strings.Lines(report.ValuesFileOf(o.Suggestions).Text("x", in.Values, &report.Diff{})) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return o.Text(report.Screen{Width: 100, Top: 15}), lines
}

func TestWhatTheValuesFileHas(t *testing.T) {
	failedScript := func(m *simulated.Cluster) { addJob(m, "a", "script", f.GaveUp) }
	for name, c := range map[string]struct {
		add      func(*simulated.Cluster)
		settings []string
		file     []string
		text     string
	}{
		"a script's Job": {add: failedScript, file: []string{"jobs: {failedTTL: 1d}"}},
		"what the release sets under the same key": {add: failedScript,
			settings: []string{"JOBS_SUCCEEDED_TTL=30d", "PODS_FAILED_TTL=3d"},
			file:     []string{"jobs: {failedTTL: 3d, succeededTTL: 30d}"}},
		"a pod TTL below the default": {add: failedScript,
			settings: []string{"PODS_FAILED_TTL=0"}, file: []string{"jobs: {failedTTL: 1d}"}},
		"failed pods that are kept for ever": {add: failedScript, settings: []string{"PODS_FAILED_TTL=never"}},
		"an override's short TTL": {add: failedScript,
			settings: []string{"OVERRIDES=[{name: ci, namespaces: [a], pods: {failedTTL: 1h}}]"},
			file:     []string{"jobs: {failedTTL: 1d}"}},
		"an override that keeps Jobs for ever": {add: failedScript,
			settings: []string{"OVERRIDES=[{name: pay, namespaces: [a], jobs: {failedTTL: never}}]"}},
		"a failed attempt that is kept for 30 days": {
			add: func(m *simulated.Cluster) {
				m.Add(f.Pod("a", "attempt", f.Crashed, f.Ago(2*f.Day), f.OwnedBy(addJob(m, "a", "x", f.Complete))))
			},
			settings: []string{"PODS_FAILED_TTL=30d"}, text: "before a TTL that the settings give them"},
		"a failed attempt that is kept for less than the default": {
			add: func(m *simulated.Cluster) {
				job := f.Job("a", "x", f.Complete, f.Ago(2*time.Hour))
				m.Add(job)
				m.Add(f.Pod("a", "attempt", f.Crashed, f.Ago(3*time.Hour), f.OwnedBy(job)))
			},
			settings: []string{"PODS_FAILED_TTL=23h"}, text: "before a TTL that the settings give them"},
		"an owner whose pods' volumes are deleted with them": {
			add: func(m *simulated.Cluster) {
				pod := f.Pod("a", "p", f.Evicted, f.Ago(f.Day))
				pod.OwnerReferences = []metav1.OwnerReference{
					{APIVersion: "apps.kruise.io/v1alpha1", Kind: "CloneSet", Name: "db", UID: "db"},
				}
				m.Add(pod)
			},
			text: "PersistentVolumeClaims"},
		"a Job that kubectl has applied": {
			add:  func(m *simulated.Cluster) { addJob(m, "a", "x", f.GaveUp, appliedBy("kubectl")) },
			file: []string{"jobs: {failedTTL: 1d}"}},
		"a Job that an unknown program applies": {
			add: func(m *simulated.Cluster) {
				failedScript(m)
				addJob(m, "b", "x", f.Complete, appliedBy("db-operator"))
			},
			text: "The field manager db-operator manages the Job b/x"},
		"a CronJob with a long history": {
			add: func(m *simulated.Cluster) {
				cronJob := f.CronJob("a", "audit")
				cronJob.Spec.SuccessfulJobsHistoryLimit = new(int32(40))
				m.Add(cronJob)
				for i := range 33 {
					addJob(m, "a", fmt.Sprint("audit-", i), f.Complete, f.OwnedBy(cronJob))
				}
			},
			text: "The CronJob a/audit keeps them by its successfulJobsHistoryLimit of 40"},
		"a Job that waits for a GPU": {
			add: func(m *simulated.Cluster) {
				pod := f.Pod("a", "p", f.Unschedulable, f.Ago(f.Day), f.OwnedBy(addJob(m, "a", "train", f.Active)))
				pod.CreationTimestamp.Time = f.Ago(2 * f.Day)
				m.Add(pod)
			},
			text: "overrides: [{name: a, namespaces: [a], jobs: {pendingTTL: 1h}}]"},
		"an executor that an override keeps, and its driver": {
			add: func(m *simulated.Cluster) {
				application := f.Spark.Owner("a", "pi", f.Spark.Ended, f.Ago(2*f.Day))
				m.Add(application)
				driver := f.Pod("a", "driver", f.Completed, f.Ago(2*f.Day), f.DependentOf(application))
				m.Add(driver)
				m.Add(f.Pod("a", "executor", f.OOMKilled, f.Ago(2*f.Day), f.OwnedBy(driver)))
			},
			settings: []string{"OVERRIDES=[{name: oom, causes: [OOMKilled], pods: {failedTTL: 7d}}]"},
			// The driver then waits for the executor's TTL, so the file shortens nothing.
			file: []string{"finishedOwners: [SparkApplication.sparkoperator.k8s.io]"}},
		"many pods of Jobs with a long TTL": {
			add: func(m *simulated.Cluster) {
				for i := range 2*manyJobPods - 1 {
					job := addJob(m, []string{"no", "few"}[i%2], fmt.Sprint(i), f.WithTTL(f.Complete, 3*f.Day))
					m.Add(f.Pod(job.Namespace, job.Name, f.Completed, f.Ago(2*f.Day), f.OwnedBy(job)))
				}
			},
			settings: []string{"OVERRIDES=[{name: 'no', labelSelector: '!retain,a in (b, c)', owners: []}]"},
			text: `overrides: [{name: "no", labelSelector: "!retain,a in (b, c)", owners: []}, ` +
				`{name: no-2, namespaces: ["no"], pods: {stayWithJob: false}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			m := simulated.New()
			c.add(m)
			text, file := suggested(t, m, c.settings...)
			if !slices.Equal(file, c.file) || strings.Contains(text, "-o values") != (file != nil) {
				t.Errorf("the file has %q, want %q. The text is:\n%s", file, c.file, text)
			}
			wantIn(t, text, c.text)
		})
	}
}

func TestWhatExplainSuggests(t *testing.T) {
	argoHook := []f.Edit{f.Annotated("helm.sh/hook", "pre-install"), f.Labelled("argocd.argoproj.io/instance", "app")}
	for name, c := range map[string]struct {
		add             func(*simulated.Cluster)
		overrides, want string
	}{
		"a hook that Argo CD ran": {
			add:  func(m *simulated.Cluster) { addJob(m, "a", "x", f.Complete, argoHook...) },
			want: `{"overrides":[{"deployTools":["hooks"],"jobs":{"succeededTTL":"1h"},"name":"a","namespaces":["a"]}]}`},
		"a Job that Argo CD does not run as a hook": {add: func(m *simulated.Cluster) {
			addJob(m, "a", "x", f.Complete, f.Annotated("helm.sh/hook", "crd-install"), argoHook[1])
		}},
		"a pod that a ClusterRole owns": {
			add:  lone(f.Completed, f.Day, ownedByKind("rbac.authorization.k8s.io/v1", "ClusterRole")),
			want: `{"overrides":[{"name":"a","namespaces":["a"],"owners":["ClusterRole.rbac.authorization.k8s.io"]}]}`},
		"a never that hides a missing TTL": {
			add:  func(m *simulated.Cluster) { addJob(m, "a", "x", f.Complete, f.Annotated("pod-cleanup/ttl", "never")) },
			want: `{"overrides":[{"jobs":{"succeededTTL":"1h"},"maxTTL":"1d","name":"a","namespaces":["a"]}]}`},
		"an object that an override matches": {
			add:       func(m *simulated.Cluster) { addJob(m, "a", "x", f.WithTTL(f.Complete, 30*f.Day)) },
			overrides: "[{name: first, namespaces: [a, b], maxTTL: 14d}, {name: last, causes: [Error]}]",
			want: `{"overrides":[{"maxTTL":"1d","name":"first","namespaces":["a","b"]},` +
				`{"causes":["Error"],"name":"last"}]}`},
		"a Job with a pinned pod": {add: func(m *simulated.Cluster) {
			job := addJob(m, "a", "x", f.Complete)
			m.Add(f.Pod("a", "p", f.Completed, f.Ago(f.Day), f.OwnedBy(job), f.Annotated("pod-cleanup/keep", "")))
		}},
		"the pod of a running workflow": {add: podOf("Workflow.argoproj.io", f.Argo.Running, f.Completed)},
	} {
		m := simulated.New()
		c.add(m)
		rows, text, _ := explain(t, inspector(t, m, "OVERRIDES="+c.overrides), "x")
		var got string
		if rows[0].Suggestion != nil {
			got = string(rows[0].Suggestion.Values)
		}
		if got != c.want {
			t.Errorf("%s: it suggests %s, want %s:\n%s", name, got, c.want, text)
		}
	}
}

func TestExplainShowsOnlyTheTimeThatApplies(t *testing.T) {
	m := simulated.New()
	job := f.Job("a", "job", f.WithTTL(f.Complete, time.Hour), f.Ago(5*time.Minute))
	m.Add(job)
	m.Put(f.Namespace("a", f.Annotated("pod-cleanup/ttl", "7d")))
	m.Add(f.Pod("a", "done", f.Completed, f.Ago(5*time.Minute), f.OwnedBy(job)))
	m.Add(f.Pod("a", "evicted", f.Evicted, f.Ago(6*time.Minute), f.OwnedBy(job)))
	for _, name := range []string{"done", "evicted"} {
		rows, text, _ := explain(t, inspector(t, m), name)
		if !rows[0].DueAt.Equal(job.Status.CompletionTime.Add(time.Hour)) || strings.Contains(rows[0].Why, "7d") {
			t.Errorf("explain says:\n%s", text)
		}
	}

	cronJob := f.CronJob("a", "sync")
	m = simulated.New(cronJob)
	failed := f.Ago(20 * time.Minute)
	m.Add(f.Job("a", "failed", f.GaveUp, failed, f.OwnedBy(cronJob)))
	m.Add(f.Job("a", "later", f.Complete, f.Ago(time.Minute), f.OwnedBy(cronJob)))
	rows, text, _ := explain(t, inspector(t, m, "JOBS_SUPERSEDED_TTL=1h"), "failed")
	if !rows[0].DueAt.Equal(failed.Add(time.Hour)) || strings.Contains(text, "no TTL") {
		t.Errorf("explain says:\n%s", text)
	}
}

func TestExplainOfUnfinishedPods(t *testing.T) {
	m := simulated.New()
	stopping := f.Pod("a", "stopping", f.Running, f.Ago(f.Day))
	end := time.Now().Add(time.Hour).Truncate(time.Second).UTC()
	stopping.DeletionTimestamp, stopping.DeletionGracePeriodSeconds = new(metav1.NewTime(end)), new(int64(7200))
	gated := f.Pod("a", "gated", f.Unschedulable, f.Ago(f.Day))
	gated.Spec.SchedulingGates, gated.Status.Conditions = []corev1.PodSchedulingGate{{Name: "quota"}}, nil
	gated.CreationTimestamp.Time = f.Ago(f.Day)
	m.Add(stopping, gated)

	rows, text, _ := explain(t, inspector(t, m), "")

	wantIn(t, text, "its deletion has begun. Its grace period lasts until "+end.Format(time.RFC3339), "scheduling gate")
	if rows[0].Stuck != "" || rows[1].Stuck != "" {
		t.Errorf("one is shown as stuck:\n%s", text)
	}
}

func TestThePluralOfAnOwnersKind(t *testing.T) {
	m := simulated.New()
	podOf("Query.example.com", "", f.Completed)(m)
	explain(t, inspector(t, m, "FINISHED_OWNERS=Query.example.com"), "x")
	if m.Count("get queries.example.com") != 1 {
		t.Error("it has not asked for the resource queries")
	}
}
