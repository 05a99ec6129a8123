package policy

import (
	"cmp"
	"time"
)

// rules is the table in docs/rules.md. The first rule that gives a reason decides.
var rules = []func(*subject) Ruling{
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
var pendingRules = []func(*subject) Ruling{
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
	own, job  Marks
	namespace Namespace
	ownerEnds map[OwnerRef]OwnerEnd
	now       time.Time
}

func (s *subject) judge() Ruling {
	table := rules
	if s.Outcome == Pending {
		table = pendingRules
	}
	for _, rule := range table {
		if ruling := rule(s); ruling.Reason != 0 {
			return ruling
		}
	}
	return Ruling{}
}

func outOfScope(s *subject) Ruling {
	switch setting := s.terms.LeftOutBy(s.namespace); {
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
	if _, source := s.find(func(m Marks) bool { return m.Keep }); source != 0 {
		return Ruling{Reason: Pinned, Source: source}
	}
	return Ruling{}
}

func badAnnotation(s *subject) Ruling {
	if m, source := s.find(func(m Marks) bool { return m.Mistake != "" }); source != 0 {
		return Ruling{Reason: BadAnnotation, Source: source, Mistake: m.Mistake}
	}
	return Ruling{}
}

// An object that states its own TTL has told us what to do, so it passes the guards below.
func ownTTL(s *subject) Ruling {
	if ttl, key := s.own.annotation(s.Record); key != "" {
		ruling := s.clock(s.Finished, ttl, FromObject, key)
		if ttl == Never && ruling.Reason == Expired {
			// maxTTL has cut it short, but nobody has said that it may be run again.
			return cmp.Or(wouldRunAgain(s), ruling)
		}
		return ruling
	}
	if s.own.SpecTTL.Stated {
		return s.clock(s.Finished, s.own.SpecTTL.TTL, FromObject, SpecTTLField)
	}
	return Ruling{}
}

// A Job that is retrying has failed pods, and they are what explains the retries.
func jobRunning(s *subject) Ruling {
	if s.Job != nil && s.Outcome != Disrupted && !s.Job.Ended() {
		return Ruling{Reason: JobRunning}
	}
	return Ruling{}
}

// A pod's logs last as long as its Job, unless nothing will ever delete that Job.
func withJob(s *subject) Ruling {
	if s.Job == nil || s.Outcome == Disrupted {
		return Ruling{}
	}
	switch job := s.Job.Ruling; {
	case job.Reason == Owned && s.Job.CronJob() == nil,
		job.Reason == Deployed,
		job.Reason == NeverDue && job.Source != FromObject:
		return Ruling{}
	}
	return Ruling{Reason: WithJob}
}

// A Job would only replace its pod, so the pod goes when the Job does.
func withPendingJob(s *subject) Ruling {
	if s.Job != nil {
		return Ruling{Reason: WithJob}
	}
	return Ruling{}
}

// An unknown controller may read its finished children, or run them again. A
// CronJob is named last, so that its name means that nothing else has a claim.
func owner(s *subject) Ruling {
	for i, o := range s.Owners {
		var end OwnerEnd
		if o.Kind == CronJobOwner || s.terms.allows(o.Kind) {
			continue
		} else if s.terms.awaits(o.Kind) {
			end = s.ownerEnds[OwnerRef{s.Namespace, o}]
		}
		if end.State != OwnerEnded {
			return Ruling{Reason: Owned, Claimant: &s.Owners[i], OwnerState: end.State}
		}
	}
	if s.own.ManagedBy != "" {
		return Ruling{Reason: Owned}
	}
	// A CronJob prunes no Job that has never started, and may be waiting for it to go.
	if cronJob := s.CronJob(); cronJob != nil && !s.terms.allows(CronJobOwner) && (s.Kind != Job || s.Ended()) {
		return Ruling{Reason: Owned, Claimant: cronJob}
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

// wouldRunAgain gives the guard's ruling where a deploy tool, or an owner that we know, would replace the object.
func wouldRunAgain(s *subject) Ruling {
	if ruling := owner(s); ruling.Claimant != nil && (ruling.Claimant.Kind.fit() >= neededUntilTheEnd || s.terms.awaits(ruling.Claimant.Kind)) {
		return ruling
	}
	return deployTool(s)
}

func inheritedTTL(s *subject) Ruling {
	if ttl, key := s.namespace.Marks.annotation(s.Record); key != "" {
		return s.clock(s.clockStart(), ttl, FromNamespace, key)
	}
	ttl, setting := s.terms.ttl(s.Kind, s.Outcome)
	return s.clock(s.clockStart(), ttl, FromSettings, setting)
}

func pendingTTL(s *subject) Ruling {
	ttl, setting := s.terms.ttl(s.Kind, Pending)
	ruling := s.clock(s.clockStart(), ttl, FromSettings, setting)
	if ruling.Reason == Expired {
		ruling.Reason = NeverStarted
	}
	return ruling
}

// find returns the first marks that match: the object's, its Job's or its namespace's.
func (s *subject) find(match func(Marks) bool) (Marks, Source) {
	switch {
	case match(s.own):
		return s.own, FromObject
	case match(s.job):
		return s.job, FromJob
	case match(s.namespace.Marks):
		return s.namespace.Marks, FromNamespace
	}
	return Marks{}, 0
}

func (s *subject) clock(start time.Time, ttl TTL, source Source, key Key) Ruling {
	ruling := Ruling{Reason: NeverDue, Source: source, Key: key, TTL: ttl}
	if source != FromSettings && ttl > s.terms.MaxTTL {
		ruling.TTL, ruling.Capped = s.terms.MaxTTL, true
	}
	if ruling.TTL != Never {
		ruling.Reason, ruling.Due = Expired, start.Add(time.Duration(ruling.TTL))
		if ruling.Due.After(s.now) {
			ruling.Reason = Waiting
		}
	}
	return ruling
}
