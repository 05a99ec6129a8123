package reference

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// This file has what the command delete selects: incident.md, "Delete now", and command-line.md, "Names" and "Filters".

// A request has the flags of delete, by their names.
type request map[string]string

// objectsKey has its argument, such as jobs or pod/web-*.
const objectsKey = ""

// An object must match one value of each filter that is given.
func (r reading) isSelected(q request, o *object) bool {
	byLabels := selects(q["selector"], o.GetLabels()) && !slices.ContainsFunc(o.deletedWithIt(), q.contradictedBy)
	byCause := q["cause"] == "" || o.hasCause(q["cause"])
	byNode := q["node"] == "" || o.isOnNode(q["node"])
	byOwner := q["owner"] == "" || r.ownedBy(q["owner"], o)
	return q.names(o) && byLabels && byCause && byNode && byOwner
}

func (q request) names(o *object) bool {
	kind, glob, _ := strings.Cut(cmp.Or(q[objectsKey], "pods"), "/")
	return strings.EqualFold(strings.TrimSuffix(kind, "s"), o.kind()) && matchesGlob(cmp.Or(glob, "*"), o.GetName())
}

func (o *object) isOnNode(globs string) bool {
	if o.pod == nil || o.pod.Spec.NodeName == "" {
		return o.pod != nil && globs == "<none>"
	}
	return matchesGlob(globs, o.pod.Spec.NodeName)
}

// Indirect owners match too.
func (r reading) ownedBy(pattern string, o *object) bool {
	owners := slices.Clone(o.GetOwnerReferences())
	if pattern == "<none>" {
		return len(owners) == 0
	}
	kind, name, _ := strings.Cut(pattern, "/")
	// Job/NAME also matches that Job itself.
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

// A pod that lacks the label is deleted with its Job, but one that has the key and fails the selector protects it.
func (q request) contradictedBy(pod *object) bool {
	requirements, _ := parsedSelector(q["selector"]).Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		_, hasKey := pod.GetLabels()[r.Key()]
		return hasKey && !selects(r.String(), pod.GetLabels())
	})
}
