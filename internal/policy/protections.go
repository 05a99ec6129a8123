package policy

import (
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
)

// finders has the function of each protection. It returns a ruling for each time that the protection applies.
var finders = [ProtectionCount]func(*Verdict) []Ruling{
	LeftOut:                 leftOut,
	NotFinished:             notFinished,
	AwaitsFinalizers:        awaitsFinalizers,
	HasPin:                  hasPin,
	HasMistake:              hasMistake,
	JobRuns:                 jobRuns,
	StaysWithJob:            staysWithJob,
	StaysWithWaitingJob:     staysWithWaitingJob,
	Needed:                  needed,
	CronJobHistory:          cronJobHistory,
	OwnsOthers:              ownsOthers,
	OwnTTLRuns:              ownTTLRuns,
	InheritedAnnotationRuns: inheritedAnnotationRuns,
	NoTTL:                   noTTL,
	SettingsTTLRuns:         settingsTTLRuns,
	PodsOverrideRuns:        podsOverrideRuns,
	JustEnded:               justEnded,
	Annotated:               annotated,
	OwnsWhatMustStay:        ownsWhatMustStay,
	PodsAnnotationRuns:      podsAnnotationRuns,
	OwnsUnexpiredJob:        ownsUnexpiredJob,
}

// when returns the ruling if the condition is true.
func when(condition bool, ruling Ruling) []Ruling {
	if condition {
		return []Ruling{ruling}
	}
	return nil
}

func leftOut(v *Verdict) (found []Ruling) {
	for _, setting := range v.plan.Settings.LeavesOut(v.namespace, v.Record) {
		found = append(found, Ruling{Reason: OutOfScope, Key: setting})
	}
	for _, scope := range v.plan.Settings.ReleaseScopes {
		for _, setting := range scope.LeavesOut(v.namespace, v.Record) {
			found = append(found, Ruling{Reason: OutOfScope, Key: setting, Text: scope.Release})
		}
	}
	if request := v.plan.Request; request != nil && request.Labels != nil && contradicts(request.Labels, v.Marks.Labels) {
		found = append(found, Ruling{Reason: OutOfScope, Key: "-l"})
	}
	return found
}

// With no finish time, every TTL would seem to have run out long ago.
func notFinished(v *Verdict) []Ruling {
	return when(!v.Ended() || v.Finished.IsZero(), Ruling{Reason: Unfinished})
}

// An object with a deletion timestamp but no finalizers was only partly deleted. It is evaluated like any other object.
func awaitsFinalizers(v *Verdict) []Ruling {
	return when(v.Marks.Finalizers != "", Ruling{Reason: Terminating, Text: v.Marks.Finalizers})
}

// eachMarks calls ask with the Marks of the object, of each Job that owns it, and of its namespace.
func (v *Verdict) eachMarks(ask func(*facts.Marks, Source) []Ruling) []Ruling {
	found := ask(&v.Marks, FromObject)
	for _, job := range v.jobs {
		found = append(found, ask(&job.Marks, FromJob)...)
	}
	return append(found, ask(&v.namespace.Marks, FromNamespace)...)
}

func hasPin(v *Verdict) []Ruling {
	return v.eachMarks(func(m *facts.Marks, source Source) []Ruling {
		return when(m.Keep, Ruling{Reason: Pinned, Source: source, Text: m.KeepMistake})
	})
}

func hasMistake(v *Verdict) []Ruling {
	return v.eachMarks(func(m *facts.Marks, source Source) []Ruling {
		mistake := m.Mistake
		if mistake == "" && m.Labels != nil {
			mistake = v.plan.Settings.labelMistake(m, source)
		}
		return when(mistake != "", Ruling{Reason: BadAnnotation, Source: source, Text: mistake})
	})
}

// labelMistake spares a label under our prefix that one of the user's selectors names, unless it is meant as a TTL.
func (s *Settings) labelMistake(m *facts.Marks, source Source) string {
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		namesIt := func(scope Scope) bool {
			if source == FromNamespace {
				return slices.Contains(labelsIn(scope.NamespaceSelector), key)
			}
			return slices.Contains(labelsIn(scope.LabelSelector), key)
		}
		isTTL := key == facts.TTLKey || key == facts.FailedTTLKey
		if mistake := facts.LabelMistake(key); mistake != "" && (isTTL || !slices.ContainsFunc(s.Scopes(), namesIt)) {
			return mistake
		}
	}
	return ""
}

// byJobs gives a ruling for each Job that owns the object and matches.
func (v *Verdict) byJobs(reason Reason, match func(job *Verdict) bool) (found []Ruling) {
	for _, job := range v.jobs {
		found = append(found, when(match(job), Ruling{Reason: reason, Relative: job})...)
	}
	return found
}

// A Job that is retrying has failed pods, and they are what explains the retries. A disrupted pod explains nothing.
func jobRuns(v *Verdict) []Ruling {
	return v.byJobs(JobRunning, func(job *Verdict) bool {
		return !job.Ended() && v.Outcome != facts.Disrupted && (v.Ended() || v.Kind == facts.Job)
	})
}

// A pod is kept as long as its Job, so that its logs are available. A pod that has never started is only deleted with
// its Job, because the Job would replace it.
func (v *Verdict) staysWith(job *Verdict) bool {
	if v.isPendingPod() {
		return true
	}
	if v.Kind != facts.Pod || v.Outcome == facts.Disrupted || !job.Ended() {
		return false
	}
	if !v.Rules.PodsStayWithJob() {
		return job.Has(LeftOut, NotFinished)
	}
	return !job.isPermanent()
}

func staysWithJob(v *Verdict) []Ruling {
	return v.byJobs(WithJob, func(job *Verdict) bool { return v.staysWith(job) && !v.jobsOnlyWait() })
}

func staysWithWaitingJob(v *Verdict) []Ruling {
	return v.byJobs(WithJob, func(job *Verdict) bool { return v.staysWith(job) && v.jobsOnlyWait() })
}

// jobsOnlyWait reports whether the object's Jobs wait for a TTL from the settings or for their CronJobs, and no more.
func (v *Verdict) jobsOnlyWait() bool {
	return !slices.ContainsFunc(v.jobs, func(job *Verdict) bool {
		stopping := job.protections & ByInheritedTTL.StoppedBy
		stronger := stopping &^ LevelWaiting.Protections()
		onSettings := stopping != 0 && stronger == 0
		onCronJob := stronger&^setOf(NoTTL) == setOf(CronJobHistory)
		return !job.Ended() || setsOwnTTL(job) || (!onSettings && !onCronJob)
	})
}

// isPermanent reports whether nothing will ever delete a finished Job, and it has not asked for its pods to stay.
// Its pods then have a TTL of their own. That must not depend on the read of an owner, which may fail.
func (v *Verdict) isPermanent() bool {
	mayChange := v.Has(LeftOut, NotFinished, AwaitsFinalizers, HasPin, HasMistake)
	if mayChange || v.CronJob() != nil || setsOwnTTL(v) || v.Has(OwnTTLRuns) {
		return false
	}
	forGood := func(r Ruling) bool { return r.Owner == nil || !v.Rules.Awaits(r.Owner.Kind) }
	never := func(r Ruling) bool { return r.Reason == NeverDue }
	hasNoTTL := v.Has(NoTTL) || slices.ContainsFunc(v.namespaceClocks(v.Finished), never)
	return hasNoTTL || slices.ContainsFunc(needed(v), forGood)
}
