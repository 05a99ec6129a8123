package policy

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

// Key is the name of the setting, annotation or field that a person would edit to change a decision.
type Key string

// The keys of the settings in a Retention.
const (
	PodsDisruptedTTL  Key = "pods.disruptedTTL"
	PodsSucceededTTL  Key = "pods.succeededTTL"
	PodsFailedTTL     Key = "pods.failedTTL"
	PodsPendingTTL    Key = "pods.pendingTTL"
	PodsStayWithJob   Key = "pods.stayWithJob"
	JobsSucceededTTL  Key = "jobs.succeededTTL"
	JobsFailedTTL     Key = "jobs.failedTTL"
	JobsSupersededTTL Key = "jobs.supersededTTL"
	JobsPendingTTL    Key = "jobs.pendingTTL"
	MaxTTL            Key = "maxTTL"
	Owners            Key = "owners"
	FinishedOwners    Key = "finishedOwners"
	DeployTools       Key = "deployTools"
)

// IsList reports whether the setting is one of Retention.Lists.
func (k Key) IsList() bool { return k == Owners || k == FinishedOwners || k == DeployTools }

// TTLKeys names the setting for each kind and outcome.
var TTLKeys = [...][facts.OutcomeCount]Key{
	facts.Job: {facts.Pending: JobsPendingTTL, facts.Succeeded: JobsSucceededTTL, facts.Failed: JobsFailedTTL},
	facts.Pod: {
		facts.Pending: PodsPendingTTL, facts.Disrupted: PodsDisruptedTTL,
		facts.Succeeded: PodsSucceededTTL, facts.Failed: PodsFailedTTL,
	},
}

// Settings has every setting that affects a decision.
type Settings struct {
	Scope
	Retention
	Overrides []Override
	// ReleaseScopes are further scopes that an object must be in.
	ReleaseScopes []ReleaseScope
	// Threshold is a number of pods, and QuotaHeadroom a percentage. 0 turns either off.
	Threshold, QuotaHeadroom int
}

// Retention has the settings that say how long objects are kept. An override or a suggestion can change these.
type Retention struct {
	TTLs  map[Key]facts.TTL
	Lists map[Key][]string
	// StayWithJob is pods.stayWithJob, or nil if that is not set.
	StayWithJob *bool
}

// PodsStayWithJob returns pods.stayWithJob, which is true by default.
func (r Retention) PodsStayWithJob() bool { return r.StayWithJob == nil || *r.StayWithJob }

// Has reports whether a setting has a value. An empty list counts as a value.
func (r Retention) Has(key Key) bool {
	_, isTTL := r.TTLs[key]
	_, isList := r.Lists[key]
	return isTTL || isList || (key == PodsStayWithJob && r.StayWithJob != nil)
}

// TTL returns the value of a TTL setting, or never if it has none.
func (r Retention) TTL(key Key) facts.TTL {
	if ttl, isSet := r.TTLs[key]; isSet {
		return ttl
	}
	return facts.Never
}

// Names reports whether a list contains a kind, in any letter case.
func (r Retention) Names(key Key, entry catalog.Kind) bool {
	return slices.ContainsFunc(r.Lists[key], func(item string) bool { return entry.Is(catalog.Kind(item)) })
}

// With returns a copy in which the values of others replace those of r.
func (r Retention) With(others Retention) Retention {
	all := Retention{map[Key]facts.TTL{}, map[Key][]string{}, cmp.Or(others.StayWithJob, r.StayWithJob)}
	for _, rules := range []Retention{r, others} {
		maps.Copy(all.TTLs, rules.TTLs)
		maps.Copy(all.Lists, rules.Lists)
	}
	return all
}

// An Override gives other settings to the objects that it matches. Only the first override that matches applies.
type Override struct {
	Name string
	Scope
	Causes []string // If this is empty, every cause matches.
	Retention
}

func (o *Override) matches(r *facts.Record, ns *facts.Namespace) bool {
	byCause := len(o.Causes) == 0 || (r.IsFinished() && slices.ContainsFunc(o.Causes, r.HasCause))
	return byCause && o.LeavesOut(ns, r) == nil
}

// RetentionIn returns the settings for those objects in a namespace that no override matches by label or cause.
func (s *Settings) RetentionIn(ns *facts.Namespace) Retention {
	for _, o := range s.Overrides {
		if len(o.Causes) == 0 && o.LabelSelector == nil && o.LeavesOut(ns, nil) == nil {
			return s.With(o.Retention)
		}
	}
	return s.Retention
}

// Sets reports whether one of those TTLs is other than never, at the top level or in an override.
func (s *Settings) Sets(keys ...Key) bool {
	return slices.ContainsFunc(keys, func(key Key) bool {
		setsIt := func(o Override) bool { return o.TTL(key) != facts.Never }
		return s.TTL(key) != facts.Never || slices.ContainsFunc(s.Overrides, setsIt)
	})
}

// AwaitsOwners reports whether finishedOwners has an entry anywhere.
func (s *Settings) AwaitsOwners() bool {
	hasThem := func(o Override) bool { return o.Has(FinishedOwners) }
	return len(s.Lists[FinishedOwners]) > 0 || slices.ContainsFunc(s.Overrides, hasThem)
}

// HasPendingTTL reports whether a pendingTTL is set anywhere.
func (s *Settings) HasPendingTTL() bool { return s.Sets(PodsPendingTTL, JobsPendingTTL) }

// Scopes lists the top-level scope, and then the scope of each override.
func (s *Settings) Scopes() []Scope {
	scopes := []Scope{s.Scope}
	for _, o := range s.Overrides {
		scopes = append(scopes, o.Scope)
	}
	return scopes
}
