package kube

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/policy"
)

const helmHook = "helm.sh/hook"

// deployTools are the marks of tools that would create a deleted object again, or expect to find it.
// app.kubernetes.io/managed-by and app.kubernetes.io/instance are no marks: templates copy them everywhere.
var deployTools = []struct {
	name                policy.DeployTool
	labels, annotations []string
	managers            []string // one that ends in a slash is a prefix
}{
	{name: "Flux", labels: []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "resourceset.fluxcd.controlplane.io/name"}},
	{
		name:        "Argo CD",
		labels:      []string{"argocd.argoproj.io/instance"},
		annotations: []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/hook"},
		managers:    []string{"argocd-controller"},
	},
	{name: "Helm", annotations: []string{"meta.helm.sh/release-name", helmHook}},
	{name: "Config Sync", annotations: []string{"configmanagement.gke.io/managed"}},
	{name: "k3s or Rancher", annotations: []string{"objectset.rio.cattle.io/owner-gvk"}},
	{name: "Terraform", managers: []string{"Terraform", "HashiCorp"}},
	{name: "Crossplane", managers: []string{"provider-kubernetes/"}},
}

// deployTool names the tool whose mark is on the object, if there is one.
func deployTool(kind policy.Kind, meta *metav1.ObjectMeta) policy.DeployTool {
	labelled := func(key string) bool { return metav1.HasLabel(*meta, key) }
	annotated := func(key string) bool {
		value, ok := meta.Annotations[key]
		return ok && (key != helmHook || kind != policy.Pod || !onlyTests(value))
	}
	managed := func(manager string) bool {
		return slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == manager || (strings.HasSuffix(manager, "/") && strings.HasPrefix(entry.Manager, manager))
		})
	}
	for _, tool := range deployTools {
		if slices.ContainsFunc(tool.labels, labelled) || slices.ContainsFunc(tool.annotations, annotated) || slices.ContainsFunc(tool.managers, managed) {
			return tool.name
		}
	}
	return ""
}

// onlyTests reports whether Helm runs these hooks only for helm test, which never misses an earlier pod.
func onlyTests(hooks string) bool {
	events := policy.Items(hooks)
	return len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool { return event != "test" && event != "test-success" })
}
