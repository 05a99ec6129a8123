//go:build cluster && monitoring

package chart

import (
	"net/url"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

type dashboard struct {
	Panels []struct {
		Title   string
		Targets []struct{ Expr, LegendFormat string }
	}
}

func TestEachQueryOfTheDashboardHasData(t *testing.T) {
	w := e2e.NewWorld(t)
	gateway, _ := w.StartPushgateway()
	prometheus, release := w.StartPrometheus(gateway), w.Prefix+"pod-cleanup"
	w.AddDuePods(w.NS, 5)
	w.Have(f.Job(w.NS, "j", f.Complete, f.Ago(f.Day)))
	w.Run("DRY_RUN=false", "NAMESPACES=none-*", "PUSHGATEWAY_URL="+gateway.String()).Exits(0) // another release
	e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}.Do("helm", "install", release, e2e.Chart, "--namespace", w.NS,
		"--set=dashboard.enabled=true,dashboard.labels.team=1,maxDeletions=2,namespaces={"+w.NS+"}",
		"--set=pushgateway.url="+gateway.String(), `--set-literal=pushgateway.job=a"} b\`)
	runAs(w, w.NS, release).Ends(0, e2e.Counts{Deleted: 2, Remaining: 3})

	var installed corev1.ConfigMap
	e2e.Check(t, w.Get(t.Context(), client.ObjectKey{Namespace: w.NS, Name: release + "-dashboard"}, &installed))
	if installed.Labels["grafana_dashboard"] != "1" || installed.Labels["team"] != "1" {
		t.Errorf("labels = %v", installed.Labels)
	}
	var got []string
	for _, panel := range e2e.ParseJSON[dashboard](t, installed.Data[w.NS+"_"+release+".json"]).Panels {
		for _, target := range panel.Targets {
			var answer string
			e2e.Await(t, target.Expr+" has data", func() bool {
				answer = e2e.Get(prometheus.String() + "/api/v1/query?query=" + url.QueryEscape(target.Expr))
				return strings.Contains(answer, `"value":`)
			})
			_, value, _ := strings.Cut(answer[strings.LastIndex(answer, `"value":`):], `,"`)
			value, _, _ = strings.Cut(value, `"`)
			if target.LegendFormat != "" {
				got = append(got, target.LegendFormat+" "+value)
			} else if seconds := e2e.ParseJSON[float64](t, value); seconds < 0 || seconds > 600 {
				t.Errorf("%s: %v", panel.Title, seconds)
			}
		}
	}
	e2e.SameNames(t, "values", got, "due, but not deleted yet 3", "not looked at yet 0", "could not be deleted 0",
		"{{namespace}} 4", "{{reason}} 1", "{{namespace}} 2", "{{kind}}, {{outcome}} 2")
}
