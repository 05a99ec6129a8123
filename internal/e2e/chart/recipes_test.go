//go:build cluster

package chart

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

func TestTheRecipes(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh, ops := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Namespace("ops", restricted...)
	all := []string{"batch", "gke-managed-system", "kube-system", "team-a", "team-a-ci"}
	for _, namespace := range all {
		e2e.Check(t, client.IgnoreAlreadyExists(w.Add(t.Context(), f.Namespace(namespace))))
	}
	// With the two pods in each namespace that are not yet due, these exceed a threshold of 500 by five.
	pinned := w.Namespace("pinned", f.Labelled("pod-cleanup/keep", "true"))
	w.AddDuePods(pinned, 495)
	cronJobs := map[string]f.Edit{}
	for _, ns := range all {
		cronJob := f.CronJob(ns, "nightly")
		w.Have(cronJob)
		cronJobs[ns] = f.OwnedBy(cronJob)
	}
	var pushes atomic.Int32
	gateway := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pushes.Add(1) }))
	defer gateway.Close()

	type effect struct{ namespaces, deleted []string }
	usual := []string{"old-failure", "old-success"}
	recipes := map[string][]effect{
		"Spot nodes":                                 {{all, append(usual, "spot")}},
		"Thousands of Jobs under a quota":            {{all[:1], append(usual, "job")}},
		"Fewer finished pods than Kubernetes allows": {{all, append(usual, "spot")}},
		"A CronJob's old failures":                   {{all, append(usual, "nightly-1")}},
		"Metrics and alerts":                         {{all, usual}},
		"A NetworkPolicy":                            {{all, usual}},
		"GKE Autopilot":                              {{[]string{"batch", "team-a", "team-a-ci"}, usual}},
		"One team's namespaces":                      {{all[3:], usual}},
		"A very large cluster":                       {{all[:3], usual}, {all[3:], usual}},
		"Moving from the kubectl chart":              {{all, []string{"old-failure", "new-failure"}}},
		"A CronJob that keeps too much history":      {{all, append(usual, "nightly-1")}},
	}
	for heading, blocks := range e2e.Examples(t, "settings.md", "yaml") {
		_, testedAsSituation := situations[heading]
		needsKubelet := heading == "A Pushgateway behind a private CA"
		if testedAsSituation || needsKubelet {
			continue
		}
		if len(blocks) != len(recipes[heading]) {
			t.Fatalf("%q has %d values files, and %d are tested", heading, len(blocks), len(recipes[heading]))
		}
		for i, values := range blocks {
			for _, ns := range all {
				for _, object := range []client.Object{
					e2e.DuePod(ns, "old-failure"), f.Pod(ns, "old-success", f.Completed, f.Ago(f.Day)),
					f.Pod(ns, "new-failure", f.Crashed, f.Ago(7*time.Minute)), f.Pod(ns, "spot", f.ShutDown, f.Ago(6*time.Minute)),
					f.Job(ns, "job", f.Complete, f.Ago(11*time.Minute)),
					f.Job(ns, "nightly-1", f.GaveUp, f.Ago(4*f.Day), cronJobs[ns]),
					f.Job(ns, "nightly-2", f.Complete, f.Ago(time.Minute), cronJobs[ns]),
				} {
					inBackground := client.PropagationPolicy(metav1.DeletePropagationBackground)
					e2e.Check(t, client.IgnoreNotFound(w.Delete(t.Context(), object, inBackground)))
					w.Have(object)
				}
			}
			values = strings.ReplaceAll(values, "http://pushgateway.monitoring:9091", gateway.URL)
			file := e2e.WriteFile(t, "values.yaml", values)
			sh.Do("helm", "upgrade", "--install", "pod-cleanup", e2e.Chart, "--namespace", ops, "--values", file,
				"--set=prometheusRule.enabled=false") // this cluster has no such kind
			log, _ := runAs(w, ops, "pod-cleanup").Exits(0).Log()
			alerts := strings.Contains(sh.Do("helm", "template", e2e.Chart, "--values", file), "kind: PrometheusRule")
			pushed := pushes.Swap(0) == 1
			wantMetrics := heading == "Metrics and alerts"
			if pushed != wantMetrics || alerts != wantMetrics {
				t.Errorf("%s: it pushed: %v, and it has alerts: %v", heading, pushed, alerts)
			}
			if heading == "A NetworkPolicy" {
				checkNetworkPolicy(w, ops)
			}
			var got, want []string
			for _, r := range log.With("deleted") {
				got = append(got, r.Namespace+"/"+r.Name)
			}
			for _, namespace := range recipes[heading][i].namespaces {
				for _, name := range recipes[heading][i].deleted {
					want = append(want, namespace+"/"+name)
				}
			}
			e2e.SameNames(t, heading, got, want...)
		}
		delete(recipes, heading)
	}
	if len(recipes) > 0 {
		t.Errorf("not in the manual: %v", recipes)
	}
}

// No test cluster enforces a policy, so this checks that it is there, and is for the pods of the runs.
func checkNetworkPolicy(w *e2e.World, namespace string) {
	var policy networkingv1.NetworkPolicy
	var cronJob batchv1.CronJob
	for _, object := range []client.Object{&policy, &cronJob} {
		e2e.Check(w.T, w.Get(w.T.Context(), client.ObjectKey{Namespace: namespace, Name: "pod-cleanup"}, object))
	}
	selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
	e2e.Check(w.T, err)
	choosesRuns := !selector.Empty() && selector.Matches(labels.Set(cronJob.Spec.JobTemplate.Spec.Template.Labels))
	hasOnlyEgress := len(policy.Spec.PolicyTypes) == 2 && len(policy.Spec.Ingress) == 0 && len(policy.Spec.Egress) == 1
	if !choosesRuns || !hasOnlyEgress {
		w.T.Errorf("the policy is %+v", policy.Spec)
	}
}
