package policy

import (
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
)

// finders has the function of each protection. It returns a ruling for each time that the protection applies.
var finders = [ProtectionCount]func(*Decision) []Rationale{
	LeftOut:                   leftOut,
	NotFinished:               notFinished,
	AwaitsFinalizers:          awaitsFinalizers,
	HasPin:                    hasPin,
	HasMistake:                hasMistake,
	JobIsRunning:              jobIsRunning,
	StaysWithExcludedJob:      staysWithExcludedJob,
	StaysWithJob:              staysWithJob,
	StaysWithWaitingJob:       staysWithWaitingJob,
	Needed:                    needed,
	CronJobHistory:            cronJobHistory,
	OwnsOthers:                ownsOthers,
	WithinOwnTTL:              withinOwnTTL,
	WithinInheritedTTL:        withinInheritedTTL,
	NoTTL:                     noTTL,
	WithinSettingsTTL:         withinSettingsTTL,
	DependentWithinOverride:   dependentWithinOverride,
	JustFinished:              justFinished,
	HasTTLAnnotation:          hasTTLAnnotation,
	OwnsProtected:             ownsProtected,
	DependentWithinAnnotation: dependentWithinAnnotation,
	OwnsUnexpiredJob:          ownsUnexpiredJob,
}

// when returns the ruling if the condition is true.
func when(condition bool, rationale Rationale) []Rationale {
	if condition {
		return []Rationale{rationale}
	}
	return nil
}

// leftOut also applies to a pod whose labels contradict the -l of delete, so that the pod protects its Job.
func leftOut(v *Decision) []Rationale {
	found, request := leftOutBySettings(v), v.plan.Request
	if request != nil && request.Labels != nil && contradicts(request.Labels, v.Metadata.Labels) {
		found = append(found, Rationale{Reason: OutOfScope, Key: "-l"})
	}
	return found
}

func leftOutBySettings(v *Decision) (found []Rationale) {
	for _, setting := range v.plan.Settings.LeavesOut(v.namespace, v.Record) {
		found = append(found, Rationale{Reason: OutOfScope, Key: setting})
	}
	for _, scope := range v.plan.Settings.ReleaseScopes {
		for _, setting := range scope.LeavesOut(v.namespace, v.Record) {
			found = append(found, Rationale{Reason: OutOfScope, Key: setting, Text: scope.Release})
		}
	}
	return found
}

// With no finish time, every TTL would seem to have run out long ago.
func notFinished(v *Decision) []Rationale {
	return when(!v.IsFinished() || v.FinishedAt.IsZero(), Rationale{Reason: Unfinished})
}

// An object with a deletion timestamp but no finalizers was only partly deleted. It is evaluated like any other object.
func awaitsFinalizers(v *Decision) []Rationale {
	return when(v.Metadata.Finalizers != "", Rationale{Reason: Terminating, Text: v.Metadata.Finalizers})
}

// eachMetadata calls ask with the Marks of the object, of each Job that owns it, and of its namespace.
func (v *Decision) eachMetadata(ask func(*facts.Metadata, Source) []Rationale) []Rationale {
	found := ask(&v.Metadata, FromObject)
	for _, job := range v.jobs {
		found = append(found, ask(&job.Metadata, FromJob)...)
	}
	return append(found, ask(&v.namespace.Metadata, FromNamespace)...)
}

func hasPin(v *Decision) []Rationale {
	return v.eachMetadata(func(m *facts.Metadata, source Source) []Rationale {
		return when(m.Keep, Rationale{Reason: Pinned, Source: source, Text: m.KeepMistake})
	})
}

func hasMistake(v *Decision) []Rationale {
	return v.eachMetadata(func(m *facts.Metadata, source Source) []Rationale {
		mistake := m.Mistake
		if mistake == "" && m.Labels != nil {
			mistake = v.plan.Settings.labelMistake(m, source)
		}
		return when(mistake != "", Rationale{Reason: BadAnnotation, Source: source, Text: mistake})
	})
}

// labelMistake spares a label under our prefix that one of the user's selectors names, unless it is meant as a TTL.
func (s *Settings) labelMistake(m *facts.Metadata, source Source) string {
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		namesIt := func(scope Scope) bool {
			if source == FromNamespace {
				return slices.Contains(labelsIn(scope.NamespaceSelector), key)
			}
			return slices.Contains(labelsIn(scope.LabelSelector), key)
		}
		isTTL := key == facts.TTLKey || key == facts.FailedTTLKey
		if mistake := facts.LabelMistake(
			key,
			m.Labels[key],
		); mistake != "" &&
			(isTTL || !slices.ContainsFunc(s.Scopes(), namesIt)) {
			return mistake
		}
	}
	return ""
}

// byJobs gives a ruling for each Job that owns the object and matches.
func (v *Decision) byJobs(reason Reason, match func(job *Decision) bool) (found []Rationale) {
	for _, job := range v.jobs {
		found = append(found, when(match(job), Rationale{Reason: reason, Relative: job})...)
	}
	return found
}

// A Job that is retrying has failed pods, and they are what explains the retries. A disrupted pod explains nothing.
func jobIsRunning(v *Decision) []Rationale {
	return v.byJobs(JobRunning, func(job *Decision) bool {
		return !job.IsFinished() && v.Outcome != facts.Disrupted && (v.IsFinished() || v.Kind == facts.Job)
	})
}

// A pod is kept as long as its Job, so that its logs are available. A pod that has never started is only deleted with
// its Job, because the Job would replace it.
func (v *Decision) staysWith(job *Decision) bool {
	if v.isPendingPod() {
		return true
	}
	if v.Kind != facts.Pod || v.Outcome == facts.Disrupted || !job.IsFinished() {
		return false
	}
	if !v.Retention.PodsStayWithJob() {
		return job.Has(LeftOut, NotFinished)
	}
	return !job.isPermanent()
}

// A selector such as !retain is a way to keep a Job, and the Job's pods may not have its label.
func staysWithExcludedJob(v *Decision) []Rationale {
	return v.byJobs(WithJob, func(job *Decision) bool { return job.isExcluded() && v.staysWith(job) })
}

func staysWithJob(v *Decision) []Rationale {
	return v.byJobs(WithJob, func(job *Decision) bool {
		return !job.isExcluded() && v.staysWith(job) && !v.jobsOnlyWait()
	})
}

func (v *Decision) isExcluded() bool { return v.Has(LeftOut) && leftOutBySettings(v) != nil }

func staysWithWaitingJob(v *Decision) []Rationale {
	return v.byJobs(WithJob, func(job *Decision) bool { return v.staysWith(job) && v.jobsOnlyWait() })
}

// jobsOnlyWait reports whether the object's Jobs wait for a TTL from the settings or for their CronJobs, and no more.
func (v *Decision) jobsOnlyWait() bool {
	return !slices.ContainsFunc(v.jobs, func(job *Decision) bool {
		blocking := job.protections & ByInheritedTTL.BlockedBy
		stronger := blocking &^ LevelWaiting.Protections()
		onSettings := blocking != 0 && stronger == 0
		onCronJob := stronger&^setOf(NoTTL) == setOf(CronJobHistory)
		return !job.IsFinished() || setsOwnTTL(job) || (!onSettings && !onCronJob)
	})
}

// isPermanent reports whether nothing will ever delete a finished Job, and it does not ask for its pods to be kept.
// The pod TTLs then apply to its pods. A Job is not permanent while it waits for an owner in finishedOwners, because
// that owner may still read the pods.
func (v *Decision) isPermanent() bool {
	mayChange := v.Has(LeftOut, NotFinished, AwaitsFinalizers, HasPin, HasMistake)
	if mayChange || v.CronJob() != nil || setsOwnTTL(v) || v.Has(WithinOwnTTL) {
		return false
	}
	if needs := needed(v); needs != nil {
		neverEnds := func(r Rationale) bool { return r.Owner == nil || !v.Retention.Awaits(r.Owner.Kind) }
		return slices.ContainsFunc(needs, neverEnds)
	}
	isNever := func(r Rationale) bool { return r.Reason == NeverDue }
	return v.Has(NoTTL) || slices.ContainsFunc(v.namespaceTimers(v.FinishedAt), isNever)
}
