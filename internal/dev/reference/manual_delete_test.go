package reference

import (
	"cmp"
	"slices"
	"strings"
)

// This file has what incident.md says of delete and its filters.

// A request has the flags of delete, by their names.
type request map[string]string

// > An object must match one value of each filter that is given, and `<none>` means no node or no owner.
func (r reading) chooses(q request, o *object) bool {
	node := "<none>"
	if o.pod != nil {
		node = cmp.Or(o.pod.Spec.NodeName, node)
	}
	byCause := q["cause"] == "" || o.hasCause(q["cause"])
	byNode := q["node"] == "" || q["node"] == node || (node != "<none>" && matchesGlob(q["node"], node))
	// > With a release's settings, `-l` adds to its selector.
	return byCause && byNode && selects(q["selector"], o.GetLabels()) && (q["owner"] == "" || r.ownedBy(q["owner"], o))
}

// > By `KIND` or `KIND/NAME`, with a glob in the name. Owners further up count
func (r reading) ownedBy(pattern string, o *object) bool {
	owners := slices.Clone(o.GetOwnerReferences())
	if pattern == "<none>" {
		return len(owners) == 0
	}
	kind, name, _ := strings.Cut(pattern, "/")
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
		case o.pod == nil, r.heldFromAll(o), !r.chooses(q, o):
			return false
		case o.jobRuns(), r.needed(o, false), r.isHistory(o), o.ownsOthers(), r.annotationRuns(o):
			return false
		}
		// > It, its Job or the owner that it awaited ended in the last five minutes, or within `--older-than`
		return passed(r.lastEnd(o), olderThan)
	})
}
