package turns

import (
	"slices"
	"time"
)

const (
	// A namespace is slow if its last request took over a second, and four times as long as is usual.
	// The wait for the token bucket is not counted.
	slowRequest = time.Second
	slowFactor  = 4
	// maxSlow is how many requests the slow namespaces may have in flight together, while others have work.
	maxSlow = 2
)

// lane is how far one namespace has come.
type lane struct {
	reserved, waiting, inFlight int
	slow                        bool
}

// turns says whose request is next: that of a namespace with the fewest in flight. Those that tie take turns.
// So one whose requests hang can't gather all the workers, and once it is known to be slow it gets few.
type turns struct {
	quick, slow  []*lane // those with something waiting
	slowInFlight int
	// usual is how long a quick request takes. It falls at once and rises slowly, so that slow ones don't set it.
	usual time.Duration
}

// A turn is one request.
type turn struct {
	lane  *lane
	slow  bool
	began time.Time
}

func (t *turns) isEmpty() bool { return len(t.quick)+len(t.slow) == 0 }

// add gives a lane one more item to wait with.
func (t *turns) add(l *lane) {
	l.waiting++
	if l.waiting == 1 {
		t.enqueue(l)
	}
}

func (t *turns) enqueue(l *lane) {
	if l.slow {
		t.slow = append(t.slow, l)
	} else {
		t.quick = append(t.quick, l)
	}
}

func (t *turns) take() turn {
	slow := len(t.slow) > 0 && (t.slowInFlight < maxSlow || len(t.quick) == 0)
	var l *lane
	if slow {
		l, t.slow = leastBusy(t.slow)
		t.slowInFlight++
	} else {
		l, t.quick = leastBusy(t.quick)
	}
	l.inFlight++
	l.waiting--
	if l.waiting > 0 {
		t.enqueue(l)
	}
	return turn{l, slow, time.Now()}
}

// leastBusy removes the first of the lanes that have the fewest requests in flight.
func leastBusy(lanes []*lane) (l *lane, others []*lane) {
	best := 0
	for i := 1; i < len(lanes) && lanes[best].inFlight > 0; i++ {
		if lanes[i].inFlight < lanes[best].inFlight {
			best = i
		}
	}
	l = lanes[best]
	copy(lanes[1:], lanes[:best])
	return l, lanes[1:]
}

func (t *turns) finish(done turn) {
	took := time.Since(done.began)
	l := done.lane
	l.inFlight--
	wasSlow := l.slow
	l.slow = took > slowRequest && took > slowFactor*t.usual
	if l.slow && !wasSlow && l.waiting > 0 {
		isIt := func(other *lane) bool { return other == l }
		t.quick, t.slow = slices.DeleteFunc(t.quick, isIt), slices.DeleteFunc(t.slow, isIt)
		t.enqueue(l)
	}
	if done.slow {
		t.slowInFlight--
	}
	t.usual = min(took, t.usual+(took-t.usual)/64)
}
