//go:build cluster && monitoring

package chart

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/e2e"
)

func TestTheAlerts(t *testing.T) {
	h := newHelm(t)
	recipe := e2e.WriteFile(t, "values.yaml", e2e.Examples(t, "settings.md", "yaml")["Metrics and alerts"][0])
	rulesFor := func(args ...string) string {
		var rule struct{ Spec json.RawMessage }
		text := h.render(append(args, "--values", recipe, "--show-only=templates/prometheusrule.yaml")...).text
		e2e.Check(t, yaml.Unmarshal([]byte(text), &rule))
		e2e.Contains(t, text, "release: prometheus")
		return e2e.WriteFile(t, "rules.yaml", string(rule.Spec))
	}
	h.Do("promtool", "check", "rules", rulesFor(`--set-literal=pushgateway.job=a"} or {b\`))
	tests := filepath.Join(filepath.Dir(rulesFor()), "alerts.yaml")
	e2e.Check(t, os.WriteFile(tests, []byte(e2e.ReadFile(t, "testdata/alerts.yaml")), 0o600))
	h.Do("promtool", "test", "rules", tests)
	e2e.Contains(t, e2e.ReadFile(t, rulesFor()), `"severity":"critical"`)
	e2e.Contains(t, e2e.ReadFile(t, rulesFor("--set=prometheusRule.severity=")), `"severity":"warning"`)
	for _, quiet := range []string{"--set=dryRun=True", "--set=suspend=true"} {
		e2e.Contains(t, h.Do("promtool", "check", "rules", rulesFor(quiet)), " 0 rules found")
	}
	if text := h.render("--set=history.enabled=false").text; strings.Contains(text, "PrometheusRule") ||
		strings.Contains(text, "ConfigMap") {
		t.Error("the rule or the dashboard is on by default")
	}
}
