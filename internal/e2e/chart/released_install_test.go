//go:build cluster

package chart

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// valuesSince11 use every value that 1.1 added.
const valuesSince11 = `
concurrencyPolicy: Forbid
finishedOwners: [Workflow.argoproj.io]
pods: {pendingTTL: 1d}
jobs: {pendingTTL: 1h}
maxTTL: 7d
overrides:
  - {name: payments, namespaces: ["*-pay"], pods: {failedTTL: 7d}}
  - {name: ci, namespaceSelector: purpose=ci, pods: {failedTTL: 3d}}
  - {name: done, labelSelector: case=done, jobs: {succeededTTL: 10m}}
log: {level: debug}
prometheusRule: {enabled: true, severity: page}
dashboard: {enabled: true, labels: {folder: ops}}
extraVolumes: [{name: ca, configMap: {name: private-ca}}]
extraVolumeMounts: [{name: ca, mountPath: /ca}]
extraObjects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: private-ca}}
  - '{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-notes"}}'
`

// installation is a Helm release in a world's first namespace.
type installation struct {
	w    *e2e.World
	h    helm
	name string
}

func (i installation) helm(command string, args ...string) {
	i.w.T.Helper()
	i.h.Do("helm", append([]string{command, i.name, "--namespace", i.w.NS}, args...)...)
}

// effects lists what the values that are no settings have made in the cluster, one fact a line.
func (i installation) effects() (facts []string) {
	const line = `{"\n"}`
	for resource, template := range map[string]string{
		"cronjobs": "{..concurrencyPolicy}" + line + "{range ..volumes[*]}{@}" + line + "{end}" +
			"{range ..volumeMounts[*]}{@}" + line + "{end}",
		"configmaps": "{range .items[*].metadata}{.name} {.labels.grafana_dashboard} {.labels.folder}" +
			line + "{end}",
		"prometheusrules": "{range ..rules[*]}{.alert} {.labels.severity}" + line + "{end}",
	} {
		printed := i.h.Do("kubectl", "get", resource, "--namespace", i.w.NS, "--output=jsonpath="+template)
		facts = slices.AppendSeq(facts, strings.Lines(printed))
	}
	return facts
}

func TestAReleaseWithTheNewerValuesUpgrades(t *testing.T) {
	t.Parallel()
	rules := schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "PrometheusRule"}
	e2e.Check(t, e2e.Shared.AddKinds(rules))
	gateway := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(gateway.Close)

	e2e.WithEachRelease(t, "1.1.0", func(t *testing.T, release e2e.Release) {
		h := newHelm(t)
		w := e2e.WorldIn(t, e2e.Shared)
		ours := "namespaces: [" + w.NS + "]\npushgateway: {url: '" + gateway.URL + "'}\n"
		values := "--values=" + e2e.WriteFile(t, "values.yaml", valuesSince11+ours)
		checkInstallation(installation{w, h, w.Prefix + "pod-cleanup"}, release, values)
	})
}

func checkInstallation(i installation, release e2e.Release, values string) {
	t := i.w.T
	i.helm("install", release.Chart(t), values)
	made := i.effects()
	e2e.Contains(t, strings.Join(made, ""), "Forbid", `"configMap"`, `"/ca"`, "-notes", " 1 ops", " page")
	pod, permissions := podOf(i.w, i.w.NS, i.name), writes(i.w, i.name)

	for _, how := range []string{values, "--reuse-values"} {
		i.helm("upgrade", e2e.Chart, how)
		wantSettingsKept(t, how, pod, podOf(i.w, i.w.NS, i.name))
		e2e.SameNames(t, how+": permissions to write", writes(i.w, i.name), permissions...)
		e2e.Contains(t, strings.Join(i.effects(), ""), made...)
		i.helm("rollback", "1")
	}

	// A new image works under the released chart.
	i.w.Have(e2e.DuePod(i.w.NS, "due"), e2e.DuePod(i.w.NS, "patient", f.Annotated("pod-cleanup/ttl", "3d")))
	runAs(i.w, i.w.NS, i.name).Ends(0, e2e.Counts{Deleted: 1})
	i.helm("uninstall")
}
