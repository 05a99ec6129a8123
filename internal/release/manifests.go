package release

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"

	"pod-cleanup/internal/config"
)

// MaxManifests is the size limit for a file of manifests, in bytes.
const MaxManifests = 64 << 20

const (
	renderHint = ": pass what helm template prints, as in: " +
		"helm template NAME CHART -n NAMESPACE -f values.yaml | pod-cleanup diff -f -"
	renderValuesHint = "it has %s, not the chart's manifests: pass its values through helm template, as in: " +
		"yq 'select(.kind == %q) | %s' FILE | helm template NAME CHART -n NAMESPACE -f - | pod-cleanup diff -f -"
)

// installer is a kind of object with which a GitOps tool installs a chart.
type installer struct {
	description, group, kind string
	// valuesPath is the path of the chart's values in the object, in the syntax of yq.
	valuesPath string
}

var installers = []installer{
	{"a Flux HelmRelease", "helm.toolkit.fluxcd.io", "HelmRelease", ".spec.values"},
	{"an Argo CD Application", "argoproj.io", "Application", ".spec.source.helm.valuesObject"},
}

// manifests collects the relevant objects in a file.
type manifests struct {
	releases []*Release
	// hasObjects is true once a document or item has a kind.
	hasObjects bool
	// installer is the kind of the last HelmRelease or Application, or nil if there is none.
	installer *installer
}

// FromManifests returns the only release in a YAML or JSON file. The file may have several documents, and lists.
func FromManifests(file []byte) (*Release, error) {
	if len(file) > MaxManifests {
		return nil, errors.New("it has more than 64 MiB: pass only the manifests of the pod-cleanup chart")
	}
	// A redirection in Windows PowerShell writes UTF-16.
	// Invalid bytes are replaced, so this can't fail.
	file, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err := config.CheckAliases(file); err != nil {
		return nil, err
	}
	var m manifests
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(file), 4096)
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = m.add(document, "")
		}
		if err != nil {
			return nil, fmt.Errorf("expected manifests in YAML or JSON: document %d: %w", number, err)
		}
	}
	switch {
	case len(m.releases) == 1:
		return m.releases[0], nil
	case len(m.releases) > 1:
		const problem = "it has %d CronJobs of pod-cleanup, such as %s and %s: pass the manifests of one release"
		return nil, fmt.Errorf(problem, len(m.releases), m.releases[0], m.releases[1])
	case m.installer != nil:
		return nil, fmt.Errorf(renderValuesHint, m.installer.description, m.installer.kind, m.installer.valuesPath)
	case m.hasObjects:
		return nil, errors.New("it has no CronJob of pod-cleanup" + renderHint)
	}
	return nil, errors.New("it has no manifests, and is empty or a values file" + renderHint)
}

// add processes one document or list item. The items of a CronJobList may omit their kind, so listKind is the kind of
// the enclosing list, if there is one.
func (m *manifests) add(document json.RawMessage, listKind string) error {
	var head struct {
		APIVersion, Kind string
		Items            []json.RawMessage
	}
	_ = json.Unmarshal(document, &head) // A document that is not an object has no kind, and is ignored.
	kind := cmp.Or(head.Kind, strings.TrimSuffix(listKind, "List"))
	m.hasObjects = m.hasObjects || kind != ""
	for _, known := range installers {
		if kind == known.kind && strings.HasPrefix(head.APIVersion, known.group+"/") {
			m.installer = &known
		}
	}
	mayBeInBatchGroup := head.APIVersion == "" || strings.HasPrefix(head.APIVersion, "batch/")
	switch {
	case strings.HasSuffix(kind, "List") && listKind == "":
		for _, item := range head.Items {
			if err := m.add(item, kind); err != nil {
				return err
			}
		}
	case kind == "CronJob" && mayBeInBatchGroup:
		r := &Release{}
		if err := json.Unmarshal(document, r); err != nil {
			return err
		}
		if r.isOurs() {
			m.releases = append(m.releases, r)
		}
	}
	return nil
}
