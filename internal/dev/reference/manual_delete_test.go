package reference

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// > a TTL annotation on it, its Job or its namespace has not passed
func (r reading) annotationRuns(o *object) bool {
	runs := func(bearer metav1.Object, meantFor *object, start time.Time) bool {
		ttls := annotations(bearer, meantFor)
		return len(ttls) > 0 && !passed(start, r.capped(o, ttls[0]))
	}
	for _, job := range o.jobs() {
		start := o.finishTime()
		if job.finished() {
			start = latest(start, job.finishTime())
		}
		if runs(job, job, start) || runs(job, o, start) || runs(o.namespace, job, start) {
			return true
		}
	}
	return runs(o, o, o.finishTime()) || runs(o.namespace, o, r.start(o))
}

// > It takes the finished pods that match, whatever TTL the settings give them, and never a Job.
func (r reading) requested(q request) set {
	olderThan, _ := parseTTL(cmp.Or(q["older-than"], "5m"))
	return r.where(func(o *object) bool {
		switch {
		case o.pod == nil, !o.finished(), o.terminating(), !r.chooses(q, o):
			return false
		// > it is pinned, has a wrong annotation, or is a failed attempt of a Job that is retrying
		case r.protected(o), o.jobRuns():
			return false
		// > an owner or a deploy tool keeps it, even if it states its own TTL
		case r.needed(o, false), r.isHistory(o):
			return false
		// > it owns another pod or Job
		case len(o.children) > 0, r.annotationRuns(o):
			return false
		}
		// > it, its Job or the workflow that owns it ended within `--older-than`, by default `5m`
		return passed(r.start(o), olderThan)
	})
}
