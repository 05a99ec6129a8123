package kube

import (
	"slices"

	"pod-cleanup/internal/policy"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// deployTools are the marks of tools that would create a deleted object again, or expect to find it.
// app.kubernetes.io/managed-by and app.kubernetes.io/instance are no marks: templates copy them everywhere.
var deployTools = []struct {
	name                          policy.DeployTool
	labels, annotations, managers []string
}{
	{name: "Flux", labels: []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "resourceset.fluxcd.controlplane.io/name"}},
	{
		name:        "Argo CD",
		labels:      []string{"argocd.argoproj.io/instance"},
		annotations: []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/hook"},
		managers:    []string{"argocd-controller"},
	},
	{name: "Helm", annotations: []string{"meta.helm.sh/release-name", "helm.sh/hook"}},
	{name: "Config Sync", annotations: []string{"configmanagement.gke.io/managed"}},
	{name: "k3s or Rancher", annotations: []string{"objectset.rio.cattle.io/owner-gvk"}},
	{name: "Terraform", managers: []string{"Terraform", "HashiCorp"}},
}

// deployTool names the tool whose mark is on the object, if there is one.
func deployTool(meta *metav1.ObjectMeta) policy.DeployTool {
	for _, tool := range deployTools {
		manages := func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(tool.managers, entry.Manager) }
		if hasAny(meta.Labels, tool.labels) || hasAny(meta.Annotations, tool.annotations) || slices.ContainsFunc(meta.ManagedFields, manages) {
			return tool.name
		}
	}
	return ""
}

func hasAny(set map[string]string, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := set[key]
		return ok
	})
}
