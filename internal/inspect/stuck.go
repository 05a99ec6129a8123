package inspect

import (
	"context"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// maxEventReads limits the number of stuck objects whose events are read.
const maxEventReads = 25

// obstacleSource returns the object whose obstacle has blocked v for long enough to count as stuck, or nil. That is v
// itself or, for a Job whose unfinished pods are all stuck, the newest of those pods.
func obstacleSource(v *policy.Decision, now time.Time) *facts.Record {
	var newest *facts.Record
	for _, pod := range v.JobPods() {
		isUnfinishedPod := pod.Job == v && !pod.IsFinished()
		if v.IsFinished() || !isUnfinishedPod {
			continue
		}
		if obstacleSource(pod, now) == nil {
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
	case v.Obstacle.Kind == facts.NoPods && len(v.JobPods()) > 0: // The Job's status does not count its pod yet.
		return nil
	}
	return v.Record
}

// stuckTracker describes stuck objects and groups them.
type stuckTracker struct {
	lastWarning func(*facts.Record) string
	groups      map[stuckKey]*report.StuckGroup
	// jobs caches whether each Job of the batch is stuck, since a Job can have thousands of pods.
	jobs map[facts.UID]bool
}

// stuckKey identifies a group. Objects are grouped by owner or, if they have none, by message.
type stuckKey struct {
	namespace, owner, message string
	kind                      facts.Kind
	obstacle                  facts.ObstacleKind
}

// newStuckTracker returns a tracker that reads events, because only an event says why a Job has no pods. Events only
// add detail, so after a failed read the tracker stops reading them and reports no error.
func (in Inspector) newStuckTracker(ctx context.Context) *stuckTracker {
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
	return &stuckTracker{lastWarning, map[stuckKey]*report.StuckGroup{}, map[facts.UID]bool{}}
}

// describe returns why r is stuck, or nil if it is not. source is the result of obstacleSource for r.
func (s *stuckTracker) describe(r, source *facts.Record) *report.Stuck {
	if source == nil {
		return nil
	}
	obstacle := *source.Obstacle
	if obstacle.Message == "" {
		obstacle.Message = s.lastWarning(source)
	}
	return report.StuckOf(r, obstacle)
}

// add counts an object if it is stuck, and reports whether it did. The unfinished pods of a stuck Job are not counted
// in addition to the Job.
func (s *stuckTracker) add(v *policy.Decision, batch survey.Batch) bool {
	source := obstacleSource(v, batch.Now)
	// podFieldSelector only limits what a run may delete, so a stuck pod is shown even if it does not match.
	leftOut := v.Reason == policy.OutOfScope && (v.IsFinished() || v.Key != "podFieldSelector")
	if source == nil || leftOut {
		return false
	}
	if !v.IsFinished() && s.countsJobOf(v, batch) {
		return false
	}
	obstacle := source.Obstacle
	key := stuckKey{namespace: v.Namespace, owner: report.ObjectOf(v).Owner, kind: v.Kind, obstacle: obstacle.Kind}
	if key.owner == "" {
		key.message = obstacle.Message
	}
	if obstacle.Kind == facts.Unschedulable { // The suggested fix names the node, so group by node.
		key.message += obstacle.Subject
	}
	if s.groups[key] == nil {
		described := s.describe(v.Record, source)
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

func (s *stuckTracker) countsJobOf(pod *policy.Decision, batch survey.Batch) bool {
	job := pod.Job
	hasUnfinishedJob := job != nil && !job.IsFinished()
	if !hasUnfinishedJob || pod.Kind == facts.Job {
		return false
	}
	if _, known := s.jobs[job.UID]; !known {
		isShown := batch.Chosen(job.Record) && !job.Has(policy.LeftOut)
		s.jobs[job.UID] = isShown && obstacleSource(job, batch.Now) != nil
	}
	return s.jobs[job.UID]
}
