package kube

import (
	"slices"
	"strings"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"pod-cleanup/internal/policy"
)

// maxText bounds free text from the cluster, in bytes, so that records stay small.
const maxText = 200

// recorder turns objects into records.
type recorder struct {
	selectors Selectors
	// The label keys that the selectors name: under our prefix, they are no misspelling.
	namespaceKeys, objectKeys []string
}

func newRecorder(selectors Selectors) *recorder {
	return &recorder{selectors, keysOf(selectors.Namespace), keysOf(selectors.Label)}
}

func keysOf(selector labels.Selector) (keys []string) {
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		keys = append(keys, r.Key())
	}
	return keys
}

func (rec *recorder) namespace(ns *corev1.Namespace) policy.Namespace {
	return policy.Namespace{
		Name:     ns.Name,
		Selected: rec.selectors.Namespace.Matches(labels.Set(ns.Labels)),
		Marks:    policy.ReadMarks(ns.Labels, ns.Annotations, rec.namespaceKeys...),
	}
}

// head records who an object is, and who owns it.
func head(kind policy.Kind, meta *metav1.ObjectMeta) *policy.Record {
	r := &policy.Record{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, UID: policy.UID(meta.UID)}
	r.Owners = slices.Grow(r.Owners, len(meta.OwnerReferences))
	for _, o := range meta.OwnerReferences {
		r.Owners = append(r.Owners, policy.Owner{
			Kind:       policy.OwnerKind(text(schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind().String())),
			Name:       text(o.Name),
			UID:        policy.UID(text(string(o.UID))),
			Controller: o.Controller != nil && *o.Controller,
		})
	}
	return r
}

// common records what Pods and Jobs have in common.
func (rec *recorder) common(kind policy.Kind, meta *metav1.ObjectMeta, managedBy policy.Manager, specTTL policy.StatedTTL) *policy.Record {
	r := head(kind, meta)
	r.Namespace = shared(r.Namespace)
	for i, o := range r.Owners {
		r.Owners[i].Kind, r.Owners[i].Name, r.Owners[i].UID = shared(o.Kind), shared(o.Name), shared(o.UID)
	}
	r.ResourceVersion, r.Deleting = meta.ResourceVersion, meta.DeletionTimestamp != nil
	r.FailsLabelSelector = !rec.selectors.Label.Matches(labels.Set(meta.Labels))
	if slices.Contains(meta.Finalizers, metav1.FinalizerOrphanDependents) {
		r.Propagation = policy.Orphan
	} else if slices.Contains(meta.Finalizers, metav1.FinalizerDeleteDependents) {
		r.Propagation = policy.Foreground
	}
	marks := policy.ReadMarks(meta.Labels, meta.Annotations, rec.objectKeys...)
	marks.ManagedBy, marks.SpecTTL, marks.DeployTool = managedBy, specTTL, deployTool(kind, meta)
	if r.Deleting {
		marks.Finalizers = policy.Finalizers(text(strings.Join(meta.Finalizers, ", ")))
	}
	if marks != (policy.Marks{}) {
		r.Marks = new(marks)
	}
	return r
}

// shared lets records that are read close together hold one copy of a text.
func shared[T ~string](s T) T { return unique.Make(s).Value() }

// text bounds free text.
func text(s string) string {
	if len(s) > maxText {
		return strings.ToValidUTF8(s[:maxText], "") + "..."
	}
	return s
}

// latest is the latest of the times that it has been shown.
type latest struct{ time.Time }

// see reports whether t is a real time. A container that never ran has null or 1970.
func (l *latest) see(t *metav1.Time) bool {
	if t == nil || t.Unix() <= 0 {
		return false
	}
	if t.After(l.Time) {
		l.Time = t.UTC()
	}
	return true
}

// seeLastWrite stands in for a missing finish time. The last status write came
// no earlier than the end, whereas the creation time alone may be a month before.
func (l *latest) seeLastWrite(meta *metav1.ObjectMeta, start *metav1.Time) {
	l.see(&meta.CreationTimestamp)
	l.see(start)
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" {
			l.see(entry.Time)
		}
	}
}
