package policy

import (
	"cmp"
	"slices"
	"time"
)

// A rule gives the zero ruling where it has nothing to say.
type rule func(*subject) Ruling

// rules is the table in docs/rules.md. The first rule that gives a reason decides.
var rules = []rule{
	outOfScope,
	unfinished,
	terminating,
	pinned,
	badAnnotation,
	ownTTL,
	jobRunning,
	withJob,
	owner,
	deployTool,
	inheritedTTL,
}

// pendingRules take their place for what has never started. No TTL annotation bears on that.
var pendingRules = []rule{
	outOfScope,
	terminating,
	pinned,
	badAnnotation,
	withPendingJob,
	owner,
	deployTool,
	pendingTTL,
}

// subject is an object and everything that a rule may know about it.
type subject struct {
	*Verdict
	own       Marks
	namespace Namespace
	ownerEnds map[OwnerRef]OwnerEnd
	now       time.Time
	// afterOwnersEnd asks what the ruling will be once every owner in finishedOwners has finished.
	afterOwnersEnd bool
}

func (s *subject) judge() Ruling {
	if s.Outcome == Pending {
		return s.firstRuling(pendingRules)
	}
	return s.firstRuling(rules)
}

func (s *subject) firstRuling(table []rule) Ruling {
	for _, rule := range table {
		if ruling := rule(s); ruling.Reason != 0 {
			return ruling
		}
	}
	return Ruling{}
}

func outOfScope(s *subject) Ruling {
	switch setting := s.Effective.LeftOutBy(s.namespace); {
	case setting != "":
		return Ruling{Reason: OutOfScope, Key: setting}
	case s.FailsLabelSelector:
		return Ruling{Reason: OutOfScope, Key: "labelSelector"}
	case s.FailsFieldSelector:
		return Ruling{Reason: OutOfScope, Key: "podFieldSelector"}
	}
	return Ruling{}
}

// With no finish time, every TTL would seem to have run out long ago.
func unfinished(s *subject) Ruling {
	if !s.Ended() || s.Finished.IsZero() {
		return Ruling{Reason: Unfinished}
	}
	return Ruling{}
}

// An object with a deletion timestamp but no finalizers was half deleted, and goes on to the next rules.
func terminating(s *subject) Ruling {
	if s.own.Finalizers != "" {
		return Ruling{Reason: Terminating}
	}
	return Ruling{}
}

func pinned(s *subject) Ruling {
	if marks, source := s.find(func(m Marks) bool { return m.Keep }); source != 0 {
		return Ruling{Reason: Pinned, Source: source, Mistake: marks.KeepMistake}
	}
	return Ruling{}
}

func badAnnotation(s *subject) Ruling {
	if marks, source := s.find(func(m Marks) bool { return m.Mistake != "" }); source != 0 {
		return Ruling{Reason: BadAnnotation, Source: source, Mistake: marks.Mistake}
	}
	return Ruling{}
}

// A Job that is retrying has failed pods, and they are what explains the retries.
func jobRunning(s *subject) Ruling {
	if s.Outcome == Disrupted {
		return Ruling{}
	}
	for job := range s.jobs() {
		if !job.Ended() {
			return Ruling{Reason: JobRunning, Holder: job.Record}
		}
	}
	return Ruling{}
}

// A pod's logs last as long as its Job, unless nothing will ever delete that Job.
func withJob(s *subject) Ruling {
	if s.Outcome == Disrupted {
		return Ruling{}
	}
	for job := range s.jobs() {
		if !job.permanent {
			return Ruling{Reason: WithJob, Holder: job.Record}
		}
	}
	return Ruling{}
}

// A Job would only replace its pod, so the pod goes when the Job does.
func withPendingJob(s *subject) Ruling {
	if s.Job != nil {
		return Ruling{Reason: WithJob, Holder: s.Job.Record}
	}
	return Ruling{}
}

// An unknown controller may read its finished children, or run them again. A
// CronJob is named last, so that its name means that nothing else has a claim.
func owner(s *subject) Ruling {
	for i, o := range s.Owners {
		if o.Kind == CronJobOwner || s.Effective.Allows(o.Kind) || s.onlyKeepsBooks(o) {
			continue
		}
		if !s.Effective.Awaits(o.Kind) {
			return Ruling{Reason: Owned, Claimant: &s.Owners[i]}
		}
		state := s.ownerEnds[OwnerRef{s.Namespace, o}].State
		if state != OwnerEnded && !s.afterOwnersEnd {
			return Ruling{Reason: Owned, Claimant: &s.Owners[i], OwnerState: state}
		}
	}
	if s.own.ManagedBy != "" {
		return Ruling{Reason: Owned}
	}
	// A CronJob prunes no Job that has never started, and may be waiting for it to go.
	unfinishedJob := s.Kind == Job && !s.Ended()
	if s.CronJob() != nil && !s.Effective.Allows(CronJobOwner) && !unfinishedJob {
		return Ruling{Reason: Owned, Claimant: s.CronJob()}
	}
	return Ruling{}
}

// Controllers copy a tool's marks onto their children, so a mark counts only where there is no owner.
func deployTool(s *subject) Ruling {
	if len(s.Owners) == 0 && s.own.DeployTool != "" {
		return Ruling{Reason: Deployed}
	}
	return Ruling{}
}

// guard gives the ruling of an owner, a manager or a deploy tool that may still need the object.
func guard(s *subject) Ruling { return cmp.Or(owner(s), deployTool(s)) }

// find returns the first marks that match: the object's, its Job's or its namespace's.
func (s *subject) find(match func(Marks) bool) (Marks, Source) {
	if match(s.own) {
		return s.own, FromObject
	}
	for job := range s.owningJobs() {
		if match(job.marks()) {
			return job.marks(), FromJob
		}
	}
	if match(s.namespace.Marks) {
		return s.namespace.Marks, FromNamespace
	}
	return Marks{}, 0
}

// The first rule that fits hides the later ones. So what other objects need to know of this one is never read
// from its reason. It is asked of the rules one by one, here.

// mustStay reports whether the object's owners must stay too, because deleting them would delete it.
func (s *subject) mustStay() bool {
	if s.Kind == Job && (!s.Ended() || s.Finished.After(s.now)) {
		return true // it may have been running while the pods were listed
	}
	if !s.listed {
		return false // a run doesn't list running pods, so they go with their owner, even if they are pinned
	}
	asked := cmp.Or(outOfScope(s), pinned(s), badAnnotation(s))
	return asked.Reason != 0 || s.ownTTLRuns()
}

// isPermanent reports whether nothing will ever delete a Job, and it has not asked for its pods to stay.
// It doesn't depend on the read of an owner, which may fail.
func (s *subject) isPermanent() bool {
	if s.CronJob() != nil || s.ownTTLRuns() {
		return false
	}
	later := *s
	later.afterOwnersEnd = true
	return slices.Contains([]Reason{Owned, Deployed, NeverDue}, later.judge().Reason)
}
