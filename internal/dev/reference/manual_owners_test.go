package reference

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// This file has owners.md: when a controller or a deploy tool needs an object.

func kindOf(owner metav1.OwnerReference) string {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().String()
}

func (r reading) lists(o *object, setting string, owner metav1.OwnerReference) bool {
	return r.listHas(o, setting, kindOf(owner))
}

func (r reading) neededPermanently(o *object) bool {
	needsIt := func(owner metav1.OwnerReference) bool { return r.ownerNeedsPermanently(o, owner) }
	return slices.ContainsFunc(o.GetOwnerReferences(), needsIt) || o.managedByAnother() || r.neededByDeployTool(o)
}

func (r reading) neededForNow(o *object) bool {
	hasNotFinished := func(owner metav1.OwnerReference) bool { return r.finishTimeOf(owner).IsZero() }
	return slices.ContainsFunc(r.finishedOwners(o), hasNotFinished) || o.hasKueueFinalizer() || o.unreadByAirflow()
}

func (r reading) ownerNeedsPermanently(o *object, owner metav1.OwnerReference) bool {
	switch kindOf(owner) {
	case "ReplicaSet.apps", "ReplicationController", "Job.batch":
		return false
	case "CronJob.batch": // its history is a protection of another level
		return false
	case "PodGroup.scheduling.k8s.io": // it keeps nothing that another owner controls
		return metav1.GetControllerOf(o) == nil
	}
	// A kind in both lists counts as in finishedOwners. If such an owner recreates its dependents, they are kept.
	if r.lists(o, "finishedOwners", owner) {
		return kindOf(owner) == rerunKind
	}
	return !r.lists(o, "owners", owner)
}

func (o *object) managedByAnother() bool {
	const kubernetes = "kubernetes.io/job-controller"
	return o.job != nil && ptr.Deref(o.job.Spec.ManagedBy, kubernetes) != kubernetes
}

func (o *object) hasKueueFinalizer() bool {
	return o.pod != nil && slices.Contains(o.pod.Finalizers, "kueue.x-k8s.io/managed")
}

func (o *object) unreadByAirflow() bool {
	if o.pod == nil || len(o.pod.OwnerReferences) > 0 || o.pod.Labels["kubernetes_pod_operator"] == "" {
		return false
	}
	since := o.finishTime()
	if o.podNeverStarted() {
		since = o.pendingSince()
	}
	return o.pod.Labels["already_checked"] == "" && !passed(since, day)
}

// A CronJob keeps only the Jobs of which it is the controller.
func (o *object) cronJob() *metav1.OwnerReference {
	if controller := metav1.GetControllerOf(o); controller != nil && kindOf(*controller) == "CronJob.batch" {
		return controller
	}
	return nil
}

// "Owners that finish"

func (r reading) finishedOwners(o *object) (owners []metav1.OwnerReference) {
	for _, owner := range o.GetOwnerReferences() {
		if r.lists(o, "finishedOwners", owner) && kindOf(owner) != rerunKind && kindOf(owner) != "CronJob.batch" {
			owners = append(owners, owner)
		}
	}
	return owners
}

// A pod that was not disrupted also waits for the owners of its Job.
func (r reading) finishedOwnersOfItsJobs(o *object) (owners []metav1.OwnerReference) {
	if o.pod == nil || !o.finished() || o.outcome() == disrupted {
		return nil
	}
	for _, job := range o.jobs() {
		if job.finished() && !r.outOfScope(job) {
			owners = append(owners, r.finishedOwners(job)...)
		}
	}
	return owners
}

// asDependent is the object as it counts for the pod or Job that owns it. That does not wait for the object's owners in
// finishedOwners, because an object with a second owner is not deleted with the first.
func (o *object) asDependent() *object {
	dependent := *o
	dependent.seenFromOwner = true
	return &dependent
}

func (r reading) finishedOwnersEnd(o *object) (end time.Time) {
	if o.seenFromOwner {
		return time.Time{}
	}
	for _, owner := range append(r.finishedOwners(o), r.finishedOwnersOfItsJobs(o)...) {
		end = latest(end, r.finishTimeOf(owner))
	}
	return end
}

// finishTimeOf is zero if the owner has no finish time, is being retried, is missing or was replaced.
func (r reading) finishTimeOf(owner metav1.OwnerReference) time.Time {
	found, _ := r.byUID[owner.UID].(*unstructured.Unstructured)
	if found == nil {
		return time.Time{}
	}
	status, _, _ := unstructured.NestedStringMap(found.Object, "status")
	if status["phase"] == "Running" {
		return time.Time{}
	}
	end, _ := time.Parse(time.RFC3339, status["finishedAt"])
	return end
}

// "Deploy tools"

const (
	helmRelease   = "meta.helm.sh/release-name"
	helmHook      = "helm.sh/hook"
	fluxKustomize = "kustomize.toolkit.fluxcd.io/name"
	fluxHelm      = "helm.toolkit.fluxcd.io/name"
	argoTracking  = "argocd.argoproj.io/tracking-id"
	argoHook      = "argocd.argoproj.io/hook"
)

// A toolKey is a label, annotation or field manager that shows that a tool applied an object. With asHook, that tool
// ran the object as a hook.
type toolKey struct {
	tool            string
	present, asHook bool
}

func (o *object) toolKeys() []toolKey {
	annotated := func(key string) bool { return o.GetAnnotations()[key] != "" }
	labelled := func(key string) bool { return o.GetLabels()[key] != "" }
	byTerraform := func(f metav1.ManagedFieldsEntry) bool { return f.Manager == "Terraform" }
	// On a Helm test pod, neither the hook annotation nor the label of the Flux release that ran it counts.
	isHelmTest := o.pod != nil && strings.TrimSpace(o.GetAnnotations()[helmHook]) == "test"
	return []toolKey{
		{tool: "helm", present: annotated(helmRelease), asHook: annotated(helmHook)},
		{tool: "helm", present: annotated(helmHook) && !isHelmTest, asHook: true},
		{tool: "flux", present: labelled(fluxHelm) && !isHelmTest, asHook: annotated(helmHook)},
		{tool: "flux", present: labelled(fluxKustomize)},
		{tool: "argocd", present: annotated(argoTracking), asHook: annotated(helmHook) || annotated(argoHook)},
		{tool: "argocd", present: annotated(argoHook), asHook: true},
		{tool: "terraform", present: slices.ContainsFunc(o.GetManagedFields(), byTerraform)},
	}
}

// These keys count only on an object with no owner, and the tool of each one must be allowed.
func (r reading) neededByDeployTool(o *object) bool {
	if len(o.GetOwnerReferences()) > 0 {
		return false
	}
	return slices.ContainsFunc(o.toolKeys(), func(m toolKey) bool {
		allowedAsHook := m.asHook && r.listHas(o, "deployTools", "hooks")
		return m.present && !allowedAsHook && !r.listHas(o, "deployTools", m.tool)
	})
}
