package reference

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// This file writes settings in each form of settings.md: a chart value, an environment variable and a flag.

var listSettings = []string{"namespaces", "excludeNamespaces", "owners", "finishedOwners", "deployTools", "causes"}

// document is some settings as a values file has them.
type document map[string]json.RawMessage

func toJSON[T any](value T) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func (v values) document() document {
	top, groups := document{}, map[string]document{}
	for key, text := range v {
		value := toJSON(text)
		if slices.Contains(listSettings, key) {
			value = toJSON(append([]string{}, items(text)...))
		}
		if key == "pods.stayWithJob" {
			value = toJSON(text == "true")
		}
		group, inner, nested := strings.Cut(key, ".")
		if !nested {
			top[key] = value
			continue
		}
		if groups[group] == nil {
			groups[group] = document{}
		}
		groups[group][inner] = value
		top[group] = toJSON(groups[group])
	}
	return top
}

func (s settings) overridesJSON() json.RawMessage {
	entries := []document{}
	for _, entry := range s.overrides {
		entries = append(entries, entry.document())
	}
	return toJSON(entries)
}

func (s settings) valuesFile() []byte {
	file := s.document()
	file["overrides"] = s.overridesJSON()
	return toJSON(file)
}

func (s settings) String() string { return string(s.valuesFile()) }

var wordStart = regexp.MustCompile(`([a-z])\.?([A-Z])|\.`)

func flagOf(key string) string { return strings.ToLower(wordStart.ReplaceAllString(key, "$1-$2")) }

// flags passes the overrides as YAML. The environment variable has them as JSON.
func (s settings) flags() (flags []string) {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		if key == "pods.stayWithJob" { // a boolean flag takes its value only after =
			flags = append(flags, "--"+flagOf(key)+"="+s.values[key])
		} else if s.values[key] != "" {
			flags = append(flags, "--"+flagOf(key), s.values[key])
		}
	}
	overrides, _ := yaml.JSONToYAML(s.overridesJSON())
	return append(flags, "--overrides="+string(overrides))
}

func (s settings) variables() []corev1.EnvVar {
	env := []corev1.EnvVar{{Name: "CLEANUP_DRY_RUN", Value: "false"},
		{Name: "POD_CLEANUP_HISTORY", Value: releaseName + "-history"},
		{Name: "CLEANUP_OVERRIDES", Value: string(s.overridesJSON())}}
	for key, value := range s.values {
		name := "CLEANUP_" + strings.ToUpper(strings.ReplaceAll(flagOf(key), "-", "_"))
		env = append(env, corev1.EnvVar{Name: name, Value: value})
	}
	return env
}

// A release is a CronJob that has some settings.
type release struct{ *batchv1.CronJob }

const releaseName = "ops/pod-cleanup"

// byHand makes a release with no chart.
func (s settings) byHand(*testing.T) release {
	cronJob := &batchv1.CronJob{}
	cronJob.APIVersion, cronJob.Kind = "batch/v1", "CronJob"
	cronJob.Namespace, cronJob.Name, _ = strings.Cut(releaseName, "/")
	cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers = []corev1.Container{{Name: "pod-cleanup", Env: s.variables()}}
	return release{cronJob}
}

// named moves the release to NAMESPACE/NAME.
func (r release) named(name string) release {
	r.Namespace, r.Name, _ = strings.Cut(name, "/")
	return r
}

// byChart makes a release with helm template.
func (s settings) byChart(t *testing.T) release {
	if _, err := exec.LookPath("helm"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs helm, which make test fetches")
	}
	helm := exec.Command("helm", "template", "pod-cleanup", checkout+"/charts/pod-cleanup", "--namespace=ops",
		"--values=-", "--show-only=templates/cronjob.yaml")
	helm.Env = []string{"HOME=" + t.TempDir()}
	helm.Stdin = strings.NewReader(s.String())
	manifest, err := helm.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s\n%v", err, manifest, s)
	}
	cronJob := &batchv1.CronJob{}
	if err := yaml.Unmarshal(manifest, cronJob); err != nil {
		t.Fatal(err)
	}
	return release{cronJob}
}

// environment is what the release's container gets.
func (r release) environment() (env []string) {
	for _, v := range r.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Env {
		env = append(env, v.Name+"="+strings.ReplaceAll(v.Value, "$$", "$"))
	}
	return env
}

func (q request) flags() (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(q)) {
		if name != objectsKey {
			flags = append(flags, "--"+name)
		}
		flags = append(flags, q[name])
	}
	return flags
}
