package inspect

import (
	"context"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// maxEventReads bounds how many stuck objects have their events looked up.
const maxEventReads = 25

// stuckBy returns the object whose obstacle has held v up for long enough, or nil. That is v itself or,
// for a Job all of whose unfinished pods are stuck, the newest of those.
func stuckBy(v *policy.Decision, now time.Time) *facts.Record {
	var newest *facts.Record
	for _, pod := range v.JobPods() {
		if pod.Job != v || pod.IsFinished() || v.IsFinished() {
			continue
		}
		if stuckBy(pod, now) == nil {
			return nil
		}
		if newest == nil || pod.Obstacle.Since.After(newest.Obstacle.Since) {
			newest = pod.Record
		}
	}
	switch {
	case newest != nil:
		return newest
	case v.Obstacle == nil, v.IsQueued(), now.Sub(v.Obstacle.Since) < v.Obstacle.Patience:
		return nil
	case v.Obstacle.Kind == facts.NoPods && len(v.JobPods()) > 0: // it has a pod that it has not counted yet
		return nil
	}
	return v.Record
}

// stuck describes and groups what is stuck.
type stuck struct {
	lastWarning func(*facts.Record) string
	groups      map[stuckKey]*report.StuckGroup
	// jobs remembers which of the batch's Jobs are stuck, since a Job can have thousands of pods.
	jobs map[facts.UID]bool
}

// stuckKey groups by owner, and objects that have none by their message.
type stuckKey struct {
	namespace, owner, message string
	kind                      facts.Kind
	obstacle                  facts.ObstacleKind
}

// Only an event says why a Job has no pods. That is a detail, so a failure only ends the looking.
func (in Inspector) newStuck(ctx context.Context) *stuck {
	left := maxEventReads
	lastWarning := func(r *facts.Record) string {
		if left == 0 {
			return ""
		}
		left--
		message, err := in.LastWarning(ctx, r.Version)
		if err != nil {
			left = 0
		}
		return message
	}
	return &stuck{lastWarning, map[stuckKey]*report.StuckGroup{}, map[facts.UID]bool{}}
}

// describe is for an object and what stuckBy has returned for it.
func (s *stuck) describe(r, shownBy *facts.Record) *report.Stuck {
	if shownBy == nil {
		return nil
	}
	obstacle := *shownBy.Obstacle
	if obstacle.Message == "" {
		obstacle.Message = s.lastWarning(shownBy)
	}
	return report.StuckOf(r, obstacle)
}

// add counts a stuck Job, and not its unfinished pods as well. It reports whether it has counted the object.
func (s *stuck) add(v *policy.Decision, batch survey.Batch) bool {
	shownBy := stuckBy(v, batch.Now)
	// podFieldSelector chooses what a run may delete, so it hides no pod that is stuck.
	leftOut := v.Reason == policy.OutOfScope && (v.IsFinished() || v.Key != "podFieldSelector")
	if shownBy == nil || leftOut || (!v.IsFinished() && s.countsJobOf(v, batch)) {
		return false
	}
	obstacle := shownBy.Obstacle
	key := stuckKey{namespace: v.Namespace, owner: report.ObjectOf(v).Owner, kind: v.Kind, obstacle: obstacle.Kind}
	if key.owner == "" {
		key.message = obstacle.Message
	}
	if obstacle.Kind == facts.Unschedulable { // each node has its own cure
		key.message += obstacle.Subject
	}
	if s.groups[key] == nil {
		described := s.describe(v.Record, shownBy)
		s.groups[key] = &report.StuckGroup{
			Namespace: v.Namespace,
			Kind:      v.Kind.String(),
			Stuck:     string(obstacle.Kind),
			Example:   v.Name,
			Owner:     key.owner,
			Message:   described.Message,
			Fix:       described.Fix,
		}
	}
	s.groups[key].Count++
	s.groups[key].Since = facts.Earlier(s.groups[key].Since, obstacle.Since)
	return true
}

func (s *stuck) countsJobOf(pod *policy.Decision, batch survey.Batch) bool {
	job := pod.Job
	if job == nil || job.IsFinished() || pod.Kind == facts.Job {
		return false
	}
	if _, known := s.jobs[job.UID]; !known {
		s.jobs[job.UID] = batch.Chosen(job.Record) && !job.Has(policy.LeftOut) && stuckBy(job, batch.Now) != nil
	}
	return s.jobs[job.UID]
}
