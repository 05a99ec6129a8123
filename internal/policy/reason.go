package policy

import "fmt"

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

const toOverride = "To override that, set its " + TTLKey

// meanings has each reason's name in logs and metrics, its effect, and the words
// that explain prints. The words end in what would change the verdict.
var meanings = [...]struct {
	name   string
	effect effect
	words  func(v *Verdict) string
}{
	OutOfScope: {"out-of-scope", holds, func(v *Verdict) string {
		return fmt.Sprintf("It is left out by the setting %s", v.Key)
	}},
	Unfinished: {"unfinished", keeps, func(*Verdict) string {
		return "It has not finished, and no setting can delete it before then"
	}},
	Terminating: {"terminating", keeps, func(v *Verdict) string {
		return fmt.Sprintf("It is being deleted, and waits for the finalizers %s", v.Marks.Finalizers)
	}},
	Pinned: {"pinned", holds, func(v *Verdict) string {
		return fmt.Sprintf("There is a pin on %s. To let it go, remove %s", v.Source, KeepKey)
	}},
	BadAnnotation: {"bad-annotation", holds, func(v *Verdict) string {
		return fmt.Sprintf("A label or annotation on %s is wrong. Correct %s", v.Source, v.Mistake)
	}},
	JobRunning: {"job-running", keeps, func(v *Verdict) string {
		return fmt.Sprintf("Its Job, %s, has not finished. %s", v.Job.Name, toOverride)
	}},
	WithJob: {"with-job", keeps, func(v *Verdict) string {
		return fmt.Sprintf("It stays as long as its Job, %s. %s", v.Job.Name, toOverride)
	}},
	WithOwner: {"with-owner", keeps, goesWithWords},
	Owned:     {"owner", keeps, ownedWords},
	Deployed: {"deploy-tool", keeps, func(v *Verdict) string {
		return fmt.Sprintf("%s applied it, and would create it again or expects to find it. %s", v.Marks.DeployTool, toOverride)
	}},
	Waiting: {"waiting", holdsIfStated, func(v *Verdict) string {
		return fmt.Sprintf("It stays for %s after its end, by %s", v.TTL, v.clockName())
	}},
	NeverDue: {"never", holdsIfStated, func(v *Verdict) string {
		return "Its TTL is never. To let it go, change " + v.clockName()
	}},
	HeldByPod: {"held-by-pod", keeps, func(v *Verdict) string {
		return fmt.Sprintf("It would be due, but that would delete a %s that must stay. See what keeps the %[1]s %s", v.Holder.Kind.Noun(), v.Holder.Name)
	}},
	Expired: {"expired", deletes, func(v *Verdict) string {
		return fmt.Sprintf("Its TTL of %s has passed. That is set by %s", v.TTL, v.clockName())
	}},
	Superseded: {"superseded", deletes, func(v *Verdict) string {
		return fmt.Sprintf("A later run of its CronJob has succeeded, and %s has passed. That is set by %s", v.TTL, v.Key)
	}},
	Quota: {"quota", deletes, func(v *Verdict) string {
		return fmt.Sprintf("It goes early to keep room in the Job quota, by the setting %s", v.Key)
	}},
	Threshold: {"threshold", deletes, func(v *Verdict) string {
		return fmt.Sprintf("It goes early because too many finished pods would remain, by the setting %s", v.Key)
	}},
}

func (r Reason) String() string { return meanings[r].name }

// Why gives the verdict's reason in words.
func (v *Verdict) Why() string {
	switch {
	case v.With != nil:
		return goesWithWords(v)
	case v.Reason == WithJob && !v.Job.IsKept():
		return fmt.Sprintf("Its Job, %s, goes and leaves it behind. The next run judges it by itself", v.Job.Name)
	}
	return meanings[v.Reason].words(v)
}

func goesWithWords(v *Verdict) string {
	if v.With == v.Job {
		return fmt.Sprintf("It goes with its Job, %s. To keep both, give that Job %s", v.Job.Name, KeepKey)
	}
	toPin := v // an owner's pin covers only a Job's pods, but any finished object's pin holds its owner
	if v.Outcome == NotFinished {
		toPin = v.With
	}
	return fmt.Sprintf("It goes with the %s that owns it, %s. To keep both, give %s %s", v.With.Kind.Noun(), v.With.Name, toPin.Name, KeepKey)
}

func ownedWords(v *Verdict) string {
	const history = "%s prunes it, by its history limit. To clean it sooner, set %s"
	switch {
	case v.IsHistory() && v.Outcome == Failed:
		return fmt.Sprintf(history, v.Claimant, "jobs.failedTTL with CronJob.batch in owners or, where no TTL annotation applies, jobs.supersededTTL")
	case v.IsHistory():
		return fmt.Sprintf(history, v.Claimant, "jobs.succeededTTL with CronJob.batch in owners")
	case v.Claimant != nil:
		return ownerWords(*v.Claimant)
	}
	return fmt.Sprintf("It is managed by %s. %s", v.Marks.ManagedBy, toOverride)
}

func (v *Verdict) clockName() string {
	switch v.Source {
	case FromSettings:
		return "the setting " + string(v.Key)
	case FromNamespace:
		return "its namespace's " + string(v.Key)
	default:
		return "its own " + string(v.Key)
	}
}
