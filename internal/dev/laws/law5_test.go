package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A kind in owners bears only on that kind's children and what they own. An override bears only on what it matches
// and on their families.
//
// The threshold and the quota count every object, so they may make up their number with others.
func TestLaw5ASettingTouchesOnlyWhatItNames(t *testing.T) {
	check(t, deciding, func(t *trial) {
		if t.options.counts() && len(t.members) <= 6 {
			return // the same family is tried without those settings
		}
		w := t.build()
		given := t.given(w)
		touchesOnly := func(named set, o options, how string) {
			if o == t.options {
				return
			}
			changed := w.with(o).run()
			t.forbid((given.goes^changed.goes)&^named&^given.counted&^changed.counted, how)
		}

		for i, kind := range settableKinds {
			var children set
			for place, object := range w.objects {
				if slices.ContainsFunc(object.Owners, func(o facts.Owner) bool { return o.Kind == kind }) {
					children |= 1 << place
				}
			}
			if children == 0 && len(t.facts) > 1 {
				continue // a kind that is not there is tried on the plainer families
			}
			named := t.withOwned(children) | t.unstartedJobsOf(children)
			o := t.options
			o.owners ^= 1 << i
			touchesOnly(named, o, "it is touched by "+string(kind)+" in owners")
			if kind == awaitedKind {
				o = t.options
				o.finishedOwners ^= awaited
				touchesOnly(named, o, "it is touched by "+string(kind)+" in finishedOwners")
			}
		}

		if marked := t.having(func(f *fact) bool { return f == deployed || f == hook }); marked != 0 || len(t.facts) <= 1 {
			o := t.options
			o.namesFlux = !o.namesFlux
			touchesOnly(t.withOwned(marked)|t.unstartedJobsOf(marked), o, "it is touched by a tool in deployTools")
		}

		if hooks := t.having(func(f *fact) bool { return f == hook }); hooks != 0 || len(t.facts) <= 1 {
			o := t.options
			o.namesHooks = !o.namesHooks
			touchesOnly(t.withOwned(hooks)|t.unstartedJobsOf(hooks), o, "it is touched by hooks in deployTools")
		}
		if len(t.facts) <= 1 || t.options.leavesJob {
			o := t.options
			o.leavesJob = !o.leavesJob
			touchesOnly(t.withOwned(t.podsOfJobs()), o, "it is touched by pods.stayWithJob")
		}
		matchedBy := func(override *policy.Override) set {
			if override == byCause {
				return t.withFamilies(w.failures())
			}
			return t.withFamilies(t.having(func(f *fact) bool { return f == overridden }))
		}
		for _, override := range []*policy.Override{nil, hasty, patient, byCause} {
			if o := t.options; len(t.facts) <= 1 || o.override != nil {
				o.override = override
				matched := matchedBy(override) | matchedBy(t.options.override)
				touchesOnly(matched, o, "it is touched by an override that matches none of its family")
			}
		}
	})
}

// unstartedJobsOf returns the Jobs that have never started and own one of the pods, with all that they own.
// Such a Job goes for the sake of its pods, so what guards a pod guards the Job.
func (e example) unstartedJobsOf(pods set) (jobs set) {
	for i, m := range e.members {
		for _, owner := range m.owners {
			if job := e.members[owner]; pods.has(i) && job.kind == facts.Job && job.state == neverStarted {
				jobs |= 1 << owner
			}
		}
	}
	return e.withOwned(jobs)
}

func (w world) failures() (members set) {
	for i, object := range w.objects {
		if object.Failure {
			members |= 1 << i
		}
	}
	return members
}
