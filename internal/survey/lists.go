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

// The server has no "or", so each selector names the phases that it leaves out.
const (
	notPending  = "status.phase!=Pending,"
	notRunning  = "status.phase!=Running,status.phase!=Unknown"
	notFinished = "status.phase!=Succeeded,status.phase!=Failed"
	// FinishedPods is the field selector for pods in the phase Succeeded or Failed.
	FinishedPods = notPending + notRunning
)

// maxLooks is how many namespaces get a second look each. For more, one cluster-wide list takes fewer requests.
const maxLooks = 100

func (s *surveyor) judgesPending() bool {
	return slices.ContainsFunc(s.Settings, (*policy.Settings).JudgesPending)
}

// phases returns the selectors of a frugal survey's two looks. Each pod is in just one of them.
func (s *surveyor) phases() (first, second string) {
	switch {
	case !s.Frugal:
		return "", ""
	case s.judgesPending():
		return notRunning, notPending + notFinished
	}
	return FinishedPods, notFinished
}

func (s *surveyor) firstLists() []task {
	return tasksFor(sorted(s.Namespaces.Covered), s.ByName(), func(ctx context.Context, t task) error {
		phases, _ := s.phases()
		if err := s.listObjects(ctx, t, phases, s.PassOver); err != nil {
			return err
		}
		s.listQuotas(ctx, t)
		return nil
	})
}

// listObjects reads pods before Jobs, so that a listed pod's Job is either listed too, or gone.
// A namespace needs both lists, because each holds reasons to keep objects of the other.
func (s *surveyor) listObjects(ctx context.Context, t task, phases string, passOver func(*facts.Record)) error {
	version, err := s.listPods(ctx, t, kube.Where{Namespace: t.list, Fields: phases}, passOver)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.versions[t.list] = version
	s.mu.Unlock()
	_, err = kube.Jobs.List(ctx, s.Reader.Reader, kube.Where{Namespace: t.list}, func(job *batchv1.Job) {
		s.add(t, s.keys.Job(job), passOver)
	})
	return err
}

func (s *surveyor) listPods(ctx context.Context, t task, w kube.Where, passOver func(*facts.Record)) (string, error) {
	return kube.Pods.List(ctx, s.Reader.Reader, w, func(pod *corev1.Pod) { s.add(t, s.keys.Pod(pod), passOver) })
}

func (s *surveyor) add(t task, r *facts.Record, passOver func(*facts.Record)) {
	s.seen.Add(1)
	switch covered := t.covers(r.Namespace); {
	case covered && s.matters(r):
		s.store.Add(r)
	case !covered && passOver != nil:
		passOver(r)
	}
}

// matters reports whether a record is asked about, or can bear on a verdict or on what is stuck.
func (s *surveyor) matters(r *facts.Record) bool {
	bearsOnOthers := r.Kind == facts.Job || r.Ended() || slices.ContainsFunc(r.Owners, facts.Owner.IsFamily)
	keepsRunning := s.RunningPods || len(s.Selection.Names) > 0
	isAskedAbout := keepsRunning && s.Selection.Includes(r.Kind, r.Namespace, r.Name)
	return bearsOnOthers || isAskedAbout || r.Unstarted != nil || r.Obstacle != nil
}

// A quota only ever makes more Jobs due, so without it the rest is still right.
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

// secondLooks are for a frugal survey, which has not seen whether something that is due owns a running pod.
// It also returns the namespaces that need none.
func (s *surveyor) secondLooks(listed []string) (looks []task, idle []string) {
	if !s.Frugal {
		return nil, listed
	}
	mayGo := s.whereSomethingMayGo(listed)
	idle = slices.DeleteFunc(listed, func(name string) bool { return mayGo[name] })
	return tasksFor(sorted(mayGo), s.ByName() || len(mayGo) <= maxLooks, s.lookAtUnfinished), idle
}

// whereSomethingMayGo takes every owner to have finished, so it leaves out no namespace in which something goes.
func (s *surveyor) whereSomethingMayGo(names []string) map[string]bool {
	mayGo := map[string]bool{}
	parts, err := s.store.Parts(names)
	for _, part := range parts {
		if !slices.ContainsFunc(part.Namespaces(), func(name string) bool { return !mayGo[name] }) {
			continue
		}
		snapshot, unread := s.read(part)
		err = cmp.Or(err, unread)
		for _, settings := range s.Settings {
			for _, owner := range policy.Link(snapshot, settings).OwnersToRead(Everything) {
				snapshot.OwnerEnds[owner] = facts.OwnerEnd{State: facts.OwnerEnded}
			}
			for _, v := range policy.Decide(snapshot, settings, nil).Verdicts {
				if v.MayGo() {
					mayGo[v.Namespace] = true
				}
			}
		}
	}
	// In doubt, look everywhere. The handing out reports the error.
	for i := 0; i < len(names) && err != nil; i++ {
		mayGo[names[i]] = true
	}
	return mayGo
}

// Everything chooses every object.
func Everything(*facts.Record) bool { return true }

// lookAtUnfinished lists the pods as they were at the first look, so one that has ended since is not missed.
// Where the server can no longer say that, the namespaces are listed anew, with all their pods.
func (s *surveyor) lookAtUnfinished(ctx context.Context, t task) error {
	s.mu.Lock()
	version := cmp.Or(s.versions[t.list], s.versions[kube.AllNamespaces])
	s.mu.Unlock()
	_, phases := s.phases()
	if version != "" {
		// All that matters about these pods is that they have not finished, unless a selector names one of their fields.
		where := kube.Where{Namespace: t.list, Fields: phases, Version: version, OnlyMetadata: !s.keys.HasPodField()}
		_, err := s.listPods(ctx, t, where, nil)
		if err == nil || endsTheRead(ctx, err) {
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
