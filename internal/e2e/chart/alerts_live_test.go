//go:build cluster && monitoring

package chart

import (
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

var prometheusRules = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "PrometheusRule"}

// The shared cluster has no CronJob controller, so the test writes the status. It drops each rule's "for", which
// TestWhenTheAlertsFire covers.
func TestTheAlertsWithARealKubeStateMetrics(t *testing.T) {
	e2e.Check(t, e2e.Shared.AddKinds(prometheusRules))
	w := e2e.NewWorld(t)
	exporter := w.StartKubeStateMetrics()
	sh, release := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, w.Prefix+"pod-cleanup"

	// The last run was due two hours ago. Read as UTC, the schedule would have one due an hour ago.
	lastDue := time.Now().Add(-2 * time.Hour).Truncate(time.Minute)
	const zone, offset = "Etc/GMT-1", 3600
	schedule := lastDue.In(time.FixedZone(zone, offset)).Format("4 15 * * *")
	sh.Do("helm", "install", release, e2e.Chart, "--namespace", w.NS, "--set-literal=schedule="+schedule,
		"--set=prometheusRule.enabled=true,timeZone="+zone)
	rules := sh.Do("kubectl", "get", "prometheusrules", release, "--namespace", w.NS, "--output=jsonpath={.spec}")
	rules = regexp.MustCompile(`"for":"\w+"`).ReplaceAllString(rules, `"for":"0s"`)
	prometheus := w.StartPrometheus(exporter, e2e.WriteFile(t, "rules.yaml", rules))

	cronJob := &batchv1.CronJob{}
	e2e.Check(t, w.Get(t.Context(), client.ObjectKey{Namespace: w.NS, Name: release}, cronJob))
	setStatus := func(started time.Time, succeeded *metav1.Time) {
		cronJob.Status = batchv1.CronJobStatus{LastScheduleTime: &metav1.Time{Time: started}, LastSuccessfulTime: succeeded}
		e2e.Check(t, w.Status().Update(t.Context(), cronJob))
	}
	endOf := func(start time.Time) *metav1.Time { return &metav1.Time{Time: start.Add(time.Minute)} }
	// Each step wants other alerts than the one before, so none passes on old samples.
	await := func(what string, want ...string) {
		e2e.Await(t, what, func() bool { return slices.Equal(firing(t, prometheus), want) })
	}
	yesterday := lastDue.Add(-f.Day)

	setStatus(lastDue, nil)
	await("a release that has never succeeded alerts", runsFailing)
	setStatus(lastDue, endOf(lastDue))
	await("a healthy one is quiet")
	setStatus(lastDue, endOf(yesterday))
	await("one whose last run failed alerts", runsFailing)
	setStatus(yesterday, endOf(yesterday))
	await("one that has missed a run alerts", runsNotStarting)
	setStatus(yesterday, nil)
	await("one with both troubles alerts", runsFailing, runsNotStarting)
	cronJob.Spec.Suspend = new(true)
	e2e.Check(t, w.Update(t.Context(), cronJob))
	await("a suspended one is quiet")
	e2e.Check(t, w.Delete(t.Context(), cronJob))
	await("a deleted one alerts", cronJobMissing)
}

// firing returns the names of the alerts that fire, sorted.
func firing(t *testing.T, prometheus *url.URL) (names []string) {
	type alert struct{ Labels struct{ Alertname string } }
	type answer struct{ Data struct{ Alerts []alert } }
	for _, a := range e2e.ParseJSON[answer](t, e2e.Get(prometheus.String()+"/api/v1/alerts")).Data.Alerts {
		names = append(names, a.Labels.Alertname)
	}
	slices.Sort(names)
	return names
}
