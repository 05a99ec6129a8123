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
	inValues := slices.Collect(maps.Keys(values))
	inSchema := slices.Collect(maps.Keys(properties))
	e2e.SameNames(t, "values.yaml against the schema, under ."+path, inValues, inSchema...)
	for key, value := range values {
		found[path+key] = strings.Trim(string(value), `"[]`)
		if key != "resources" {
			leaves(t, path+key+".", parseTree(properties[key]), parseTree(value), found)
		}
	}
}

func TestTheBinaryTheValuesAndTheSchemaAgree(t *testing.T) {
	h := newHelm(t)
	valuesFile := e2e.ReadFile(t, e2e.Chart+"/values.yaml")
	schemaFile := e2e.ReadFile(t, e2e.Chart+"/values.schema.json")
	values := map[string]string{}
	leaves(t, "", parseTree([]byte(schemaFile)), parseTree([]byte(valuesFile)), values)

	for _, v := range config.Variables() {
		if v.Key == "timeout" || string(v.Key) == "dryRun" { // the chart has its own default, and its own tests
			continue
		}
		if got, ok := values[string(v.Key)]; !ok || got != v.Default {
			t.Errorf("%s is %q in values.yaml, want %q", string(v.Key), got, v.Default)
		}
		key := string(v.Key)[strings.LastIndex(string(v.Key), ".")+1:]
		if !regexp.MustCompile(`(?m)^ *#.*\n *` + key + `:`).MatchString(valuesFile) {
			t.Errorf("%s has no comment in values.yaml", string(v.Key))
		}
		if v.IsYAML() { // it has its own tests
			continue
		}
		// With the schema off, any text shows which environment variable a value sets. A volume's size must be a
		// quantity.
		env := environment(h.render("--skip-schema-validation", "--set", string(v.Key)+"=7.5e7").pod())
		if !slices.Contains(env, v.Name+"=7.5e7") {
			t.Errorf("%s doesn't reach %s: %v", string(v.Key), v.Name, env)
		}
	}
}
