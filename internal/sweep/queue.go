package sweep

import (
	"sync"

	"pod-cleanup/internal/policy"
)

// queue hands due objects to the workers. The next is always from a namespace that has the fewest
// DELETEs in flight, so a slow one can't gather all the workers. Namespaces that tie take turns.
type queue struct {
	mu    sync.Mutex
	lanes map[string]*lane
	turns []*lane // those with something waiting
	// reserve is what maxDeletions leaves out. One is let in for each DELETE that fails. So where
	// none does, exactly what a dry run names goes, however fast each namespace is.
	reserve              []*policy.Verdict
	total, done, deleted int
}

// lane is one namespace's part of the queue.
type lane struct {
	waiting  []*policy.Verdict
	inFlight int
}

func newQueue(due []*policy.Verdict, allowed int) *queue {
	q := &queue{lanes: map[string]*lane{}, reserve: due}
	for range allowed {
		q.letIn()
	}
	return q
}

func (q *queue) letIn() {
	v := q.reserve[0]
	q.reserve = q.reserve[1:]
	l := q.lanes[v.Namespace]
	if l == nil {
		l = &lane{}
		q.lanes[v.Namespace] = l
	}
	if l.waiting = append(l.waiting, v); len(l.waiting) == 1 {
		q.turns = append(q.turns, l)
	}
	q.total++
}

// next returns nil where nothing waits. A worker can then stop: whoever lets one more in takes it.
func (q *queue) next() *policy.Verdict {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.turns) == 0 {
		return nil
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

	v := l.waiting[0]
	if l.waiting = l.waiting[1:]; len(l.waiting) > 0 {
		q.turns = append(q.turns, l)
	}
	l.inFlight++
	return v
}

func (q *queue) finish(v *policy.Verdict, deleted bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lanes[v.Namespace].inFlight--
	q.done++
	if deleted {
		q.deleted++
	} else if len(q.reserve) > 0 {
		q.letIn()
	}
}

func (q *queue) progress() (done, total int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.done, q.total
}
