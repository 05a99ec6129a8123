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

// A task is lists that succeed or fail together.
type task struct {
	// list is one namespace, or else all.
	list string
	// namespaces are those that it is for, in order.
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

// inBatches runs the tasks, and yields the namespaces of those that succeed, after any that are ready already.
// That is one batch, unless some lists are slow: those that are done wait only so long for the rest.
// It is worth some wait, because the threshold and maxDeletions count across namespaces.
func (s *surveyor) inBatches(ctx context.Context, tasks []task, atOnce int, ready []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		done := make(chan []string, len(tasks))
		var ended atomic.Bool
		go s.runAll(ctx, tasks, atOnce, done, &ended)
		var patienceOver <-chan time.Time
		for more := true; more; {
			select {
			case names, open := <-done:
				ready, more = append(ready, names...), open
				if patienceOver == nil {
					patienceOver = time.After(min(max(s.Timeout/20, 2*time.Second), 30*time.Second))
				}
				if open {
					continue
				}
			case <-patienceOver:
			}
			if len(ready) > 0 && !ended.Load() && !yield(ready) {
				return
			}
			ready, patienceOver = nil, nil
		}
	}
}

// runAll closes the channel after the last task. It begins no more once a failure has ended the read.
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
			// Where the server can't be used, the other lists would only say the same.
			said := endsTheRead(ctx, err) && ended.Swap(true)
			if !said || ctx.Err() != nil {
				s.fail(t.list, err)
			}
		})
		select {
		case <-finished:
		case <-time.After(slowList):
		}
	}
}
