package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// firstPodsWithin is the time within which the Job controller creates a new Job's first pods. A later pod may be the
// replacement of one that ran.
const firstPodsWithin = time.Minute

// markPending gives the outcome Pending to each object that has never started and has a pendingTTL, and to the pods of
// such a Job.
func markPending(all []*Decision) {
	for _, d := range all {
		pod := d.NeverStartedBy()
		if pod == nil || d.Retention.TTL(TTLKeys[d.Kind][facts.Pending]) == facts.Never {
			continue
		}
		for _, member := range append(d.JobPods(), d) {
			member.Record = new(*member.Record) // Copy it, because Decide changes none of its arguments.
			member.Outcome = facts.Pending
		}
		d.Unstarted, d.Evidence = pod.Unstarted, pod.Evidence
	}
}

func (d *Decision) isPendingPod() bool { return d.Kind == facts.Pod && d.Outcome == facts.Pending }

// NeverStartedBy returns the pod that says how long an object has waited to start: the pod itself, or a Job's newest
// pod. It returns nil if the object has started or may have, and for a Job's pod.
func (d *Decision) NeverStartedBy() *facts.Record {
	switch {
	case !d.isStuckUnstarted(), d.Kind == facts.Pod && slices.ContainsFunc(d.Owners, facts.Owner.IsJob):
		return nil
	case d.Kind == facts.Pod:
		return d.Record
	}
	// A run may not have listed a running pod, but the Job's own count shows that there is one.
	pods := d.JobPods()
	if len(pods) < max(int(d.Unstarted.Active), 1) {
		return nil
	}
	for _, pod := range pods {
		if !pod.isStuckUnstarted() || pod.Deleting || len(pod.jobs) > 1 {
			return nil
		}
		mayReplaceOneThatRan := d.Unstarted.MayHaveLostPod && pod.Unstarted.Created.Sub(d.Unstarted.Created) > firstPodsWithin
		if mayReplaceOneThatRan {
			return nil
		}
	}
	return slices.MaxFunc(pods, func(a, b *Decision) int { return a.Unstarted.Since.Compare(b.Unstarted.Since) }).Record
}

// isStuckUnstarted reports whether nothing in the object has started, although it is not queued on purpose.
func (d *Decision) isStuckUnstarted() bool { return d.Unstarted != nil && !d.IsQueued() }

// IsQueued reports whether a pod waits on purpose, behind a scheduling gate or for its gang.
func (d *Decision) IsQueued() bool {
	if d.Unstarted == nil {
		return false
	}
	if d.Unstarted.Queue == facts.InPodGroup {
		return d.Job == nil || !d.Job.BasicPodGroup
	}
	return d.Unstarted.Queue != facts.NotQueued
}
