package catalog

import (
	"slices"
	"strings"
	"time"
)

// DeployTool is a tool that would create a deleted pod or Job again, or expects to find it. An object belongs to the
// tool if it has any of the tool's labels, annotations or field managers.
//
// Labels that templates or controllers copy to other objects don't identify a tool. That rules out
// app.kubernetes.io/managed-by and app.kubernetes.io/instance, and the labels of kapp, Gardener, KubeVela
// and Spinnaker.
type DeployTool struct {
	Name                string
	Labels, Annotations []string
	Managers            []string // A name that ends in * is a prefix.
	// Hooks are the annotations that make the tool run an object as a hook, instead of keeping it in the cluster.
	Hooks []string
	// OnDemand is true if the tool creates nothing until someone runs it again.
	OnDemand bool
	// Note is a sentence that is shown to the user.
	Note string
}

// These two keys are ignored on a pod whose only hooks are tests, since no tool needs the pod of an earlier test.
const (
	HelmHook    = "helm.sh/hook"
	FluxRelease = "helm.toolkit.fluxcd.io/name"
)

const argoHook = "argocd.argoproj.io/hook"

// IsNoHook reports whether Argo CD treats an object as an ordinary one, although it has a hook annotation with that
// value.
func IsNoHook(value string) bool { return value == "Skip" || value == "crd-install" }

// Hooks is the entry of deployTools for every object that a tool has run as a hook.
const Hooks = "hooks"

// ToolIDs lists the entries that deployTools accepts.
func ToolIDs() []string {
	ids := []string{Hooks}
	for _, tool := range DeployTools {
		ids = append(ids, tool.ID())
	}
	return slices.Compact(ids)
}

// Kueue and Airflow can need a pod without owning it.
const (
	// Kueue counts the ownerless pods of a group, which have this finalizer, until the group finishes.
	KueueFinalizer = "kueue.x-k8s.io/managed"
	// A deferred task of Airflow's KubernetesPodOperator reads its pod only once it gets a worker again, and fails if
	// the pod has been deleted. The task then labels a pod that it leaves behind, unless it crashes first. Read in
	// apache/airflow at f161dda5de19, in patch_already_checked and trigger_reentry.
	AirflowPod         = "kubernetes_pod_operator"
	AirflowHasRead     = "already_checked"
	AirflowWaitsAtMost = 24 * time.Hour
)

// ID is the tool's name in the setting deployTools.
func (t DeployTool) ID() string { return strings.ToLower(strings.ReplaceAll(t.Name, " ", "")) }

// FindTool returns the first row with the ID, or an empty row if there is none.
func FindTool(id string) DeployTool {
	for _, tool := range DeployTools {
		if tool.ID() == id {
			return tool
		}
	}
	return DeployTool{}
}

// DeployTools lists the known tools. The first match is used, so a tool comes before any tool that it builds on.
var DeployTools = []DeployTool{{
	Name:   "Flux",
	Labels: values("kustomize.toolkit.fluxcd.io/name", "resourceset.fluxcd.controlplane.io/name"),
	// Read in fluxcd/pkg at e2cfd1a2: SetOwnerLabels.
}, {
	Name:   "Flux",
	Labels: values(FluxRelease),
	Hooks:  values(HelmHook),
	// Read in fluxcd/helm-controller at 0f61a86: originLabels.
}, {
	Name:        "Argo CD",
	Labels:      values("argocd.argoproj.io/instance"),
	Annotations: values("argocd.argoproj.io/tracking-id", argoHook),
	Hooks:       values(argoHook, HelmHook),
	// The second is the name of its program, which the API server records if it syncs with Replace=true.
	Managers: values("argocd-controller", "argocd-application-controller"),
	// Read in argoproj/argo-cd at 37ee0097cf: SetAppInstance.
}, {
	Name:        "Helm",
	OnDemand:    true,
	Annotations: values("meta.helm.sh/release-name", HelmHook),
	Hooks:       values(HelmHook),
	// Read in helm/helm at e9b85e4de: setMetadataVisitor.
}, {
	Name:        "Config Sync",
	Annotations: values("configmanagement.gke.io/managed"),
	// Read in GoogleContainerTools/kpt-config-sync at bd5fadf7e: SetConfigSyncMetadata.
}, {
	Name:        "Rancher",
	Note:        "k3s puts the same annotations on what it applies.",
	Annotations: values("objectset.rio.cattle.io/id", "objectset.rio.cattle.io/owner-gvk"),
	// Read in rancher/wrangler at 8238115: GetLabelsAndAnnotations.
}, {
	Name:     "Terraform",
	OnDemand: true,
	Managers: values("Terraform", "HashiCorp"),
	// Read in hashicorp/terraform-provider-kubernetes at 3a33fb6cc: providerConfigure.
}, {
	Name:     "Crossplane",
	Managers: values("provider-kubernetes/*", "crossplane-kubernetes-provider"),
	// Read in crossplane-contrib/provider-kubernetes at 350ef9a: ssaFieldOwner.
}, {
	Name:     "Pulumi",
	OnDemand: true,
	Managers: values("pulumi-kubernetes*", "pulumi-resource-kubernetes"),
	// Read in pulumi/pulumi-kubernetes at 94977969d: fieldManagerName.
}, {
	Name:        "kapp",
	OnDemand:    true,
	Annotations: values("kapp.k14s.io/identity"),
	// Read in carvel-dev/kapp at a89576c5: AddMod.
}, {
	Name:     "Tanka",
	OnDemand: true,
	Labels:   values("tanka.dev/environment"),
	Managers: values("tanka"),
	// Read in grafana/tanka at 9cbf25174: applyCtl.
}, {
	Name:        "kpt",
	OnDemand:    true,
	Annotations: values("config.k8s.io/owning-inventory"),
	// Read in kubernetes-sigs/cli-utils at 5895ad6: AddInventoryIDAnnotation.
}, {
	Name:     "Timoni",
	OnDemand: true,
	Labels:   values("instance.timoni.sh/name"),
	// Read in stefanprodan/timoni at 74ab9cc: ownerRef.
}, {
	Name:        "Kluctl",
	OnDemand:    true,
	Annotations: values("kluctl.io/deployment-item-dir"),
	// Read in kluctl/kluctl at b8269b5e: getCommonAnnotations.
}, {
	Name:        "PipeCD",
	Annotations: values("pipecd.dev/managed-by"),
	// Read in pipe-cd/pipecd at 7e228592b: addBuiltinAnnotations.
}, {
	Name:        "KubeVela",
	Annotations: values("app.oam.dev/last-applied-configuration"),
	// Read in kubevela/kubevela at 5a44b5f10: addLastAppliedConfigAnnotation.
}, {
	Name:     "kro",
	Managers: values("kro.run/applyset"),
	// Read in kubernetes-sigs/kro at 0302e659: applyResource.
}, {
	Name:     "ApplySet",
	OnDemand: true,
	Labels:   values("applyset.kubernetes.io/part-of"),
	// Read in kubernetes/kubectl at dee3483a3: LabelsForMember.
}, {
	Name:   "Kyverno",
	Labels: values("generate.kyverno.io/policy-name"),
	// Read in kyverno/kyverno at 111e07bbec: ManageLabels.
}, {
	Name:        "Gardener",
	Annotations: values("resources.gardener.cloud/origin"),
	// Read in gardener/gardener at b312835d17: merge.
}, {
	Name:        "Sveltos",
	Annotations: values("projectsveltos.io/hash"),
	// Read in projectsveltos/libsveltos at fe4f45b: UpdateResource.
}, {
	Name:   "Karmada",
	Labels: values("karmada.io/managed"),
	Note:   "Delete it in Karmada's control plane instead.",
	// Read in karmada-io/karmada at f8fdd02df: tryCreateOrUpdateWorkload.
}, {
	Name:        "Clusternet",
	Annotations: values("apps.clusternet.io/owned-by-description"),
	// Read in clusternet/clusternet at 19245ba: ApplyDescription.
}, {
	Name:   "MultiKueue",
	Labels: values("kueue.x-k8s.io/multikueue-origin"),
	Note:   "It removes this copy by itself once it has seen it finish.",
	// Read in kubernetes-sigs/kueue at ff69552e79: SyncJob.
}, {
	Name:   "Kratix",
	Labels: values("kratix.io/promise-name"),
	// Read in syntasso/kratix at ae170e22e9: determineWorkflowState.
}, {
	Name:   "vcluster",
	Labels: values("vcluster.loft.sh/managed-by"),
	Note: "Deleting it also deletes its virtual pod, whose real owner we can't see. Clean from inside the" +
		" virtual cluster.",
	// Read in loft-sh/vcluster at 487667546: SyncToHost.
}}
