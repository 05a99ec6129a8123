package policy

// Reason is why an object goes or stays. The zero reason says nothing, and keeps.
type Reason uint8

// The reasons. The table below says what each one is.
const (
	OutOfScope Reason = iota + 1
	Unfinished
	Terminating
	Pinned
	BadAnnotation
	JobRunning
	WithJob
	WithOwner
	Owned
	Deployed
	Waiting
	NeverDue
	HeldByPod
	Expired
	NeverStarted
	Superseded
	Quota
	Threshold
)

// effect is what a reason does to an object, and to the objects that own it.
type effect uint8

const (
	keeps effect = iota
	// holds also keeps the object's owners, because deleting them would delete it.
	holds
	// holdsIfStated holds only where the object states the TTL itself.
	holdsIfStated
	deletes
)

// meanings has each reason's name in logs and metrics, its effect, and the words
// that explain prints.
var meanings = [...]struct {
	name   string
	effect effect
	words  func(v *Verdict) string
}{
	OutOfScope:    {"out-of-scope", holds, outOfScopeWords},
	Unfinished:    {"unfinished", keeps, unfinishedWords},
	Terminating:   {"terminating", keeps, terminatingWords},
	Pinned:        {"pinned", holds, pinnedWords},
	BadAnnotation: {"bad-annotation", holds, badAnnotationWords},
	JobRunning:    {"job-running", keeps, jobRunningWords},
	WithJob:       {"with-job", keeps, withJobWords},
	WithOwner:     {"with-owner", keeps, goesWithWords},
	Owned:         {"owner", keeps, ownedWords},
	Deployed:      {"deploy-tool", keeps, deployedWords},
	Waiting:       {"waiting", holdsIfStated, waitingWords},
	NeverDue:      {"never", holdsIfStated, neverWords},
	HeldByPod:     {"held-by-pod", keeps, heldWords},
	Expired:       {"expired", deletes, expiredWords},
	NeverStarted:  {"never-started", deletes, neverStartedWords},
	Superseded:    {"superseded", deletes, supersededWords},
	Quota:         {"quota", deletes, quotaWords},
	Threshold:     {"threshold", deletes, thresholdWords},
}

func (r Reason) String() string { return meanings[r].name }
