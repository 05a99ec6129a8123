package config

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"pod-cleanup/internal/facts"
)

// Target is what explain is asked about.
type Target struct {
	Namespace string      // empty for all
	Name      string      // empty for all
	Kind      *facts.Kind // nil for both
}

// kinds are the words for a pod and a Job that kubectl takes.
var kinds = map[string]facts.Kind{
	"po": facts.Pod, "pod": facts.Pod, "pods": facts.Pod,
	"job": facts.Job, "jobs": facts.Job, "job.batch": facts.Job, "jobs.batch": facts.Job,
}

// ParseTargets reads explain's argument where no flag names a namespace, and returns what it may mean, to be tried in
// that order. So pod/NAME is an object in the namespace pod, if that has one, and else a pod in the context's.
func ParseTargets(text, contextNamespace string) (targets []Target, err error) {
	qualified, err := ParseTarget(text, "")
	if err == nil {
		targets = append(targets, qualified)
	}
	words := wordsOf(text)
	if strings.TrimSpace(text) == "" || (len(words) == 2 && isKind(words[0])) {
		asKubectl, err := parseIn(contextNamespace, words, text)
		return append(targets, asKubectl), err
	}
	return targets, err
}

// ParseTarget reads explain's argument: NAMESPACE[/[KIND/]NAME] or, where -n gave a namespace, [[KIND/]NAME].
func ParseTarget(text, namespace string) (Target, error) {
	if namespace == "" {
		return parseQualified(text)
	}
	name := strings.ToLower(strings.TrimSpace(namespace))
	if len(validation.IsDNS1123Label(name)) > 0 {
		return Target{}, fmt.Errorf("-n %.80q: explain takes the name of one namespace, or -A for all", namespace)
	}
	words := wordsOf(text)
	if len(words) > 1 && words[0] == name {
		words = words[1:]
	}
	return parseIn(name, words, text)
}

// ParseName reads NAMESPACE/NAME.
func ParseName(text string) (namespace, name string, err error) {
	t, err := parseQualified(text)
	if err != nil || t.Name == "" || strings.Count(text, "/") != 1 {
		return "", "", fmt.Errorf("%.200q: want NAMESPACE/NAME, such as ops/pod-cleanup", text)
	}
	return t.Namespace, t.Name, nil
}

func wordsOf(text string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(text), "/", " "))
}

func isKind(word string) bool {
	_, known := kinds[word]
	return known
}

// parseIn takes the words [[KIND] NAME], and the text that they came from.
func parseIn(namespace string, words []string, text string) (Target, error) {
	t := Target{Namespace: namespace}
	if len(words) == 2 && isKind(words[0]) {
		t.Kind, words = new(kinds[words[0]]), words[1:]
	}
	t.Name = strings.Join(words, "/")
	badName := t.Name != "" && len(validation.IsDNS1123Subdomain(t.Name)) > 0
	if badName || len(validation.IsDNS1123Label(namespace)) > 0 {
		const want = "NAMESPACE, NAMESPACE/NAME or pod/NAME -n NAMESPACE, such as shop/web-2mv"
		return t, fmt.Errorf("can't explain %.200q: want %s", text, want)
	}
	return t, nil
}

func parseQualified(text string) (Target, error) {
	namespace, rest, _ := strings.Cut(strings.ToLower(text), "/")
	return parseIn(strings.TrimSpace(namespace), wordsOf(rest), text)
}

// Covers reports whether the namespace is one that was asked about.
func (t Target) Covers(namespace string) bool { return t.Namespace == "" || t.Namespace == namespace }

// Matches reports whether the object is one that was asked about.
func (t Target) Matches(r *facts.Record) bool {
	named := t.Name == "" || r.Name == t.Name
	return t.Covers(r.Namespace) && named && (t.Kind == nil || r.Kind == *t.Kind)
}

// Noun is what a sentence calls the target's kind.
func (t Target) Noun() string {
	if t.Kind == nil {
		return "pod or Job"
	}
	return t.Kind.Noun()
}
