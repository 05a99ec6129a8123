//go:build cluster

package chart

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// With no kubelet, a pod that is bound to a node and then deleted is terminating for ever, as on a silent node.
func TestARunThatIsLostWithItsNodeBlocksNoOther(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	controllers := []string{"cronjob", "job", "garbagecollector"}
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{Controllers: controllers}))
	ctx, forbid := t.Context(), w.Namespace("forbid")
	runsIn := func(namespace string) []batchv1.Job {
		var jobs batchv1.JobList
		e2e.Check(t, w.List(ctx, &jobs, client.InNamespace(namespace)))
		return jobs.Items
	}
	lost := map[string]string{}
	// Forbid is first, so that its next run would be due no later than the other's.
	for _, release := range []struct{ namespace, policy string }{{forbid, " FORBID"}, {w.NS, ""}} {
		namespace := release.namespace
		e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}.Do("helm", "install", "c", e2e.Chart, "--namespace", namespace,
			"--set=fullnameOverride=c,schedule=* * * * *,concurrencyPolicy="+release.policy)
		w.MissRun(&batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "c"}})

		var pods corev1.PodList
		e2e.Await(t, "a run has its pod", func() bool {
			e2e.Check(t, w.List(ctx, &pods, client.InNamespace(namespace)))
			if len(pods.Items) == 0 {
				return false
			}
			binding := &corev1.Binding{Target: corev1.ObjectReference{Name: "silent"}}
			return w.SubResource("binding").Create(ctx, &pods.Items[0], binding) == nil
		})
		e2e.Check(t, client.IgnoreNotFound(w.Delete(ctx, &pods.Items[0])))
		lost[namespace] = pods.Items[0].OwnerReferences[0].Name
	}

	e2e.Await(t, "the next run has replaced the lost one", func() bool {
		runs := runsIn(w.NS)
		return len(runs) == 1 && runs[0].Name != lost[w.NS] && runs[0].Status.Active == 1
	})
	if runs := runsIn(forbid); len(runs) != 1 || runs[0].Name != lost[forbid] {
		t.Errorf("under Forbid there are %d runs, and the lost one was %s", len(runs), lost[forbid])
	}
}
