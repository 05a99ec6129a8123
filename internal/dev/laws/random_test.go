package laws

import (
	"slices"

	"pgregory.net/rapid"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// drawExample draws up to 60 objects in three namespaces, with any number of facts, and any settings.
func drawExample(t *rapid.T) example {
	e := example{quota: rapid.IntRange(0, 8).Draw(t, "quota"), options: drawOptions(t)}
	for i := range rapid.SampledFrom([]int{5, 8, 12, 20, 60}).Draw(t, "objects") {
		m := member{kind: rapid.SampledFrom([]facts.Kind{facts.Pod, facts.Pod, facts.Job}).Draw(t, "kind")}
		m.namespace = rapid.SampledFrom([]string{"a", "a", "b", "c"}).Draw(t, "namespace")
		m.state = rapid.SampledFrom(append([]*state{newerFailure, newerSuccess}, states[m.kind]...)).Draw(t, "state")
		if i > 0 && rapid.Bool().Draw(t, "owned") {
			m.owners = rapid.SliceOfNDistinct(rapid.IntRange(0, i-1), 1, min(i, 2), rapid.ID).Draw(t, "owners")
			m.namespace = e.members[m.owners[0]].namespace
			m.owners = slices.DeleteFunc(m.owners, func(owner int) bool { return e.members[owner].namespace != m.namespace })
		}
		e.members = append(e.members, m)
	}
	possible := possibleFacts(e.members)
	for range rapid.IntRange(0, len(e.members)).Draw(t, "facts") {
		f := placedFact{rapid.SampledFrom(allFacts).Draw(t, "fact"), rapid.IntRange(0, len(e.members)-1).Draw(t, "of"), false}
		if rapid.IntRange(0, 30).Draw(t, "on the namespace") == 30 {
			f.member, f.onNamespace = 0, true
		}
		if slices.Contains(possible, f) && !slices.ContainsFunc(e.facts, f.excludes) {
			e.facts = append(e.facts, f)
		}
	}
	return e
}

func drawOptions(t *rapid.T) (o options) {
	for i := range o.ttls {
		o.ttls[i] = rapid.SampledFrom([]facts.TTL{waiting, passed, never}).Draw(t, "ttl")
	}
	o.maxTTL = rapid.SampledFrom([]facts.TTL{never, capped}).Draw(t, "maxTTL")
	o.pending = rapid.SampledFrom([]facts.TTL{never, passed}).Draw(t, "pendingTTL")
	o.superseded = rapid.SampledFrom([]facts.TTL{never, passed}).Draw(t, "supersededTTL")
	o.threshold = rapid.IntRange(0, 12).Draw(t, "threshold")
	o.headroom = rapid.SampledFrom([]int{0, 50, 100}).Draw(t, "quotaHeadroom")
	o.owners = kindSet(rapid.IntRange(0, 1<<len(settableKinds)-1).Draw(t, "owners"))
	o.finishedOwners = rapid.SampledFrom([]kindSet{awaited, 0}).Draw(t, "finishedOwners")
	o.namesFlux = rapid.Bool().Draw(t, "deployTools")
	o.namesHooks = rapid.Bool().Draw(t, "hooks")
	o.leavesJob = rapid.IntRange(0, 3).Draw(t, "stayWithJob") == 3
	o.override = rapid.SampledFrom([]*policy.Override{nil, hasty, patient, byCause}).Draw(t, "override")
	return o
}
