package sweep

import (
	"sync"
)

// queue hands work to the workers. The next is always from a namespace that has the fewest
// requests in flight, so a slow one can't gather all the workers. Namespaces that tie take turns.
type queue[T any] struct {
	namespace func(T) string

	mu    sync.Mutex
	lanes map[string]*lane[T]
	turns []*lane[T] // those with something waiting
	// reserve is what maxDeletions leaves out. One is let in for each DELETE that fails. So where
	// none does, exactly what a dry run names goes, however fast each namespace is.
	reserve              []T
	total, done, deleted int
}

// lane is one namespace's part of the queue.
type lane[T any] struct {
	waiting  []T
	inFlight int
}

func newQueue[T any](due []T, allowed int, namespace func(T) string) *queue[T] {
	q := &queue[T]{namespace: namespace, lanes: map[string]*lane[T]{}, reserve: due}
	for range allowed {
		q.letIn()
	}
	return q
}

func (q *queue[T]) letIn() {
	v := q.reserve[0]
	q.reserve = q.reserve[1:]
	l := q.lanes[q.namespace(v)]
	if l == nil {
		l = &lane[T]{}
		q.lanes[q.namespace(v)] = l
	}
	if l.waiting = append(l.waiting, v); len(l.waiting) == 1 {
		q.turns = append(q.turns, l)
	}
	q.total++
}

// next returns false where nothing waits. A worker can then stop: whoever lets one more in takes it.
func (q *queue[T]) next() (v T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.turns) == 0 {
		return v, false
	}
	best := 0
	for i := 1; i < len(q.turns) && q.turns[best].inFlight > 0; i++ {
		if q.turns[i].inFlight < q.turns[best].inFlight {
			best = i
		}
	}
	l := q.turns[best]
	copy(q.turns[1:], q.turns[:best])
	q.turns = q.turns[1:]

	v = l.waiting[0]
	if l.waiting = l.waiting[1:]; len(l.waiting) > 0 {
		q.turns = append(q.turns, l)
	}
	l.inFlight++
	return v, true
}

func (q *queue[T]) finish(v T, deleted bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lanes[q.namespace(v)].inFlight--
	q.done++
	if deleted {
		q.deleted++
	} else if len(q.reserve) > 0 {
		q.letIn()
	}
}

func (q *queue[T]) progress() (done, total int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.done, q.total
}
