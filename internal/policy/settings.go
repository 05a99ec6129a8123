package policy

import (
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

// Key is the name of a setting, an annotation or a field: what a person edits to change a verdict.
type Key string

// The settings that are Rules.
const (
	PodsDisruptedTTL  Key = "pods.disruptedTTL"
	PodsSucceededTTL  Key = "pods.succeededTTL"
	PodsFailedTTL     Key = "pods.failedTTL"
	PodsPendingTTL    Key = "pods.pendingTTL"
	JobsSucceededTTL  Key = "jobs.succeededTTL"
	JobsFailedTTL     Key = "jobs.failedTTL"
	JobsSupersededTTL Key = "jobs.supersededTTL"
	JobsPendingTTL    Key = "jobs.pendingTTL"
	MaxTTL            Key = "maxTTL"
	Owners            Key = "owners"
	FinishedOwners    Key = "finishedOwners"
	DeployTools       Key = "deployTools"
)

// IsList reports whether the setting is one of Rules.Lists.
func (k Key) IsList() bool { return k == Owners || k == FinishedOwners || k == DeployTools }

// TTLKeys names the setting for each kind and outcome.
var TTLKeys = [...][facts.Failed + 1]Key{
	facts.Job: {facts.Pending: JobsPendingTTL, facts.Succeeded: JobsSucceededTTL, facts.Failed: JobsFailedTTL},
	facts.Pod: {
		facts.Pending: PodsPendingTTL, facts.Disrupted: PodsDisruptedTTL,
		facts.Succeeded: PodsSucceededTTL, facts.Failed: PodsFailedTTL,
	},
}

// Settings are the choices that bear on a verdict.
type Settings struct {
	Scope
	Rules
	Overrides []Override
	// Bounds are further scopes that an object must be in, by the releases that they are of.
	Bounds map[string]Scope
	// Threshold is a number of pods, and QuotaHeadroom a percentage. 0 turns either off.
	Threshold, QuotaHeadroom int
}

// Rules are the settings that an override or a piece of advice can change.
type Rules struct {
	TTLs  map[Key]facts.TTL
	Lists map[Key][]string
}

// Has reports whether the rules give a setting a value. An empty list is one.
func (r Rules) Has(key Key) bool {
	_, isTTL := r.TTLs[key]
	_, isList := r.Lists[key]
	return isTTL || isList
}

// TTL is never where the rules have none.
func (r Rules) TTL(key Key) facts.TTL {
	if ttl, isSet := r.TTLs[key]; isSet {
		return ttl
	}
	return facts.Never
}

// Names reports whether a list has an entry, in any letter case.
func (r Rules) Names(key Key, entry catalog.Kind) bool {
	return slices.ContainsFunc(r.Lists[key], func(item string) bool { return entry.Is(catalog.Kind(item)) })
}

// With returns a copy that has the others over these.
func (r Rules) With(others Rules) Rules {
	all := Rules{map[Key]facts.TTL{}, map[Key][]string{}}
	for _, rules := range []Rules{r, others} {
		maps.Copy(all.TTLs, rules.TTLs)
		maps.Copy(all.Lists, rules.Lists)
	}
	return all
}

// Override is other rules for the objects that it matches. Only the first that matches applies.
type Override struct {
	Name string
	Scope
	Causes []string // none: all
	Rules
}

func (o *Override) matches(r *facts.Record, ns *facts.Namespace) bool {
	byCause := len(o.Causes) == 0 || (r.Ended() && slices.ContainsFunc(o.Causes, r.HasCause))
	return byCause && o.LeavesOut(ns, r) == nil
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

// JudgesPending reports whether a pendingTTL is set anywhere.
func (s *Settings) JudgesPending() bool { return s.Sets(PodsPendingTTL, JobsPendingTTL) }

// Scopes lists that of the settings, and then those of their overrides.
func (s *Settings) Scopes() []Scope {
	scopes := []Scope{s.Scope}
	for _, o := range s.Overrides {
		scopes = append(scopes, o.Scope)
	}
	return scopes
}

// Scope chooses namespaces and objects. The zero scope has all of them.
type Scope struct {
	Namespaces, ExcludeNamespaces    Globs
	NamespaceSelector, LabelSelector labels.Selector
	// PodFieldSelector has its values in lower case.
	PodFieldSelector fields.Selector
}

// LeavesOut names each setting that leaves an object out. With no record, it goes by the namespace alone.
func (s *Scope) LeavesOut(ns *facts.Namespace, r *facts.Record) (settings []Key) {
	if s.ExcludeNamespaces.Match(ns.Name) {
		settings = append(settings, "excludeNamespaces")
	}
	if len(s.Namespaces) > 0 && !s.Namespaces.Match(ns.Name) {
		settings = append(settings, "namespaces")
	}
	if s.NamespaceSelector != nil && !s.NamespaceSelector.Matches(ns.Marks.Labels) {
		settings = append(settings, "namespaceSelector")
	}
	if r == nil {
		return settings
	}
	if s.LabelSelector != nil && !s.LabelSelector.Matches(r.Marks.Labels) {
		settings = append(settings, "labelSelector")
	}
	if s.PodFieldSelector != nil && r.Kind == facts.Pod && !s.PodFieldSelector.Matches(r.Fields) {
		settings = append(settings, "podFieldSelector")
	}
	return settings
}

// KeysOf lists the labels and fields that the selectors of some scopes name.
func KeysOf(scopes []Scope) facts.Keys {
	keys := facts.Keys{}
	for _, s := range scopes {
		for _, key := range append(labelsIn(s.NamespaceSelector), labelsIn(s.LabelSelector)...) {
			keys[key] = true
		}
		if s.PodFieldSelector != nil {
			for _, requirement := range s.PodFieldSelector.Requirements() {
				keys[requirement.Field] = true
			}
		}
	}
	return keys
}

func labelsIn(selector labels.Selector) (keys []string) {
	if selector == nil {
		return nil
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		keys = append(keys, requirement.Key())
	}
	return keys
}

// Globs are names or patterns, in lower case.
type Globs []string

// MatchGlob reports whether a name matches a pattern, as it would in a shell. The error is for a malformed pattern.
func MatchGlob(pattern, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(pattern, "[!", "[^"), strings.ToLower(name))
}

// Match reports whether any entry matches the name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		matches, _ := MatchGlob(glob, name) // config has checked the syntax
		return matches
	})
}

// Plain reports whether there is at least one entry, and all are names.
func (g Globs) Plain() bool { return len(g) > 0 && !strings.ContainsAny(strings.Join(g, ""), "*?[") }
