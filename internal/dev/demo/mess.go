package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
)

const (
	badNode     = "spot-7"
	historyName = "pod-cleanup-history"
)

var namespaces = []string{"shop", "data", "ci"}

func (d demo) makeMess(ctx context.Context) (err error) {
	add := func(objects ...client.Object) {
		for _, object := range objects {
			if err == nil {
				err = d.Add(ctx, object)
			}
		}
	}
	add(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: historyName}})
	// An owner is added before its dependents are built, because they need its UID.
	web, backup := f.ReplicaSet("shop", "web"), f.CronJob("data", "backup")
	add(f.Namespace("shop"), f.Namespace("data"), f.Namespace("ci"), web, backup)

	export := f.Job("data", "export", f.WithTTL(f.Complete, time.Hour), f.Ago(3*time.Hour))
	load := f.Job("data", "import", f.WithTTL(f.GaveUp, time.Hour), f.Ago(2*time.Hour))
	train := f.Job("data", "train", f.Retrying, f.Ago(2*f.Day))
	history := f.Job("data", "backup-2931", f.Complete, f.Ago(2*f.Day), f.OwnedBy(backup))
	stale := f.Job("data", "backup-2930", f.GaveUp, f.Ago(3*f.Day), f.OwnedBy(backup))
	migrate := f.Job("shop", "migrate", f.Complete, f.Ago(9*f.Day), f.Labelled("kustomize.toolkit.fluxcd.io/name", "shop"))
	blocked := f.Job("data", "backup-2932", f.Active, f.Ago(f.Day), f.OwnedBy(backup))
	add(export, load, train, history, stale, migrate, blocked)
	for i := range 120 {
		pod := f.Pod("shop", fmt.Sprintf("web-e%03d", i), f.Evicted, f.Ago(5*time.Hour), f.OwnedBy(web))
		if i >= 3 {
			pod.Spec.NodeName = badNode
		}
		add(pod)
	}
	for i := range 40 {
		add(f.Job("ci", fmt.Sprint("build-", 100+i), f.Complete, f.Ago(time.Duration(40-i)*f.Day)))
	}

	add(
		f.Pod("shop", "web-7hq", f.Running, f.Ago(40*time.Minute), f.OwnedBy(web)),
		f.Pod("shop", "web-2mv", f.ShutDown, f.Ago(41*time.Minute), f.OwnedBy(web)),
		f.Pod("shop", "web-9zt", f.ShutDown, f.Ago(41*time.Minute), f.OwnedBy(web)),
		f.Pod("data", "backup-2932-t5n", f.NoImage, f.Ago(f.Day), f.OwnedBy(blocked)),
		f.Pod("shop", "resize", f.OOMKilled, f.Ago(3*time.Hour)),
		f.Pod("shop", "debug", f.Crashed, f.Ago(6*f.Day), f.Annotated("pod-cleanup/keep", "true")),
		f.Pod("data", "notebook", f.Running, f.Ago(30*f.Day)),
		f.Pod("data", "reindex", f.OOMKilled, f.Ago(3*f.Day)),
		f.Pod("data", "export-x4k", f.Completed, f.Ago(3*time.Hour), f.OwnedBy(export)),
		f.Pod("data", "import-p9d", f.Crashed, f.Ago(2*time.Hour), f.OwnedBy(load)),
		f.Pod("data", "train-b8w", f.Crashed, f.Ago(2*f.Day), f.OwnedBy(train)),
		f.Pod("data", "backup-2931-m6f", f.Completed, f.Ago(2*f.Day), f.OwnedBy(history)),
	)
	return err
}
