package kube

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"pod-cleanup/internal/policy"
)

const (
	// maxText bounds free text from the cluster, in bytes, so that records stay small.
	maxText = 200
	// maxShared bounds the tables of shared values. Lists are sorted, so repeats come close together.
	maxShared = 8192
)

// recorder turns objects into records, and lets records share what they have in common.
type recorder struct {
	selectors Selectors
	// The label keys that the selectors name: under our prefix, they are no misspelling.
	namespaceKeys, objectKeys []string
	texts                     shared[string]
	marks                     shared[policy.Marks]
	owners                    shared[[1]policy.Owner]
}

func newRecorder(selectors Selectors) *recorder {
	return &recorder{
		selectors, keysOf(selectors.Namespace), keysOf(selectors.Label),
		shared[string]{}, shared[policy.Marks]{}, shared[[1]policy.Owner]{},
	}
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

// common records what Pods and Jobs have in common.
func (rec *recorder) common(kind policy.Kind, meta *metav1.ObjectMeta, managedBy policy.Manager, specTTL policy.StatedTTL) *policy.Record {
	r := &policy.Record{
		Kind:               kind,
		Namespace:          rec.share(meta.Namespace),
		Name:               meta.Name,
		UID:                policy.UID(meta.UID),
		ResourceVersion:    meta.ResourceVersion,
		Deleting:           meta.DeletionTimestamp != nil,
		FailsLabelSelector: !rec.selectors.Label.Matches(labels.Set(meta.Labels)),
	}
	if slices.Contains(meta.Finalizers, metav1.FinalizerOrphanDependents) {
		r.Propagation = policy.Orphan
	} else if slices.Contains(meta.Finalizers, metav1.FinalizerDeleteDependents) {
		r.Propagation = policy.Foreground
	}
	for _, o := range meta.OwnerReferences {
		kind := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind().String()
		r.Owners = append(r.Owners, policy.Owner{
			Kind:       policy.OwnerKind(rec.share(kind)),
			Name:       rec.text(o.Name),
			UID:        policy.UID(rec.share(string(o.UID))),
			Controller: o.Controller != nil && *o.Controller,
		})
	}
	if len(r.Owners) == 1 { // as nearly always, and then most have siblings
		r.Owners = rec.owners.get([1]policy.Owner(r.Owners))[:]
	}
	marks := policy.ReadMarks(meta.Labels, meta.Annotations, rec.objectKeys...)
	marks.ManagedBy, marks.SpecTTL, marks.DeployTool = managedBy, specTTL, deployTool(kind, meta)
	if r.Deleting {
		marks.Finalizers = policy.Finalizers(rec.text(strings.Join(meta.Finalizers, ", ")))
	}
	if marks != (policy.Marks{}) {
		r.Marks = rec.marks.get(marks)
	}
	return r
}

func (rec *recorder) share(s string) string { return *rec.texts.get(s) }

// text bounds and shares free text.
func (rec *recorder) text(s string) string {
	if len(s) > maxText {
		s = strings.ToValidUTF8(s[:maxText], "") + "..."
	}
	return rec.share(s)
}

// shared hands out one copy of each value that it has seen lately.
type shared[T comparable] map[T]*T

func (s shared[T]) get(value T) *T {
	if s[value] == nil {
		if len(s) == maxShared {
			clear(s)
		}
		s[value] = new(value)
	}
	return s[value]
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
