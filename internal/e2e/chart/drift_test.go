//go:build cluster

package chart

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/e2e"
)

// tree is a YAML or JSON mapping.
type tree map[string]json.RawMessage

func parseTree(text []byte) (t tree) {
	_ = yaml.Unmarshal(text, &t) // nil for what is no mapping
	return t
}

// leaves pairs each value that the schema names with its default in values.yaml.
func leaves(t *testing.T, path string, schema, values tree, found map[string]string) {
	properties := parseTree(schema["properties"])
	if properties == nil {
		return
	}
	if path == "" {
		delete(properties, "global") // a parent chart sets these two
		delete(properties, "enabled")
	}
	e2e.SameNames(t, "values.yaml against the schema, under ."+path, slices.Collect(maps.Keys(values)), slices.Collect(maps.Keys(properties))...)
	for key, value := range values {
		if found[path+key] = strings.Trim(string(value), `"[]`); key != "resources" {
			leaves(t, path+key+".", parseTree(properties[key]), parseTree(value), found)
		}
	}
}

func TestTheBinaryTheValuesTheSchemaAndTheManualAgree(t *testing.T) {
	t.Parallel()
	valuesFile, values := e2e.ReadFile(t, e2e.Chart+"/values.yaml"), map[string]string{}
	leaves(t, "", parseTree([]byte(e2e.ReadFile(t, e2e.Chart+"/values.schema.json"))), parseTree([]byte(valuesFile)), values)

	type row struct{ value, standard string }
	manual := map[string]row{}
	for _, m := range regexp.MustCompile("(?m)^\\| (?:`(.*?)` )?\\| `(CLEANUP_\\w+)` \\| (?:`(.*?)`)?").FindAllStringSubmatch(e2e.ReadFile(t, e2e.Repository+"/docs/settings.md"), -1) {
		manual[m[2]] = row{m[1], m[3]}
	}
	var names []string
	for _, v := range config.Variables() {
		names = append(names, v.Name)
		row, want := manual[v.Name], v.Default
		if row.standard != v.Default {
			t.Errorf("%s: the default is %q, and the manual says %q", v.Name, v.Default, row.standard)
		}
		switch v.Name {
		case "CLEANUP_TIMEOUT": // it follows activeDeadlineSeconds
			continue
		case "CLEANUP_DRY_RUN":
			want = "false"
		}
		snake := regexp.MustCompile(`([a-z])\.?([A-Z])|\.`).ReplaceAllString(row.value, "${1}_$2")
		if got, ok := values[row.value]; !ok || got != want || "CLEANUP_"+strings.ToUpper(snake) != v.Name {
			t.Errorf("%s: the chart value %q is %q, want %q", v.Name, row.value, got, want)
		}
		key := row.value[strings.LastIndex(row.value, ".")+1:]
		if !regexp.MustCompile(`(?m)^ *#.*\n *` + key + `:`).MatchString(valuesFile) {
			t.Errorf("%s has no comment in values.yaml", row.value)
		}
		// With the schema off, any text will do to follow a value to its variable.
		env := environment(helm{e2e.Shell{T: t, Kubeconfig: e2e.Shared.Kubeconfig}, "helm"}.render("--skip-schema-validation", "--set", row.value+"=x").pod())
		if !slices.Contains(env, v.Name+"=x") {
			t.Errorf("%s doesn't reach %s: %v", row.value, v.Name, env)
		}
	}
	e2e.SameNames(t, "the manual's variables", slices.Collect(maps.Keys(manual)), names...)
}
