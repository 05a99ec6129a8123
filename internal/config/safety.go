package config

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// CannotDeleteMore reports whether the change of one setting is known to be safe on every cluster. Any change that is
// not listed here may delete more objects, or delete them sooner.
func (v Variable) CannotDeleteMore(from, to *Config) bool {
	switch {
	case v.Key == "dryRun":
		return to.DryRun
	case v.Key == "maxDeletions":
		return cmp.Or(to.MaxDeletions, math.MaxInt) <= cmp.Or(from.MaxDeletions, math.MaxInt)
	case v.Key == "excludeNamespaces":
		isDropped := func(glob string) bool { return !slices.Contains(to.ExcludeNamespaces, glob) }
		return !slices.ContainsFunc(from.ExcludeNamespaces, isDropped)
	case v.Role != Decides:
		return true
	}
	return !to.mayDeleteEarly() && isTTLKeptOrRaised(v.Key, from.Retention, to.Retention)
}

// OverrideCannotDeleteMore is CannotDeleteMore for one key of the named entry of overrides.
func OverrideCannotDeleteMore(name string, key policy.Key, from, to *Config) bool {
	old, next := findOverride(from, name), findOverride(to, name)
	hasSameScope := old != nil && next != nil && reflect.DeepEqual(old.Scope, next.Scope)
	if !hasSameScope {
		return false
	}
	// Whether an entry sets a TTL at all decides whether a Job waits for its pods.
	addsNonPodSetting := !old.Has(key) && TopLevelKey(key) != "pods"
	if !next.Has(key) || addsNonPodSetting {
		return false
	}
	return !to.mayDeleteEarly() && isTTLKeptOrRaised(key, from.With(old.Retention), next.Retention)
}

// mayDeleteEarly reports whether a run may delete objects before their TTL to reach a target number. Keeping some
// objects for longer can then cause others to be deleted instead.
func (c *Config) mayDeleteEarly() bool { return c.Threshold > 0 || c.QuotaHeadroom > 0 }

func findOverride(c *Config, name string) *policy.Override {
	if i := slices.IndexFunc(c.Overrides, func(o policy.Override) bool { return o.Name == name }); i >= 0 {
		return &c.Overrides[i]
	}
	return nil
}

// isTTLKeptOrRaised reports whether the key is a TTL that is at least as long as before. A Job TTL must also stay
// finite, because the pods of a Job with no TTL are deleted by the pod TTLs, which may be shorter.
func isTTLKeptOrRaised(key policy.Key, from, to policy.Retention) bool {
	ttl, isTTL := to.TTLs[key]
	switch TopLevelKey(key) {
	case "pods":
		return isTTL && ttl >= from.TTL(key)
	case "jobs":
		return isTTL && ttl >= from.TTL(key) && ttl != facts.Never
	}
	return false
}
