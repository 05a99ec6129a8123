package policy

// A Level says how strong a protection is. The levels are ordered from the strongest to the weakest, so a protection
// that has not been given a level is absolute.
type Level uint8

// The levels.
const (
	// LevelAbsolute is overridden by no deletion rule.
	LevelAbsolute Level = iota
	// LevelNeeded means that something or someone else still needs the object.
	LevelNeeded
	// LevelHistory means that the object is only kept for people to look at, for no set time.
	LevelHistory
	// LevelWaiting means that the object only waits for a TTL from the settings.
	LevelWaiting
)

// Levels lists every level, the strongest first.
var Levels = []Level{LevelAbsolute, LevelNeeded, LevelHistory, LevelWaiting}

// A Protection is a reason to keep an object.
type Protection uint8

// The protections. Their order matters: if several keep an object, the first gives the reason in logs and metrics.
const (
	LeftOut Protection = iota
	NotFinished
	AwaitsFinalizers
	HasPin
	HasMistake
	JobIsRunning
	StaysWithExcludedJob
	JobAwaitsOwner
	StaysWithJob
	StaysWithWaitingJob
	Needed
	CronJobHistory
	OwnsOthers
	WithinOwnTTL
	WithinInheritedTTL
	NoTTL
	WithinSettingsTTL
	DependentWithinOverride
	JustFinished
	HasTTLAnnotation
	OwnsProtected
	DependentWithinAnnotation
	OwnsUnexpiredJob
	// ProtectionCount is the number of protections.
	ProtectionCount
)

// MattersWhileRunning reports whether the protection is worth mentioning for an object that is still running.
// The others, such as what its owners need, only become relevant once it has finished.
func (p Protection) MattersWhileRunning() bool {
	return setOf(LeftOut, NotFinished, AwaitsFinalizers, HasPin, HasMistake).Has(p)
}

// The levels of the protections. Any other protection is absolute. make generate writes the tables in
// docs/protections.md from these.
var (
	neededLevel = setOf(
		JobIsRunning,
		StaysWithExcludedJob,
		JobAwaitsOwner,
		Needed,
		WithinInheritedTTL,
		DependentWithinAnnotation,
		OwnsUnexpiredJob,
	)
	historyLevel = setOf(StaysWithJob, CronJobHistory, NoTTL)
	waitingLevel = setOf(WithinSettingsTTL, DependentWithinOverride, StaysWithWaitingJob)
	// These three have no level. They block only the rules that name them, which all delete before the TTL.
	earlyChecks = setOf(OwnsOthers, JustFinished, HasTTLAnnotation)
)

// Protections returns the protections that have the level.
func (l Level) Protections() ProtectionSet {
	switch l {
	case LevelNeeded:
		return neededLevel
	case LevelHistory:
		return historyLevel
	case LevelWaiting:
		return waitingLevel
	default:
		const all = 1<<ProtectionCount - 1
		return all &^ (neededLevel | historyLevel | waitingLevel | earlyChecks)
	}
}

// ProtectionSet is a set of protections, with one bit for each.
type ProtectionSet uint32

func setOf(all ...Protection) (set ProtectionSet) {
	for _, p := range all {
		set |= 1 << p
	}
	return set
}

// Has reports whether the protection is in the set.
func (s ProtectionSet) Has(p Protection) bool { return s&(1<<p) != 0 }
