package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// A deletion is all that is kept of a due object until its turn comes.
type deletion struct {
	Version facts.Version
	Object  history.Object
	// Takes is what goes with it.
	Takes []history.Object
	// For a Job that has never started, Pods sums up its pods as they were judged, and PodLabels selects them.
	Pods      uint64
	PodLabels string
}

func (s Sweeper) objectOf(v *policy.Verdict) history.Object {
	o := report.ObjectOf(v)
	o.Version = s.Version
	if s.Config.TerminationMessages {
		o.Message = cmp.Or(o.Message, v.Evidence.Termination)
	}
	return o
}

func (s Sweeper) deletionOf(v *policy.Verdict) *deletion {
	d := &deletion{Version: v.Version, Object: s.objectOf(v)}
	for _, child := range v.Takes() {
		if child.Reason == policy.Terminating { // someone else has deleted it
			continue
		}
		d.Takes = append(d.Takes, s.objectOf(child))
		if child.Kind == facts.Pod {
			d.Object.Pods++
		}
	}
	if v.Outcome != facts.Pending {
		return d
	}
	d.PodLabels = batchv1.ControllerUidLabel + "=" + string(v.UID)
	for _, pod := range v.JobPods() {
		d.Pods += fingerprint(pod.Record)
		if !pod.HasJobLabel {
			d.PodLabels = "" // the Job has a manual selector
		}
	}
	return d
}

// size estimates its bytes. A Job that takes thousands of pods with it is held with all of them.
func (d *deletion) size() int { return 800 * (1 + len(d.Takes)) }

// fingerprint covers all that makes a Pending pod's Job due. The pod's version can't, since its status changes
// each time that the kubelet tries the image again.
func fingerprint(pod *facts.Record) uint64 {
	return xxhash.Sum64String(fmt.Sprint(pod.UID, pod.Deleting, pod.Owners, pod.Marks, pod.Fields, pod.Unstarted))
}

// stillUnstarted returns ErrGone unless the pods of a Job that has never started are as they were judged.
// This is the one verdict that a DELETE's preconditions don't cover: a Job's version doesn't change when a pod starts.
func (s Sweeper) stillUnstarted(ctx context.Context, d *deletion) error {
	if d.Pods == 0 {
		return nil
	}
	var pods uint64
	keys, where := policy.KeysOf(s.Config.Scopes()), kube.Where{Namespace: d.Version.Namespace, Labels: d.PodLabels}
	_, err := kube.Pods.List(ctx, s.Client.Reader, where, func(object *corev1.Pod) {
		pod := keys.Pod(object)
		if slices.ContainsFunc(pod.Owners, func(o facts.Owner) bool { return o.UID == d.Version.UID }) {
			pods += fingerprint(pod)
		}
	})
	switch {
	case errors.Is(err, kube.ErrNoTime):
		return kube.ErrNotSent
	case errors.Is(err, kube.ErrNotSent):
		return errors.New(err.Error()) // it has failed, and doesn't just remain
	case err == nil && pods != d.Pods:
		return kube.ErrGone
	}
	return err
}
