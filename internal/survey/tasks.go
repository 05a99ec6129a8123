package survey

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pod-cleanup/internal/kube"
)

const (
	// Namespaces are listed one after another. The next begins anyway once a list has taken slowList.
	slowList = time.Second
	maxLists = 16
	// Each list of running pods can take 37 of the 245 seats that API Priority and Fairness gives a priority level.
	maxSecondLists = 4
)

// A task is a set of list requests that succeed or fail together.
type task struct {
	// list is the namespace to list, or kube.AllNamespaces.
	list string
	// namespaces are the namespaces whose objects the task stores, in sorted order.
	namespaces []string
	run        func(context.Context, task) error
}

func (t task) covers(namespace string) bool {
	_, found := slices.BinarySearch(t.namespaces, namespace)
	return found
}

func tasksFor(names []string, oneByOne bool, run func(context.Context, task) error) (tasks []task) {
	if !oneByOne && len(names) > 0 {
		return []task{{kube.AllNamespaces, names, run}}
	}
	for _, name := range names {
		tasks = append(tasks, task{name, []string{name}, run})
	}
	return tasks
}

// inGroups runs the tasks, and yields the namespaces of those that succeed, together with any that are already ready.
// Usually it yields once. If some lists are slow, the finished ones wait for a limited time and are then yielded first.
// Waiting is worthwhile because threshold and maxDeletions count across namespaces.
func (s *surveyor) inGroups(ctx context.Context, tasks []task, atOnce int, ready []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		done := make(chan []string, len(tasks))
		var ended atomic.Bool
		go s.runAll(ctx, tasks, atOnce, done, &ended)
		var waitOver <-chan time.Time
		for more := true; more; {
			select {
			case names, open := <-done:
				ready, more = append(ready, names...), open
				if waitOver == nil {
					waitOver = time.After(s.waitForSlowLists())
				}
				if open {
					continue
				}
			case <-waitOver:
			}
			if len(ready) > 0 && !ended.Load() && !yield(ready) {
				return
			}
			ready, waitOver = nil, nil
		}
	}
}

// waitForSlowLists is how long namespaces that have been listed wait for the others.
func (s *surveyor) waitForSlowLists() time.Duration {
	const shortest, longest = 2 * time.Second, 30 * time.Second
	return min(max(s.Timeout/20, shortest), longest)
}

// runAll runs the tasks, and closes done after the last one. It starts no more tasks after a fatal error.
func (s *surveyor) runAll(ctx context.Context, tasks []task, atOnce int, done chan<- []string, ended *atomic.Bool) {
	defer close(done)
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, atOnce)
	for _, t := range tasks {
		slots <- struct{}{}
		if ended.Load() {
			return
		}
		finished := make(chan struct{})
		running.Go(func() {
			defer close(finished)
			defer func() { <-slots }()
			err := t.run(ctx, t)
			if err == nil {
				done <- t.namespaces
				return
			}
			s.forget(t)
			// If the server can't be used, every list fails with the same error, so only the first is reported.
			alreadyReported := isFatal(ctx, err) && ended.Swap(true)
			if !alreadyReported || ctx.Err() != nil {
				s.fail(t.list, err)
			}
		})
		select {
		case <-finished:
		case <-time.After(slowList):
		}
	}
}
