package laws

import (
	"iter"
	"slices"

	"pod-cleanup/internal/dev/shapes"
	"pod-cleanup/internal/facts"
)

// These arguments limit the number of small families:
//
//   - A rule looks at an object, its owners and what it owns. So a family of three has every path, and a family
//     is evaluated independently of the others, except by three settings. For those, unrelated objects are added.
//   - Bugs occur where two rules meet, and a rule depends on one trait: a fact, or any state other than failed.
//     So traits are tried in twos and threes, and not in every subset.
//   - Some facts have the same effect on the rest of a family, such as a bad annotation and a pin. Each fact is tried
//     in every shape, and against every other on one object. Beyond that, one fact represents its group.
//   - A TTL has passed, has not, or never will. No rule tells other lengths apart.
//   - A setting is tried both ways where the family has something that it names, and is off elsewhere.

// limits say how far the families of one size are explored.
type limits struct {
	traits int
	// anyFacts is how many facts a family may have before only the representative ones are used.
	anyFacts int
}

// depth has the limits for families of one, two and three objects, and the number of random clusters.
type depth struct {
	small  [3]limits
	random int
}

// smallFamilies yields every example within the limits.
func smallFamilies(bySize [3]limits) iter.Seq[example] {
	return func(yield func(example) bool) {
		for _, shape := range shapes.All() {
			limit := bySize[len(shape.Kinds)-1]
			if shape.HasSecondPath() {
				limit.traits-- // that is a trait too
			}
			for family, unusual := range withStates(shape) {
				for _, chosen := range factSets(family, limit.traits-unusual, limit.anyFacts) {
					for _, e := range withSettings(example{members: family, facts: chosen}) {
						if !yield(e) {
							return
						}
					}
				}
			}
		}
	}
}

// factSets returns each choice of up to n facts about the family.
func factSets(family []member, n, anyFacts int) (sets [][]placedFact) {
	possible := possibleFacts(family)
	sets = slices.Collect(subsets(possible, nil, min(n, anyFacts)))
	representative := slices.DeleteFunc(possible, func(f placedFact) bool { return !f.isRepresentative() })
	for chosen := range subsets(representative, nil, n) {
		if len(chosen) > anyFacts {
			sets = append(sets, chosen)
		}
	}
	return sets
}

// withStates yields the family with its members in every state, and how many of them have not failed.
func withStates(shape shapes.Shape) iter.Seq2[[]member, int] {
	return func(yield func([]member, int) bool) {
		total := 1
		for _, kind := range shape.Kinds {
			total *= len(states[kind])
		}
		for choice := range total {
			var family []member
			unusual := 0
			for i, kind := range shape.Kinds {
				state := states[kind][choice%len(states[kind])]
				choice /= len(states[kind])
				family = append(family, member{kind, "a", state, shape.Owners[i]})
				if state != failed {
					unusual++
				}
			}
			if !yield(family, unusual) {
				return
			}
		}
	}
}

func possibleFacts(family []member) (possible []placedFact) {
	for _, f := range allFacts {
		if f.onNamespace {
			possible = append(possible, placedFact{f, 0, true})
		}
		for i, m := range family {
			// A pod that runs is never due, so few of its facts can matter.
			idle := m.kind == facts.Pod && m.state == running && f != pinned && f.about != "finalizer"
			if (m.kind == facts.Job || !f.jobsOnly) && !idle {
				possible = append(possible, placedFact{f, i, false})
			}
		}
	}
	return possible
}

// subsets yields chosen with every choice of up to n more facts that can be true together.
func subsets(possible, chosen []placedFact, n int) iter.Seq[[]placedFact] {
	return func(yield func([]placedFact) bool) {
		if n < 0 || !yield(chosen) || n == 0 {
			return
		}
		for i, next := range possible {
			if slices.ContainsFunc(chosen, next.excludes) {
				continue
			}
			for more := range subsets(possible[i+1:], append(slices.Clip(chosen), next), n-1) {
				if !yield(more) {
					return
				}
			}
		}
	}
}

func (f placedFact) isRepresentative() bool {
	if f.onNamespace {
		return f.name == "ttl 1h" || f.name == "ttl never" // a pin on a namespace keeps everything in it
	}
	return slices.Contains(representatives, f.name)
}

func (f placedFact) excludes(other placedFact) bool {
	return f.member == other.member && f.onNamespace == other.onNamespace && f.about == other.about
}

// withSettings returns the family with each combination of the settings that can affect it.
func withSettings(e example) []example {
	hasJob := e.where(func(m member) bool { return m.kind == facts.Job }) != 0
	has := func(match func(*fact) bool) bool {
		return slices.ContainsFunc(e.facts, func(f placedFact) bool { return match(f.fact) })
	}
	all := make([]example, 0, 8)
	for _, o := range []options{
		withTTLs(passed, never), withTTLs(waiting, waiting), withTTLs(passed, waiting), withTTLs(waiting, passed),
	} {
		e.options = o
		if hasJob || len(all) < 2 {
			all = append(all, e)
		}
	}
	// both adds each example again with a change.
	both := func(affects bool, change func(*example)) {
		for i, n := 0, len(all); affects && i < n; i++ {
			all = append(all, all[i])
			change(&all[len(all)-1])
		}
	}
	for i := range all {
		if e.where(func(m member) bool { return m.state == neverStarted }) != 0 {
			all[i].options.pending = passed // with never they are running pods, which law 4 tries
		}
		if has(func(f *fact) bool { return f == overridden }) {
			all[i].options.override = hasty
		}
	}
	both(has(func(f *fact) bool { return f == overridden }), func(e *example) { e.options.override = patient })
	both(has(func(f *fact) bool { return f.ttl > capped }), func(e *example) { e.options.maxTTL = capped })
	both(has(func(f *fact) bool { return f == ofCronJob }), func(e *example) { e.options.owners |= cronJobs })
	both(has(func(f *fact) bool { return f == hook }), func(e *example) { e.options.namesHooks = true })
	both(e.podsOfJobs() != 0 && len(e.facts) <= 1, func(e *example) { e.options.leavesJob = true })
	for _, e := range all {
		if e.options.ttls[jobsFailed] == waiting && e.options.ttls[podsFailed] == waiting {
			all = append(all, underPressure(e, false))
			if hasJob {
				all = append(all, underPressure(e, true))
			}
		}
	}
	return all
}

// newer returns the state of an unrelated object that finished a day ago. That is later than every member, except those
// that finished a minute ago.
func newer(s *state) *state {
	return &state{s.name + " a day ago", func(r *facts.Record) {
		s.set(r)
		r.StartedAt, r.FinishedAt = now.Add(-day), now.Add(-day)
	}}
}

var newerFailure, newerSuccess = newer(failed), newer(succeeded)

// underPressure turns on the settings that delete early. It adds two pods, which are enough to exceed the threshold.
// With onJobs, it also adds a later Job of the CronJob, which fills the quota.
func underPressure(e example, onJobs bool) example {
	e.options.threshold = 1
	e.members = append(slices.Clip(e.members),
		member{facts.Pod, "a", newerFailure, nil}, member{facts.Pod, "b", newerSuccess, nil})
	if onJobs {
		e.options.threshold = 2
		e.options.headroom, e.quota, e.options.superseded = 50, 2, passed
		e.facts = append(slices.Clip(e.facts), placedFact{ofCronJob, len(e.members), false})
		e.members = append(e.members, member{facts.Job, "a", newerSuccess, nil})
	}
	return e
}
