package reference

import (
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/dev/memserver"
)

// This file draws namespaces, and who owns what.

// The kinds of owner that the settings may name.
const (
	awaitedKind = "Workflow.argoproj.io"
	listedKind  = "ScaledJob.keda.sh"
	unknownKind = "Thing.example.com"
	// rerunKind runs its Jobs again even after it has finished.
	rerunKind = "Restore.k8s.mariadb.com"
)

const namespaces = 30

// backlogNamespace has a quarter of the families. It has none of pod-cleanup's labels or annotations.
const backlogNamespace = "ci-0"

// A builder fills one namespace.
type builder struct {
	dice
	namespace string
	all       *[]memserver.Object
	cronJob   metav1.OwnerReference
}

func drawCluster(d dice, families int) *cluster {
	var all []memserver.Object
	for i := range namespaces {
		b := builder{dice: d, namespace: fmt.Sprint([]string{"ci-", "team-", "pay-"}[i%3], i/3), all: &all}
		b.addNamespace()
		b.cronJob = b.addOwner("CronJob.batch")
		n := families * 3 / 4 / (namespaces - 1)
		if b.namespace == backlogNamespace {
			n = families / 4
		}
		for range n {
			b.addFamily()
		}
	}
	return newCluster(all)
}

func (b builder) add(object memserver.Object, prefix string) {
	object.SetNamespace(b.namespace)
	object.SetName(fmt.Sprint(prefix, "-", len(*b.all)))
	object.SetUID(types.UID(fmt.Sprint("u", len(*b.all))))
	*b.all = append(*b.all, object)
}

func (b builder) addNamespace() {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: b.namespace, UID: types.UID(b.namespace)}}
	metav1.SetMetaDataLabel(&namespace.ObjectMeta, "purpose", pick(b.dice, "ci", "ci", "prod"))
	if b.namespace != backlogNamespace {
		b.addOwnKeys(&namespace.ObjectMeta, 6)
	}
	*b.all = append(*b.all, namespace)
	quotas := b.IntN(3)
	if b.namespace == backlogNamespace {
		quotas = 1
	}
	for range quotas {
		hard := resource.NewQuantity(int64(5+b.IntN(15)), resource.DecimalSI)
		quota := &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"count/jobs.batch": *hard}}}
		if b.oneIn(6) || b.namespace == backlogNamespace { // overview shows it as full
			quota.Status.Used = quota.Spec.Hard
		}
		if b.oneIn(5) && b.namespace != backlogNamespace { // one with scopes counts no Jobs
			quota.Spec.Scopes = []corev1.ResourceQuotaScope{"BestEffort"}
		}
		b.add(quota, "quota")
	}
}

// addOwner adds an object of another kind than pod or Job.
func (b builder) addOwner(kindAndGroup string, owners ...metav1.OwnerReference) metav1.OwnerReference {
	kind := schema.ParseGroupKind(kindAndGroup).WithVersion("v1")
	owner := &unstructured.Unstructured{}
	owner.SetGroupVersionKind(kind)
	owner.SetOwnerReferences(owners)
	// A workflow that is being retried still has its previous finish time.
	_ = unstructured.SetNestedStringMap(owner.Object, map[string]string{
		"phase": pick(b.dice, "Succeeded", "Failed", "Running"), "finishedAt": b.past().Format(time.RFC3339),
	}, "status")
	b.add(owner, pick(b.dice, "web1", "web2", "api"))
	return metav1.OwnerReference{
		APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: owner.GetName(), UID: owner.GetUID(),
	}
}

func (b builder) outsider() metav1.OwnerReference {
	kind := pick(b.dice, "ReplicaSet.apps", "ReplicationController", "StatefulSet.apps", "Job.batch.volcano.sh",
		awaitedKind, awaitedKind, awaitedKind, listedKind, unknownKind, rerunKind)
	if kind == "ReplicaSet.apps" {
		return b.addOwner(kind, b.addOwner("Deployment.apps"))
	}
	return b.addOwner(kind)
}

// referenceTo sometimes has the kind in lower case, which the garbage collector follows too.
func (b builder) referenceTo(owner memserver.Object) metav1.OwnerReference {
	reference := metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", Name: owner.GetName(), UID: owner.GetUID()}
	if _, isJob := owner.(*batchv1.Job); isJob {
		reference.APIVersion, reference.Kind = "batch/v1", "Job"
	}
	if b.oneIn(15) {
		reference.Kind = strings.ToLower(reference.Kind)
	}
	return reference
}

func (b builder) own(dependent memserver.Object, owner metav1.OwnerReference) {
	if metav1.GetControllerOf(dependent) == nil && !b.oneIn(10) {
		owner.Controller = new(true)
	}
	references := dependent.GetOwnerReferences()
	dependent.SetOwnerReferences(slices.Insert(references, b.IntN(len(references)+1), owner))
}

func (b builder) addFamily() {
	family := b.addMember(false)
	head := family[0]
	_, isJob := head.(*batchv1.Job)
	switch {
	case isJob && b.oneIn(3):
		b.own(head, b.cronJob)
	case b.oneIn(4):
		b.own(head, b.outsider())
	case b.oneIn(20): // its only owner is gone, or was replaced
		gone := pick(b.dice, b.outsider(), b.referenceTo(&batchv1.Job{}), b.referenceTo(&corev1.Pod{}))
		gone.UID = "gone-" + head.GetUID()
		b.own(head, gone)
		return
	}
	for range pick(b.dice, 0, 0, 0, 0, 1, 1, 2) {
		owner := pick(b.dice, family...)
		more := b.addMember(!b.oneIn(4))
		b.own(more[0], b.referenceTo(owner))
		if second := pick(b.dice, family...); second != owner && b.oneIn(3) {
			b.own(more[0], b.referenceTo(second))
		}
		family = append(family, more...)
	}
	if b.oneIn(12) {
		b.own(pick(b.dice, family...), b.outsider())
	}
}

// addMember adds a pod, or a Job and then its pods.
func (b builder) addMember(mustBeFinished bool) []memserver.Object {
	when := b.past()
	finished := []corev1.PodPhase{"Failed", "Failed", "Succeeded"}
	anyPhase := slices.Concat(finished, finished, []corev1.PodPhase{"Pending", "Pending", "Running", "Unknown"})
	pods := pick(b.dice, 0, 1, 1, 1, 2)
	switch n := b.IntN(20); {
	case mustBeFinished && n < 12:
		return []memserver.Object{b.addPod(pick(b.dice, finished...), when)}
	case mustBeFinished:
		return b.addJob(b.finishedJob(when), pods, finished, when)
	case n < 8:
		return []memserver.Object{b.addPod(pick(b.dice, anyPhase...), when)}
	case n < 15:
		return b.addJob(b.finishedJob(when), pods, pick(b.dice, finished, finished, finished, finished, anyPhase), when)
	case n < 17:
		return b.addJob(b.unfinishedJob(when, pods), pods, anyPhase, b.past())
	}
	return b.addPendingJob(pods, when)
}

// addPendingJob adds a Job whose pods are all Pending. Half of the time they have a schedulingGroup, and no node.
func (b builder) addPendingJob(pods int, when time.Time) []memserver.Object {
	job := b.unfinishedJob(when.Add(-pick(b.dice, 0, time.Hour)), pods)
	family := b.addJob(job, pods, []corev1.PodPhase{"Pending"}, when)
	if b.oneIn(2) {
		b.schedule(job)
		for _, member := range family[1:] {
			spec := &member.(*corev1.Pod).Spec
			spec.SchedulingGroup, spec.NodeName = &corev1.PodSchedulingGroup{PodGroupName: new("group")}, ""
		}
	}
	return family
}

func (b builder) addPod(phase corev1.PodPhase, when time.Time) *corev1.Pod {
	pod := b.pod(phase, when)
	b.add(pod, "p")
	return pod
}

func (b builder) addJob(job *batchv1.Job, pods int, phases []corev1.PodPhase, when time.Time) []memserver.Object {
	b.add(job, "j")
	family := []memserver.Object{job}
	for range pods {
		pod := b.addPod(pick(b.dice, phases...), pick(b.dice, when, when, when, b.past()))
		if !b.oneIn(10) { // a Job with a manual selector gives no such label
			pod.Labels[batchv1.ControllerUidLabel] = string(job.UID)
		}
		b.own(pod, b.referenceTo(job))
		if metav1.GetControllerOf(pod) != nil && b.oneIn(15) {
			b.own(pod, b.addOwner("PodGroup.scheduling.k8s.io", b.referenceTo(job)))
		}
		family = append(family, pod)
	}
	return family
}
