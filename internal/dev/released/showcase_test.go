package released

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
)

// This file is frozen with the facts: to show more, add another namespace.

const ownerKind = "Workflow.argoproj.io"

// overrides has an entry for each matcher and key, named for it. Each changes a decision in the showcase.
// The last entry also matches what an earlier one does, and must not apply there.
const overrides = `
- {name: pods.disruptedTTL, labelSelector: case=evicted, pods: {disruptedTTL: 1w}}
- {name: pods.succeededTTL, labelSelector: case=completed, pods: {succeededTTL: never}}
- {name: pods.failedTTL, labelSelector: case=crashed, pods: {failedTTL: 7d}}
- {name: pods.pendingTTL, labelSelector: case=huge, pods: {pendingTTL: 1h}}
- {name: jobs.succeededTTL, labelSelector: case=done, jobs: {succeededTTL: 0}}
- {name: jobs.failedTTL, labelSelector: case=broke, jobs: {failedTTL: 1d12h}}
- {name: jobs.supersededTTL, labelSelector: case=stale, jobs: {supersededTTL: 1h}}
- {name: jobs.pendingTTL, labelSelector: case=blocked, jobs: {pendingTTL: 1h}}
- {name: maxTTL, labelSelector: case=patient, maxTTL: 1d}
- {name: owners, labelSelector: case=rendering, owners: [` + ownerKind + `]}
- {name: finishedOwners, labelSelector: case=rendered, finishedOwners: [` + ownerKind + `]}
- name: namespaces
  namespaces: ["*-pay"]
  pods:
    failedTTL: 3d
- name: namespaceSelector
  namespaceSelector: purpose=ci
  pods:
    failedTTL: 4d
- name: labelSelector
  labelSelector: case in (crashed, oom)
  pods:
    failedTTL: 5d
`

var (
	now    = f.Ago(0)
	old    = now.Add(-2 * f.Day)
	recent = now.Add(-20 * time.Minute)
)

// showcase has an object for each reason and each key. They are simple cases, whose decisions no release should change.
func showcase() *memserver.Server {
	s := memserver.New(f.Namespace("shop"), f.Namespace("shop-pay"), f.Namespace("ci", f.Labelled("purpose", "ci")))
	s.Clock = now
	s.Put(f.Pod("shop-pay", "invoice", f.Crashed, old), f.Pod("ci", "build", f.Crashed, old))
	addPods(s)
	addJobs(s)
	addStuck(s)

	jobs := corev1.ResourceList{"count/jobs.batch": resource.MustParse("11")}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "jobs"}}
	quota.Spec.Hard, quota.Status.Used = jobs, jobs
	release := f.CronJob("ops", "pod-cleanup")
	release.Spec.JobTemplate.Spec.Template.Spec.Containers = []corev1.Container{{
		Name: "pod-cleanup",
		Env:  []corev1.EnvVar{{Name: "CLEANUP_DRY_RUN", Value: "false"}, {Name: "CLEANUP_PODS_FAILED_TTL", Value: "7d"}},
	}}
	s.Put(quota, release)
	return s
}

func asCase(name string) f.Edit { return f.Labelled("case", name) }

var pinned = f.Annotated("pod-cleanup/keep", "true")

func addPods(s *memserver.Server) {
	rendering := f.Argo.Owner("shop", "rendering", f.Argo.Running, old)
	rendered := f.Argo.Owner("shop", "rendered", f.Argo.Ended, old)
	unknown := f.Homemade.Owner("shop", "unknown", "", old)
	s.Put(rendering, rendered, unknown)
	leaving := f.Pod("shop", "leaving", f.Crashed, old, f.Finalized("example.com/hold"))
	leaving.DeletionTimestamp = new(metav1.NewTime(old))
	s.Put(
		leaving,
		f.Pod("shop", "evicted", f.Evicted, old, asCase("evicted")),
		f.Pod("shop", "completed", f.Completed, old, asCase("completed")),
		f.Pod("shop", "crashed", f.Crashed, old, asCase("crashed")),
		f.Pod("shop", "oom", f.OOMKilled, old, asCase("oom")),
		f.Pod("shop", "noise", f.Completed, recent),
		f.Pod("shop", "patient", f.Crashed, old, asCase("patient"), f.Annotated("pod-cleanup/failed-ttl", "30d")),
		f.Pod("shop", "pinned", f.Crashed, old, pinned),
		f.Pod("shop", "typo", f.Crashed, old, f.Annotated("pod-cleanup/ttl", "3600")),
		f.Pod("shop", "rendering", f.Completed, old, asCase("rendering"), f.DependentOf(rendering)),
		f.Pod("shop", "rendered", f.Completed, old, asCase("rendered"), f.DependentOf(rendered)),
		f.Pod("shop", "homemade", f.Completed, old, f.DependentOf(unknown)),
	)
}

func addJobs(s *memserver.Server) {
	nightly := f.CronJob("shop", "nightly")
	s.Put(nightly)
	expired := f.Job("shop", "expired", f.WithTTL(f.GaveUp, time.Hour), old)
	protected := f.Job("shop", "held", f.WithTTL(f.GaveUp, time.Hour), old)
	retrying := f.Job("shop", "retrying", f.Retrying, old)
	latest := f.Job("shop", "latest", f.Complete, recent.Add(time.Minute), f.OwnedBy(nightly))
	s.Put(expired, protected, retrying, latest)
	s.Put(
		f.Pod("shop", "expired-1", f.OOMKilled, old, f.OwnedBy(expired)),
		f.Pod("shop", "held-1", f.Crashed, old, f.OwnedBy(protected), f.Labelled("pod-cleanup/keep", "true")),
		f.Pod("shop", "retrying-1", f.Crashed, old, f.OwnedBy(retrying)),
		f.Pod("shop", "latest-1", f.Completed, recent.Add(time.Minute), f.OwnedBy(latest)),
		f.Job("shop", "done", f.Complete, old, asCase("done")),
		f.Job("shop", "broke", f.GaveUp, old, asCase("broke")),
		f.Job("shop", "stale", f.GaveUp, old, asCase("stale"), f.OwnedBy(nightly)),
		f.Job("shop", "flux", f.Complete, old, f.Labelled("kustomize.toolkit.fluxcd.io/name", "app")),
		// Kubernetes would delete this one, which gives a warning.
		f.Job("shop", "doomed", f.WithTTL(f.Complete, time.Hour), old, pinned),
	)
}

func addStuck(s *memserver.Server) {
	since := func(m *metav1.ObjectMeta) { m.CreationTimestamp = metav1.NewTime(old) }
	web, blocked := f.ReplicaSet("shop", "web"), f.Job("shop", "blocked", f.Active, old, asCase("blocked"), since)
	s.Put(web, blocked)
	ofBlocked := f.Labelled(batchv1.ControllerUidLabel, string(blocked.UID))
	s.Put(
		f.Pod("shop", "blocked-1", f.NoImage, old, since, asCase("blocked"), ofBlocked, f.OwnedBy(blocked)),
		f.Pod("shop", "huge", f.Unschedulable, old, since, asCase("huge")),
		f.Pod("shop", "web-1", f.NoImage, old, since, f.OwnedBy(web)),
		f.Pod("shop", "web-2", f.Running, old, since, f.OwnedBy(web)),
	)
}
