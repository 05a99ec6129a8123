package facts

import (
	"slices"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxText bounds free text from the cluster, in bytes, so that records stay small.
const maxText = 200

// Keys has the labels and pod fields that selectors name. A record keeps no others, which saves memory.
type Keys map[string]bool

// Namespace converts a Kubernetes Namespace into the facts that we keep about it.
func (k Keys) Namespace(ns *corev1.Namespace) *Namespace {
	return &Namespace{Name: ns.Name, Metadata: k.metadata(&ns.ObjectMeta)}
}

// common records what Pods and Jobs have in common.
func (k Keys) common(kind Kind, meta *metav1.ObjectMeta) *Record {
	r := &Record{Owners: ownersOf(meta.OwnerReferences), Metadata: k.metadata(meta), Version: Version{
		Kind:            kind,
		Namespace:       meta.Namespace,
		Name:            meta.Name,
		UID:             UID(meta.UID),
		ResourceVersion: meta.ResourceVersion,
		Deleting:        meta.DeletionTimestamp != nil,
		Orphans:         slices.Contains(meta.Finalizers, metav1.FinalizerOrphanDependents),
		Foreground:      slices.Contains(meta.Finalizers, metav1.FinalizerDeleteDependents),
	}}
	// Controllers copy a deploy tool's labels and annotations to their dependents, so these count only on an object
	// with no owner.
	if len(r.Owners) == 0 {
		r.Metadata.DeployTools, r.Metadata.HookOf = deployTools(kind, meta)
	}
	if r.Deleting {
		r.Metadata.Finalizers = Text(strings.Join(meta.Finalizers, ", "))
	}
	return r
}

// Text makes free text from the cluster short, and safe to print.
func Text(s string) string { return Sanitize(s, maxText) }

// Sanitize truncates a text to a number of bytes, and replaces each character that a terminal would act on with a
// space.
func Sanitize(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "..."
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar {
			return ' '
		}
		return r
	}, s)
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier returns the earlier of two times. The zero time means that none is known.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// lastSecond is in the year 9000, so that a time and any TTL still fit the four digits of RFC 3339.
const lastSecond = 221_845_392_000

// timeOf returns the zero time if no time was set. A container that never ran has null or the year 1970.
func timeOf(t *metav1.Time) time.Time {
	if t == nil || t.Unix() <= 0 {
		return time.Time{}
	}
	return time.Unix(min(t.Unix(), lastSecond), 0).UTC()
}

// lastWrite is used in place of a missing finish time. The last write to the status came no earlier than the finish,
// whereas the creation may have been a month before.
func lastWrite(meta *metav1.ObjectMeta, start *metav1.Time) time.Time {
	at := Later(timeOf(&meta.CreationTimestamp), timeOf(start))
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" {
			at = Later(at, timeOf(entry.Time))
		}
	}
	return at
}
