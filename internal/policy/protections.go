package policy

import (
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
)

// finders has the function that checks each protection. A function returns one rationale for each way in which its
// protection applies, such as for each pin.
var finders = [ProtectionCount]func(*Decision) []Rationale{
	LeftOut:                   leftOut,
	NotFinished:               notFinished,
	AwaitsFinalizers:          awaitsFinalizers,
	HasPin:                    hasPin,
	HasMistake:                hasMistake,
	JobIsRunning:              jobIsRunning,
	StaysWithExcludedJob:      staysWithExcludedJob,
	JobAwaitsOwner:            jobAwaitsOwner,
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

// when returns the rationale if the condition is true, and otherwise nil.
func when(condition bool, rationale Rationale) []Rationale {
	if condition {
		return []Rationale{rationale}
	}
	return nil
}

// leftOut also applies to a pod whose labels contradict the -l of delete, so that the pod protects its Job.
func leftOut(d *Decision) []Rationale {
	found, request := leftOutBySettings(d), d.plan.Request
	if request != nil && request.Labels != nil && contradicts(request.Labels, d.Metadata.Labels) {
		found = append(found, Rationale{Reason: OutOfScope, Key: "-l"})
	}
	return found
}

func leftOutBySettings(d *Decision) (found []Rationale) {
	for _, setting := range d.plan.Settings.LeavesOut(d.namespace, d.Record) {
		found = append(found, Rationale{Reason: OutOfScope, Key: setting})
	}
	for _, scope := range d.plan.Settings.ReleaseScopes {
		for _, setting := range scope.LeavesOut(d.namespace, d.Record) {
			found = append(found, Rationale{Reason: OutOfScope, Key: setting, Text: scope.Release})
		}
	}
	return found
}

// An object with no finish time counts as unfinished, because every TTL would seem to have passed long ago.
func notFinished(d *Decision) []Rationale {
	return when(!d.IsFinished() || d.FinishedAt.IsZero(), Rationale{Reason: Unfinished})
}

// An object with a deletion timestamp but no finalizers was only partly deleted. It is evaluated like any other object.
func awaitsFinalizers(d *Decision) []Rationale {
	return when(d.Metadata.Finalizers != "", Rationale{Reason: Terminating, Text: d.Metadata.Finalizers})
}

// eachMetadata calls check with the metadata of the object, of each Job that owns it, and of its namespace.
func (d *Decision) eachMetadata(check func(*facts.Metadata, Source) []Rationale) []Rationale {
	found := check(&d.Metadata, FromObject)
	for _, job := range d.jobs {
		found = append(found, check(&job.Metadata, FromJob)...)
	}
	return append(found, check(&d.namespace.Metadata, FromNamespace)...)
}

func hasPin(d *Decision) []Rationale {
	return d.eachMetadata(func(m *facts.Metadata, source Source) []Rationale {
		return when(m.Keep, Rationale{Reason: Pinned, Source: source, Text: m.KeepMistake})
	})
}

func hasMistake(d *Decision) []Rationale {
	return d.eachMetadata(func(m *facts.Metadata, source Source) []Rationale {
		mistake := m.Mistake
		if mistake == "" && m.Labels != nil {
			mistake = d.plan.Settings.labelMistake(m, source)
		}
		return when(mistake != "", Rationale{Reason: BadAnnotation, Source: source, Text: mistake})
	})
}

// labelMistake describes the first label that looks like a misspelling of our keys. A label that one of the user's
// selectors names is not a mistake, unless it is one of our TTL keys.
func (s *Settings) labelMistake(m *facts.Metadata, source Source) string {
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		namesIt := func(scope Scope) bool {
			if source == FromNamespace {
				return slices.Contains(labelsIn(scope.NamespaceSelector), key)
			}
			return slices.Contains(labelsIn(scope.LabelSelector), key)
		}
		isTTL := key == facts.TTLKey || key == facts.FailedTTLKey
		mistake := facts.LabelMistake(key, m.Labels[key])
		if mistake != "" && (isTTL || !slices.ContainsFunc(s.Scopes(), namesIt)) {
			return mistake
		}
	}
	return ""
}
