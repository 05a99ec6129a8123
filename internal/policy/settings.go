package policy

import (
	"path"
	"slices"
	"strings"
)

// Settings are the choices that bear on a verdict.
type Settings struct {
	Namespaces, ExcludeNamespaces Globs
	Owners                        []OwnerKind

	PodsDisruptedTTL, PodsSucceededTTL, PodsFailedTTL  TTL
	JobsSucceededTTL, JobsFailedTTL, JobsSupersededTTL TTL

	QuotaHeadroom int // percent; 0 is off
	PodsThreshold int // 0 is off
}

// Globs are namespace names or patterns, in the syntax of path.Match.
type Globs []string

// Plain reports whether there is at least one entry, and all are names.
func (g Globs) Plain() bool {
	return len(g) > 0 && !strings.ContainsAny(strings.Join(g, ""), "*?[")
}

// Match reports whether any entry matches the name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		ok, _ := path.Match(glob, name) // the syntax was checked with the settings
		return ok
	})
}

// Covers reports whether a run cleans the namespace.
func (s Settings) Covers(ns Namespace) bool { return s.leftOutBy(ns) == "" }

// leftOutBy names the setting that leaves the namespace out, if one does.
func (s Settings) leftOutBy(ns Namespace) Key {
	switch {
	case s.ExcludeNamespaces.Match(ns.Name):
		return "excludeNamespaces"
	case len(s.Namespaces) > 0 && !s.Namespaces.Match(ns.Name):
		return "namespaces"
	case !ns.Selected:
		return "namespaceSelector"
	}
	return ""
}

// ttl returns the TTL for the record's kind and outcome, and the name of that setting.
func (s Settings) ttl(r *Record) (TTL, Key) {
	switch {
	case r.Kind == Job && r.Outcome == Succeeded:
		return s.JobsSucceededTTL, "jobs.succeededTTL"
	case r.Kind == Job:
		return s.JobsFailedTTL, "jobs.failedTTL"
	case r.Outcome == Disrupted:
		return s.PodsDisruptedTTL, "pods.disruptedTTL"
	case r.Outcome == Succeeded:
		return s.PodsSucceededTTL, "pods.succeededTTL"
	}
	return s.PodsFailedTTL, "pods.failedTTL"
}

// Kubernetes' own controllers replace a dead pod of these kinds, and never read it again.
var builtInOwners = []OwnerKind{"ReplicaSet.apps", "ReplicationController", JobOwner}

func (s Settings) allows(kind OwnerKind) bool {
	return slices.Contains(builtInOwners, kind) || slices.ContainsFunc(s.Owners, func(allowed OwnerKind) bool {
		return strings.EqualFold(string(allowed), string(kind))
	})
}
