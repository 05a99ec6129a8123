package policy

import "slices"

// Settings are the choices that bear on a verdict. config.Config embeds them, and explains the tags.
type Settings struct {
	Namespaces        Included   `desc:"Names or globs to clean. Empty: all."`
	ExcludeNamespaces Globs      `split_words:"true" desc:"Names or globs to leave alone. It wins over the others."`
	Owners            OwnerKinds `desc:"More owner kinds whose children may go, such as ScaledJob.keda.sh."`
	Pods              PodSettings
	Jobs              JobSettings
	QuotaHeadroom     Percent `split_words:"true" default:"0" desc:"The percentage of a Job quota to keep free. 0: off."`
}

// PodSettings are for pods that state no TTL.
type PodSettings struct {
	DisruptedTTL TTL   `split_words:"true" default:"15m" desc:"For pods that were evicted, preempted or shut down with their node."`
	SucceededTTL TTL   `split_words:"true" default:"1h" desc:"For other pods that succeeded."`
	FailedTTL    TTL   `split_words:"true" default:"24h" desc:"For other pods that failed."`
	Threshold    Count `default:"0" desc:"Pods go early where more than this many would remain. 0: off."`
}

// JobSettings are for Jobs that state no TTL.
type JobSettings struct {
	SucceededTTL  TTL `split_words:"true" default:"never" desc:"For complete Jobs that state no TTL."`
	FailedTTL     TTL `split_words:"true" default:"never" desc:"For failed Jobs that state no TTL."`
	SupersededTTL TTL `split_words:"true" default:"never" desc:"For a CronJob's failed Job, once a later run has succeeded."`
}

// Covers reports whether a run cleans the namespace.
func (s Settings) Covers(ns Namespace) bool { return s.LeftOutBy(ns) == "" }

// LeftOutBy names the setting that leaves the namespace out, if one does.
func (s Settings) LeftOutBy(ns Namespace) Key {
	switch {
	case s.ExcludeNamespaces.Match(ns.Name):
		return "excludeNamespaces"
	case len(s.Namespaces.Globs) > 0 && !s.Namespaces.Match(ns.Name):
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
		return s.Jobs.SucceededTTL, "jobs.succeededTTL"
	case r.Kind == Job:
		return s.Jobs.FailedTTL, "jobs.failedTTL"
	case r.Outcome == Disrupted:
		return s.Pods.DisruptedTTL, "pods.disruptedTTL"
	case r.Outcome == Succeeded:
		return s.Pods.SucceededTTL, "pods.succeededTTL"
	}
	return s.Pods.FailedTTL, "pods.failedTTL"
}

// Kubernetes' own controllers replace a dead pod of these kinds, and never read it again.
var builtInOwners = OwnerKinds{"ReplicaSet.apps", "ReplicationController", JobOwner}

func (s Settings) allows(kind OwnerKind) bool {
	return slices.Contains(builtInOwners, kind) || s.Owners.has(kind)
}
