package survey

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/fairqueue"
	"pod-cleanup/internal/kube"
)

// ownerReaders is small, because each reader keeps an object of up to 1.5 MB in memory.
const ownerReaders = 4

type ownerStatuses = map[facts.OwnerRef]facts.OwnerStatus

type kindInNamespace struct {
	kind      catalog.Kind
	namespace string
}

// readOwners reads the owners that are not yet in ends, and adds them. An owner is left out if time runs out. That, or
// a failed read, makes the survey incomplete only if needed is true.
func (s *surveyor) readOwners(ctx context.Context, owners []facts.OwnerRef, statuses ownerStatuses, needed bool) {
	owners = slices.DeleteFunc(owners, func(owner facts.OwnerRef) bool { return statuses[owner].State != facts.NotRead })
	if len(owners) == 0 {
		return
	}
	if timeout, hasTimeout := ctx.Deadline(); hasTimeout {
		if s.ownersDeadline.IsZero() {
			s.ownersDeadline = time.Now().Add(time.Until(timeout) / 2)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.ownersDeadline)
		defer cancel()
	}

	// Each run uses a different order, so that owners that never finish can't use up the time of every run.
	rand.New(rand.NewPCG(s.Room.Seed, 0)).Shuffle(len(owners), func(i, j int) {
		owners[i], owners[j] = owners[j], owners[i]
	})
	queue := fairqueue.NewQueue[facts.OwnerRef](math.MaxInt, func(done, total int, _ time.Duration) {
		s.Logger.Info("reading owners", "done", done, "total", total)
	})
	for _, waiting := range fairqueue.ByNamespace(owners, func(owner facts.OwnerRef) string { return owner.Namespace }) {
		queue.Add([]fairqueue.Lane[facts.OwnerRef]{{Len: len(waiting), Next: func() (owner facts.OwnerRef, err error) {
			owner, waiting = waiting[0], waiting[1:]
			return owner, nil
		}}})
	}
	queue.Close()
	_ = queue.Work(ctx, ownerReaders, func(ctx context.Context, owner facts.OwnerRef) (bool, error) {
		s.readOwner(ctx, owner, statuses, needed)
		return true, nil
	})
	for _, owner := range owners {
		if needed && statuses[owner].State == facts.NotRead {
			s.OwnersUnread++
		}
	}
}

// readOwner reads one owner. After a failure, it sends no more requests for that kind in that namespace.
func (s *surveyor) readOwner(ctx context.Context, owner facts.OwnerRef, statuses ownerStatuses, needed bool) {
	kind := kindInNamespace{owner.Kind, owner.Namespace}
	s.mu.Lock()
	err := s.failedKinds[kind]
	s.mu.Unlock()
	status := facts.OwnerStatus{State: facts.Unreadable}
	if err == nil {
		status, err = s.OwnerStatus(ctx, owner)
	}
	if errors.Is(err, kube.ErrNoTime) {
		return // Running out of time is not a failure.
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	statuses[owner] = status
	if err != nil {
		s.failedKinds[kind] = err
	}
	if err != nil && needed && !s.reported[kind] {
		s.reported[kind] = true
		s.Failures = append(s.Failures, Failure{owner.Namespace, err})
	}
}
