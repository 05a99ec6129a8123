package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
)

// A field selector has no "or", so each of these names the phases that it excludes.
const (
	notPending  = "status.phase!=Pending,"
	notRunning  = "status.phase!=Running,status.phase!=Unknown"
	notFinished = "status.phase!=Succeeded,status.phase!=Failed"
	// FinishedPods is the field selector for pods in the phase Succeeded or Failed.
	FinishedPods = notPending + notRunning
)

// maxNamespacedLists is the most namespaces whose unfinished pods are listed one namespace at a time. Above that, one
// cluster-wide list needs fewer requests.
const maxNamespacedLists = 100

func (s *surveyor) evaluatesPending() bool {
	return slices.ContainsFunc(s.Settings, (*policy.Settings).HasPendingTTL)
}

// phases returns the field selectors of the first and second lists of pods. Each pod matches exactly one of them.
// Without DeferUnfinished there is no second list, and the first has every pod.
func (s *surveyor) phases() (first, second string) {
	switch {
	case !s.DeferUnfinished:
		return "", ""
	case s.evaluatesPending():
		return notRunning, notPending + notFinished
	}
	return FinishedPods, notFinished
}

func (s *surveyor) firstLists() []task {
	return tasksFor(sorted(s.Namespaces.Covered), s.ByName(), func(ctx context.Context, t task) error {
		phases, _ := s.phases()
		if err := s.listObjects(ctx, t, phases, s.OnOutOfScope); err != nil {
			return err
		}
		s.listQuotas(ctx, t)
		return nil
	})
}

// listObjects lists pods before Jobs, so the Job of a listed pod is either listed too or has been deleted. A namespace
// needs both lists, because a pod can protect a Job and a Job can protect a pod.
func (s *surveyor) listObjects(ctx context.Context, t task, phases string, outOfScope func(*facts.Record)) error {
	version, err := s.listPods(ctx, t, kube.Where{Namespace: t.list, Fields: phases}, outOfScope)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.versions[t.list] = version
	s.mu.Unlock()
	_, err = kube.Jobs.List(ctx, s.Reader.Reader, kube.Where{Namespace: t.list}, func(job *batchv1.Job) {
		s.add(t, s.keys.Job(job), outOfScope)
	})
	return err
}

func (s *surveyor) listPods(ctx context.Context, t task, w kube.Where, outOfScope func(*facts.Record)) (string, error) {
	return kube.Pods.List(ctx, s.Reader.Reader, w, func(pod *corev1.Pod) { s.add(t, s.keys.Pod(pod), outOfScope) })
}

func (s *surveyor) add(t task, r *facts.Record, outOfScope func(*facts.Record)) {
	s.seen.Add(1)
	switch covered := t.covers(r.Namespace); {
	case covered && s.matters(r):
		s.store.Add(r)
	case !covered && outOfScope != nil:
		outOfScope(r)
	}
}

// matters reports whether a record must be stored: the user asked about it, it can affect a decision, or it may be
// stuck.
func (s *surveyor) matters(r *facts.Record) bool {
	affectsOthers := r.Kind == facts.Job || r.IsFinished() || slices.ContainsFunc(r.Owners, facts.Owner.IsFamily)
	keepsRunning := s.RunningPods || len(s.Selection.Names) > 0
	isAskedAbout := keepsRunning && s.Selection.Includes(r.Kind, r.Namespace, r.Name)
	return affectsOthers || isAskedAbout || r.Unstarted != nil || r.Obstacle != nil
}

// listQuotas reads the ResourceQuotas. A quota can only make more Jobs due, so if this fails the other decisions are
// still correct.
func (s *surveyor) listQuotas(ctx context.Context, t task) {
	needed := slices.ContainsFunc(s.Settings, func(s *policy.Settings) bool { return s.QuotaHeadroom > 0 })
	if !needed && !s.Quotas {
		return
	}
	_, err := kube.Quotas.List(ctx, s.Reader.Reader, kube.Where{Namespace: t.list}, func(quota *corev1.ResourceQuota) {
		if ns := s.Namespaces.Covered[quota.Namespace]; ns != nil {
			ns.Quotas = append(ns.Quotas, facts.Quotas(quota)...)
		}
	})
	if err == nil || (!needed && errors.Is(err, kube.ErrRefused)) {
		return
	}
	s.fail(t.list, err)
	for _, name := range t.namespaces {
		s.Namespaces.Covered[name].Quotas, s.Namespaces.Covered[name].QuotasUnread = nil, true
	}
}

// secondLists returns the tasks that list unfinished pods. With DeferUnfinished, the first lists do not show whether a
// due object owns a running pod. It also returns the namespaces that need no second list.
func (s *surveyor) secondLists(listed []string) (tasks []task, complete []string) {
	if !s.DeferUnfinished {
		return nil, listed
	}
	hasCandidates := s.namespacesWithCandidates(listed)
	complete = slices.DeleteFunc(listed, func(name string) bool { return hasCandidates[name] })
	oneByOne := s.ByName() || len(hasCandidates) <= maxNamespacedLists
	return tasksFor(sorted(hasCandidates), oneByOne, s.listUnfinished), complete
}

// namespacesWithCandidates returns the namespaces in which something may be deleted. It assumes that every owner has
// finished, so it can return too many namespaces but never too few.
func (s *surveyor) namespacesWithCandidates(names []string) map[string]bool {
	hasCandidates := map[string]bool{}
	batches, err := s.store.Batches(names)
	for _, batch := range batches {
		if !slices.ContainsFunc(batch.Namespaces(), func(name string) bool { return !hasCandidates[name] }) {
			continue
		}
		snapshot, readErr := s.read(batch)
		if readErr != nil {
			err = readErr
		}
		for _, settings := range s.Settings {
			for _, owner := range policy.Link(snapshot, settings).OwnersToRead(Everything) {
				snapshot.OwnerStatuses[owner] = facts.OwnerStatus{State: facts.OwnerFinished}
			}
			for _, v := range policy.Decide(snapshot, settings, nil).Decisions {
				if v.MayBeDeleted() {
					hasCandidates[v.Namespace] = true
				}
			}
		}
	}
	// After an error, any namespace may have candidates. visitBatches reports the error later.
	if err != nil {
		for _, name := range names {
			hasCandidates[name] = true
		}
	}
	return hasCandidates
}

// Everything chooses every object.
func Everything(*facts.Record) bool { return true }

// listUnfinished lists pods at the resourceVersion of the first list, so it does not miss a pod that has finished
// since. If the server no longer has that version, the namespaces are listed again with all their pods.
func (s *surveyor) listUnfinished(ctx context.Context, t task) error {
	s.mu.Lock()
	version := cmp.Or(s.versions[t.list], s.versions[kube.AllNamespaces])
	s.mu.Unlock()
	_, phases := s.phases()
	if version != "" {
		// All that matters about these pods is that they have not finished, unless a selector names one of their fields.
		where := kube.Where{Namespace: t.list, Fields: phases, Version: version, OnlyMetadata: !s.keys.HasPodField()}
		_, err := s.listPods(ctx, t, where, nil)
		if err == nil || isFatal(ctx, err) {
			return err
		}
	}
	s.forget(t)
	return s.listObjects(ctx, t, "", nil)
}

func (s *surveyor) forget(t task) {
	for _, name := range t.namespaces {
		s.store.Forget(name)
	}
}
