package reference

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// This file has what incident.md says of delete and its filters.

// A request has the flags of delete, by their names.
type request map[string]string

// objectsKey has its argument, such as jobs or pod/web-*.
const objectsKey = ""

// > `delete` deletes the finished pods or Jobs that match
func (q request) names(o *object) bool {
	kind, glob, _ := strings.Cut(cmp.Or(q[objectsKey], "pods"), "/")
	return strings.EqualFold(strings.TrimSuffix(kind, "s"), o.kind()) && matchesGlob(cmp.Or(glob, "*"), o.GetName())
}

// > An object must match one value of each filter that is given, and `<none>` means no node or no owner.
func (r reading) chooses(q request, o *object) bool {
	node := "<none>"
	if o.pod != nil {
		node = cmp.Or(o.pod.Spec.NodeName, node)
	}
	byCause := q["cause"] == "" || o.hasCause(q["cause"])
	byNode := q["node"] == "" || q["node"] == node || (node != "<none>" && matchesGlob(q["node"], node))
	return q.names(o) && selects(q["selector"], o.GetLabels()) && byCause && byNode &&
		(q["owner"] == "" || r.ownedBy(q["owner"], o))
}

// > `--owner` also matches indirect owners
func (r reading) ownedBy(pattern string, o *object) bool {
	owners := slices.Clone(o.GetOwnerReferences())
	if pattern == "<none>" {
		return len(owners) == 0
	}
	kind, name, _ := strings.Cut(pattern, "/")
	// > `--owner Job/import` also matches that Job itself
	if o.job != nil && name != "" {
		owners = append(owners, metav1.OwnerReference{Kind: "Job", Name: o.GetName()})
	}
	for i := 0; i < min(len(owners), 100); i++ { // owners may own each other
		if strings.EqualFold(owners[i].Kind, kind) && matchesGlob(cmp.Or(name, "*"), owners[i].Name) {
			return true
		}
		if owner := r.byUID[owners[i].UID]; owner != nil {
			owners = append(owners, owner.GetOwnerReferences()...)
		}
	}
	return false
}

// > A Job that matches `-l` is deleted with its pods, even if they lack the label. But a pod that has the key and fails
// > the selector protects its Job.
func (q request) contradictedBy(pod *object) bool {
	requirements, _ := parsedSelector(q["selector"]).Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		_, hasKey := pod.GetLabels()[r.Key()]
		return hasKey && !selects(r.String(), pod.GetLabels())
	})
}

// > It owns a pod or Job, other than a Job's own pods
func (o *object) ownsOthers() bool {
	return slices.ContainsFunc(o.children, func(child *object) bool {
		return o.pod != nil || child.job != nil || len(child.children) > 0
	})
}

// > What you choose with `delete`
func (r reading) requested(q request) set {
	olderThan, _ := parseTTL(cmp.Or(q["older-than"], "5m"))
	return r.where(func(o *object) bool {
		switch {
		case r.heldFromAll(o), !r.chooses(q, o), slices.ContainsFunc(o.taken(), q.contradictedBy):
			return false
		case o.jobRuns(), r.needed(o, false), o.ownsOthers(), r.annotationRuns(o), r.childsAnnotationRuns(o):
			return false
		}
		// > It, its Job or the owner that it awaited ended in the last five minutes, or within `--older-than`
		return passed(r.lastEnd(o), olderThan)
	})
}
