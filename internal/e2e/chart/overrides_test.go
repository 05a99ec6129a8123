//go:build cluster

package chart

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestOverridesMeanTheSameFromEverySource(t *testing.T) {
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	pay, ci := w.Namespace("pay-eu"), w.Namespace("ci", f.Labelled("pod-cleanup/purpose", "ci"))
	for _, ns := range []string{w.NS, pay, ci} {
		w.Have(e2e.DuePod(ns, "crashed"), f.Job(ns, "done", f.Complete, f.Ago(11*time.Minute)))
		w.Have(e2e.DuePod(ns, "forever", f.Annotated("pod-cleanup/ttl", "never"), f.Labelled("tier", "web")))
	}
	const list = `
- name: payments
  namespaces: ["*-pay-*"]
  pods: {failedTTL: 7d}
- name: ci
  namespaceSelector: pod-cleanup/purpose=ci
  jobs: {succeededTTL: 10m}
- name: web
  labelSelector: tier in (web, api)
  maxTTL: 0
`
	asJSON, err := yaml.YAMLToJSON([]byte(list))
	e2e.Check(t, err)
	for source, env := range map[string][]string{
		"YAML":          {"CLEANUP_OVERRIDES=" + list},
		"JSON":          {"CLEANUP_OVERRIDES=" + string(asJSON)},
		"a values file": environment(h.render("--values", e2e.WriteFile(t, "values.yaml", "overrides:"+list)).pod()),
		"--set": environment(h.render(
			"--set=overrides[0].name=payments,overrides[0].namespaces={*-pay-*},overrides[0].pods.failedTTL=7d",
			"--set=overrides[1].name=ci,overrides[1].namespaceSelector=pod-cleanup/purpose=ci",
			"--set=overrides[1].jobs.succeededTTL=10m",
			`--set=overrides[2].name=web,overrides[2].labelSelector=tier in (web\, api),overrides[2].maxTTL=0`).pod()),
	} {
		var got []string
		log := w.StartWith(env, "-n", w.Prefix+"*", "--dry-run", "-o", "json").Ends(0, e2e.Counts{Deleted: 4})
		for _, r := range log.With("would delete") {
			got = append(got, strings.TrimSpace(strings.TrimPrefix(r.Namespace, w.Prefix)+"/"+r.Name+" "+r.Override))
		}
		e2e.SameNames(t, source, got, "a/crashed", "a/forever web", "ci/crashed ci", "ci/done ci")
	}
	explained := w.Start(nil, "explain", pay+"/crashed", "-o", "json", "--overrides", list).Exits(0)
	row := e2e.ParseJSON[[]e2e.Row](t, explained.Stdout.String())[0]
	e2e.Contains(t, row.Override+": "+row.Why, "payments: ", "7d", "pods.failedTTL", "override payments")
	e2e.Contains(t, w.Start(nil, "--overrides", list, "--overrides", "[]").Exits(2).Stderr.String(), "give only one")
}

func TestHelmAndTheBinaryAgreeOnOverrides(t *testing.T) {
	var most strings.Builder
	for i := range 199 {
		fmt.Fprintf(&most, "{name: team-%d, namespaces: [a]}, ", i)
	}
	const b = "{name: b, namespaces: [a], "
	// Each entry follows a good one. The other two fields are parts of each refusal.
	cases := []struct{ entry, binary, helm string }{
		{"{name: 7, namespaces: 'A, b,', pods: , jobs: {failedTTL: '', pendingTTL: 300s}}", good, good},
		{`{name: "$(é) \"", labelSelector: 'a>1', owners: [], finishedOwners: a.b, maxTTL: }`, good, good},
		{"{name: ' " + strings.Repeat("x", 63) + " ', namespaces: [a], pods: '', maxTTL: 0}", good, good},
		{most.String(), good, good},

		{most.String() + "{name: b, namespaces: [a]}", `201 ("b"): there are too many`, "got 201, want 200"},
		{b + "pod: {failedTTL: 1h}}", `2 ("b"): it can't have "pod"`, "'pod' not allowed"},
		{b + "pods: {failedTtl: 1h}}", `2 ("b"): it can't have "pods.failedTtl"`, "'failedTtl' not allowed"},
		{b + "pods: {threshold: 5}}", `2 ("b"): it can't have "pods.threshold"`, "'threshold' not allowed"},
		{b + "pods.failedTTL: 1h}", `2 ("b"): it can't have "pods.failedTTL`, "'pods.failedTTL' not allowed"},
		{b + "pods: 1h}", `2 ("b"): it can't have "pods"`, "such as {failedTTL: 7d}"},
		{b + "pods: {failedTTL: 3600}}", `2 ("b"): pods.failedTTL`, "/overrides/1/pods/failedTTL"},
		{b + "pods: {pendingTTL: 0}}", `2 ("b"): pods.pendingTTL`, "/overrides/1/pods/pendingTTL"},
		{b + "jobs: {pendingTTL: 5M0S0m}}", `2 ("b"): jobs.pendingTTL`, "/overrides/1/jobs/pendingTTL"},
		{b + "finishedOwners: [Secret]}", `2 ("b"): finishedOwners`, "/overrides/1/finishedOwners"},
		{"{name: b, namespaces: [''], labelSelector: a=b}", `2 ("b"): namespaces`, "/overrides/1/namespaces"},
		{"{name: b, namespaces: ['prod;dev']}", `2 ("b"): namespaces`, "/overrides/1/namespaces"},
		{"{name: b, labelSelector: {team: data}}", `2 ("b"): labelSelector`, "/overrides/1/labelSelector"},
		{"{name: b, labelSelector: [a=b]}", `2 ("b"): labelSelector`, "/overrides/1/labelSelector"},
		{"{name: b, maxTTL: 1d}", `2 ("b"): it would match everything`, "it would match everything"},
		{"{namespaces: [b]}", `2 (""): expected a name`, "missing property 'name'"},
		{"null", `2 (""): expected a name`, "want object"},

		{"{name: b, namespaces: [], labelSelector: ' '}", `2 ("b"): it would match everything`, onlyTheBinary},
		{"{name: ' A', namespaces: [b]}", `2 ("A"): an earlier entry`, onlyTheBinary},
		{"{name: b, labelSelector: a=b c=d}", `2 ("b"): labelSelector`, onlyTheBinary},
		{b + "pods: {pendingTTL: 1m}}", `2 ("b"): pods.pendingTTL`, onlyTheBinary},
	}
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	for _, c := range cases {
		list := "[{name: a, namespaces: [a]}, " + c.entry + "]"
		t.Logf("%.200s", list)
		values := "overrides: " + list
		refusal := "CLEANUP_OVERRIDES: entry " + c.binary
		direct := w.StartWith([]string{"CLEANUP_OVERRIDES=" + list}, "explain", w.NS)
		switch c.helm {
		case good:
			direct.Exits(0)
			w.StartWith(environment(h.renderValues(values).pod()), "explain", w.NS).Exits(0)
		case onlyTheBinary:
			e2e.Contains(t, direct.Exits(2).Stderr.String(), refusal)
			wantRefusedOnceInstalled(w, h.renderValues(values), refusal)
		default:
			e2e.Contains(t, direct.Exits(2).Stderr.String(), refusal)
			e2e.Contains(t, h.refusal(values), c.helm)
		}
	}
	quota := h.renderValues("{quotaHeadroom: 10, overrides: [{name: a, namespaces: [a], jobs: {failedTTL: 1d}}]}")
	w.StartWith(environment(quota.pod()), "explain", w.NS).Exits(0)
}
