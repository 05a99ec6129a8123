package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// firstPodsWithin is how soon after its creation a Job has made its first pods.
const firstPodsWithin = time.Minute

// markPending gives the outcome Pending to what has never started, where a pendingTTL applies to it.
func markPending(all []*Decision) {
	for _, v := range all {
		timer := v.NeverStartedBy()
		if timer == nil || v.Retention.TTL(TTLKeys[v.Kind][facts.Pending]) == facts.Never {
			continue
		}
		for _, member := range append(v.JobPods(), v) {
			member.Record = new(*member.Record) // a copy, since Decide changes none of its arguments
			member.Outcome = facts.Pending
		}
		v.Unstarted, v.Evidence = timer.Unstarted, timer.Evidence
	}
}

func (v *Decision) isPendingPod() bool { return v.Kind == facts.Pod && v.Outcome == facts.Pending }

// NeverStartedBy returns the pod by whose clock an object has never started: itself, or a Job's newest.
// It is nil for an object that has started, or may have, and for a Job's pod.
func (v *Decision) NeverStartedBy() *facts.Record {
	switch {
	case !v.waits(), v.Kind == facts.Pod && slices.ContainsFunc(v.Owners, facts.Owner.IsJob):
		return nil
	case v.Kind == facts.Pod:
		return v.Record
	}
	// A run may not have listed a running pod, but the Job's own count shows that there is one.
	pods := v.JobPods()
	if len(pods) < max(int(v.Unstarted.Active), 1) {
		return nil
	}
	for _, pod := range pods {
		if !pod.waits() || pod.Deleting || len(pod.jobs) > 1 {
			return nil
		}
		mayReplaceOneThatRan := v.Unstarted.MayHaveLostPod && pod.Unstarted.Created.Sub(v.Unstarted.Created) > firstPodsWithin
		if mayReplaceOneThatRan {
			return nil
		}
	}
	return slices.MaxFunc(pods, func(a, b *Decision) int { return a.Unstarted.Since.Compare(b.Unstarted.Since) }).Record
}

// waits reports whether nothing in the object has started, and that is not on purpose.
func (v *Decision) waits() bool { return v.Unstarted != nil && !v.IsQueued() }

// IsQueued reports whether a pod waits on purpose, behind a scheduling gate or for its gang.
func (v *Decision) IsQueued() bool {
	if v.Unstarted == nil {
		return false
	}
	if v.Unstarted.Queue == facts.InPodGroup {
		return v.Job == nil || !v.Job.BasicPodGroup
	}
	return v.Unstarted.Queue != facts.NotQueued
}
