// Package fairqueue divides workers fairly among namespaces, so that a large or slow namespace does not delay the
// others.
package fairqueue

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pod-cleanup/internal/kube"
)

// ProgressInterval is how often progress is logged.
const ProgressInterval = 10 * time.Second

// ByNamespace groups items by their namespace, and keeps their order.
func ByNamespace[T any](items []T, namespaceOf func(T) string) (groups [][]T) {
	indexes := map[string]int{}
	for _, item := range items {
		index, known := indexes[namespaceOf(item)]
		if !known {
			index = len(groups)
			groups = append(groups, nil)
			indexes[namespaceOf(item)] = index
		}
		groups[index] = append(groups[index], item)
	}
	return groups
}

// A Lane is the work of one namespace. It has Len items, and Next returns them one at a time.
type Lane[T any] struct {
	Len  int
	Next func() (T, error)
}

// Queue passes the work of several namespaces to workers, in the order that the scheduler chooses.
type Queue[T any] struct {
	// Limit is the maximum number of items that may count, such as successful deletions. Only that many are admitted at
	// first, and one more for each item that turns out not to count. So if all items count, the same items are
	// processed regardless of how fast each namespace is.
	Limit int
	// No item is started while the total weight of the items in progress is above MaxWeight.
	Weigh     func(T) int
	MaxWeight int
	// Progress is called once per ProgressInterval while items remain.
	Progress func(done, total int, elapsed time.Duration)

	mu        sync.Mutex
	changed   *sync.Cond
	sources   map[*lane]*source[T]
	tickets   []*ticket[T] // the items in progress
	backlog   []*lane      // the lanes with items that have not been admitted yet
	scheduler scheduler
	closed    bool
	began     time.Time

	total, done, counted, weight int
}

// NewQueue returns an empty queue.
func NewQueue[T any](limit int, progress func(done, total int, elapsed time.Duration)) *Queue[T] {
	q := &Queue[T]{Limit: limit, Progress: progress, sources: map[*lane]*source[T]{}}
	q.Weigh = func(T) int { return 0 }
	q.changed = sync.NewCond(&q.mu)
	return q
}

// update changes the queue, and wakes the workers.
func (q *Queue[T]) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.changed.Broadcast()
}

// Add queues more lanes. It may be called while Work is running.
func (q *Queue[T]) Add(lanes []Lane[T]) {
	q.update(func() {
		if q.total == 0 {
			q.began = time.Now()
		}
		for _, work := range lanes {
			if work.Len > 0 {
				l := &lane{notAdmitted: work.Len}
				q.sources[l] = &source[T]{next: work.Next}
				q.backlog = append(q.backlog, l)
			}
		}
		q.admit()
	})
}

// Close signals that no more lanes will be added.
func (q *Queue[T]) Close() { q.update(func() { q.closed = true }) }

// ReachedLimit reports whether Limit items have counted.
func (q *Queue[T]) ReachedLimit() bool { return q.counted == q.Limit }

// admit passes items to the scheduler, one from each lane in turn, until the limit is reached.
func (q *Queue[T]) admit() {
	didNotCount := q.done - q.counted
	for len(q.backlog) > 0 && q.total-didNotCount < q.Limit {
		l := q.backlog[0]
		q.backlog = q.backlog[1:]
		l.notAdmitted--
		if l.notAdmitted > 0 {
			q.backlog = append(q.backlog, l)
		}
		q.scheduler.add(l)
		q.total++
	}
}

// Work calls do for each item, on several workers. It returns when the queue is closed and empty, ctx is done, or do
// has returned an error.
func (q *Queue[T]) Work(ctx context.Context, workers int, do func(context.Context, T) (counts bool, err error)) error {
	defer Every(ProgressInterval, q.showProgress)()
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, q.Close)()
	for range workers {
		group.Go(func() error {
			for {
				t, err := q.take(ctx)
				if t == nil {
					return err
				}
				counting, waited := kube.CountWaits(ctx)
				counts, err := do(counting, t.item)
				t.began = t.began.Add(*waited)
				q.finish(t, counts)
				if err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

// A ticket is one item in progress.
type ticket[T any] struct {
	turn
	item   T
	weight int
}

// take waits for the next item. It returns nil if the worker can stop. That is safe even if more items are admitted
// later, because the worker whose result admits an item is still running, and takes it.
func (q *Queue[T]) take(ctx context.Context) (*ticket[T], error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil && q.mustWait() {
		q.changed.Wait()
	}
	if ctx.Err() != nil || q.scheduler.isEmpty() {
		return nil, nil
	}
	t := &ticket[T]{turn: q.scheduler.take()}
	var err error
	if t.item, err = q.sources[t.lane].take(); err != nil {
		return nil, err
	}
	t.weight = q.Weigh(t.item)
	q.weight += t.weight
	q.tickets = append(q.tickets, t)
	return t, nil
}

func (q *Queue[T]) mustWait() bool {
	if q.scheduler.isEmpty() {
		return !q.closed
	}
	return q.weight > q.MaxWeight
}

func (q *Queue[T]) finish(t *ticket[T], counts bool) {
	q.update(func() {
		q.scheduler.finish(t.turn)
		q.tickets = slices.DeleteFunc(q.tickets, func(other *ticket[T]) bool { return other == t })
		q.weight -= t.weight
		q.done++
		if counts {
			q.counted++
		}
		q.admit()
	})
}

func (q *Queue[T]) showProgress() {
	q.mu.Lock()
	done, total, began := q.done, q.total, q.began
	q.mu.Unlock()
	if done < total {
		q.Progress(done, total, time.Since(began))
	}
}

// Every calls tick at each interval, until the function that it returns is called.
func Every(interval time.Duration, tick func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				tick()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}
