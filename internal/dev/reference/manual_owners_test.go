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

// This file has what owners.md says.

func kindOf(reference metav1.OwnerReference) string {
	return schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind().String()
}

func (r reading) lists(o *object, setting string, owner metav1.OwnerReference) bool {
	return slices.Contains(items(strings.ToLower(r.get(o, setting))), strings.ToLower(kindOf(owner)))
}

// needed says whether something other than a Job's CronJob needs the object.
// With later, it says whether that is still so once every owner in finishedOwners has finished.
func (r reading) needed(o *object, later bool) bool {
	// > A Job that is `managedBy` another controller stays, and so does a pod with Kueue's finalizer.
	if o.job != nil && ptr.Deref(o.job.Spec.ManagedBy, "kubernetes.io/job-controller") != "kubernetes.io/job-controller" {
		return true
	}
	if o.pod != nil && slices.Contains(o.pod.Finalizers, "kueue.x-k8s.io/managed") {
		return true
	}
	// > They count only on an object with no owner
	if len(o.GetOwnerReferences()) == 0 {
		// > An object that two tools have marked needs both in `deployTools`.
		unnamed := func(tool string) bool { return !slices.Contains(items(strings.ToLower(r.get(o, "deployTools"))), tool) }
		return slices.ContainsFunc(o.deployTools(), unnamed) || o.awaitsAirflow()
	}
	return slices.ContainsFunc(o.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		if r.awaits(o, owner) {
			return !later && r.endOf(owner).IsZero()
		}
		return r.keeps(o, owner)
	})
}

// > A pod of Airflow's KubernetesPodOperator with no owner stays until it has the label `already_checked`, or for a
// > day.
func (o *object) awaitsAirflow() bool {
	unread := o.GetLabels()["kubernetes_pod_operator"] != "" && o.GetLabels()["already_checked"] == ""
	return unread && o.finished() && !passed(o.finishTime(), day)
}

// > In `finishedOwners`, their children stay
// > A kind in both lists counts as in that one, except `CronJob.batch`.
func (r reading) awaits(o *object, owner metav1.OwnerReference) bool {
	return r.lists(o, "finishedOwners", owner) && kindOf(owner) != rerunKind && kindOf(owner) != "CronJob.batch"
}

func (r reading) keeps(o *object, owner metav1.OwnerReference) bool {
	switch kindOf(owner) {
	// > unless that is a ReplicaSet, a ReplicationController or a Job
	case "ReplicaSet.apps", "ReplicationController", "Job.batch":
		return false
	// > keeps nothing that another owner controls
	case "PodGroup.scheduling.k8s.io":
		return metav1.GetControllerOf(o) == nil
	case "CronJob.batch":
		return false
	}
	return !r.lists(o, "owners", owner) || r.lists(o, "finishedOwners", owner)
}

// > A CronJob keeps only the Jobs of which it is the controller
func (o *object) cronJob() *metav1.OwnerReference {
	if controller := metav1.GetControllerOf(o); controller != nil && kindOf(*controller) == "CronJob.batch" {
		return controller
	}
	return nil
}

func (r reading) isHistory(o *object) bool {
	return o.cronJob() != nil && !r.lists(o, "owners", *o.cronJob())
}

// > The children stay if the owner shows no end, is being retried, is missing, was replaced or can't be read.
func (r reading) endOf(owner metav1.OwnerReference) time.Time {
	found, _ := r.byUID[owner.UID].(*unstructured.Unstructured)
	if found == nil {
		return time.Time{}
	}
	phase, _, _ := unstructured.NestedString(found.Object, "status", "phase")
	text, _, _ := unstructured.NestedString(found.Object, "status", "finishedAt")
	if phase == "Running" {
		return time.Time{}
	}
	end, _ := time.Parse(time.RFC3339, text)
	return end
}

// > For a kind in `finishedOwners`, the TTL counts from the child's end or its owner's, whichever is later.
func (r reading) ownersEnd(o *object) (end time.Time) {
	for _, owner := range o.GetOwnerReferences() {
		if r.awaits(o, owner) {
			end = latest(end, r.endOf(owner))
		}
	}
	return end
}
