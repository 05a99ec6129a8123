package laws

import (
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A kind in owners affects only the direct and indirect dependents of that kind. An override affects only the objects
// that it matches, and their families.
//
// The threshold and the quota count every object, so they may delete other objects to reach their target.
func TestLaw5ASettingAffectsOnlyWhatItNames(t *testing.T) {
	check(t, defaultDepth, func(t *trial) {
		if t.options.counts() && len(t.members) <= 6 {
			return // the same family is tried without those settings
		}
		w := t.build()
		given := t.given(w)
		affectsOnly := func(named set, o options, how string) {
			if o == t.options {
				return
			}
			changed := w.with(o).run()
			t.forbid((given.removed^changed.removed)&^named&^given.counted&^changed.counted, how)
		}

		for i, kind := range settableKinds {
			var dependents set
			for place, object := range w.objects {
				if slices.ContainsFunc(object.Owners, func(o facts.Owner) bool { return o.Kind == kind }) {
					dependents |= 1 << place
				}
			}
			if dependents == 0 && len(t.facts) > 1 {
				continue // a kind that owns nothing here is tried only on the simpler families
			}
			named := t.withOwned(dependents) | t.unstartedJobsOf(dependents)
			o := t.options
			o.owners ^= 1 << i
			affectsOnly(named, o, "it is affected by "+string(kind)+" in owners")
			if kind == awaitedKind {
				o = t.options
				o.finishedOwners ^= awaited
				affectsOnly(named, o, "it is affected by "+string(kind)+" in finishedOwners")
			}
		}

		if applied := t.having(func(f *fact) bool { return f == deployed || f == hook }); applied != 0 || len(t.facts) <= 1 {
			o := t.options
			o.namesFlux = !o.namesFlux
			affectsOnly(t.withOwned(applied)|t.unstartedJobsOf(applied), o, "it is affected by a tool in deployTools")
		}

		if hooks := t.having(func(f *fact) bool { return f == hook }); hooks != 0 || len(t.facts) <= 1 {
			o := t.options
			o.namesHooks = !o.namesHooks
			affectsOnly(t.withOwned(hooks)|t.unstartedJobsOf(hooks), o, "it is affected by hooks in deployTools")
		}
		if len(t.facts) <= 1 || t.options.leavesJob {
			o := t.options
			o.leavesJob = !o.leavesJob
			affectsOnly(t.withOwned(t.podsOfJobs()), o, "it is affected by pods.stayWithJob")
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
				affectsOnly(matched, o, "it is affected by an override that matches nothing in its family")
			}
		}
	})
}

// unstartedJobsOf returns the Jobs that have never started and own one of the pods, with all that they own.
// Such a Job is deleted in order to delete its pods, so whatever protects a pod also protects the Job.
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
