package fairqueue

import (
	"slices"
	"time"
)

const (
	// A namespace is slow if its last request took longer than slowRequest, and slowFactor times longer than usual. The
	// wait for the token bucket is not counted.
	slowRequest = time.Second
	slowFactor  = 4
	// maxSlow is how many requests the slow namespaces may have in flight together, while others have work.
	maxSlow = 2
)

// lane tracks the progress of one namespace.
type lane struct {
	notAdmitted, waiting, inFlight int
	slow                           bool
}

// scheduler chooses the namespace of the next request: the one with the fewest requests in flight. Namespaces that tie
// take turns. So a namespace whose requests hang can't occupy all the workers, and it gets few once it is known to be
// slow.
type scheduler struct {
	quick, slow  []*lane // the lanes that have items waiting
	slowInFlight int
	// usual is the duration of a quick request. It falls immediately and rises slowly, so that slow
	// requests barely affect it.
	usual time.Duration
}

// A turn is one request that the scheduler has started.
type turn struct {
	lane  *lane
	slow  bool
	began time.Time
}

func (s *scheduler) isEmpty() bool { return len(s.quick)+len(s.slow) == 0 }

// add records that one more item is waiting in a lane.
func (s *scheduler) add(l *lane) {
	l.waiting++
	if l.waiting == 1 {
		s.enqueue(l)
	}
}

func (s *scheduler) enqueue(l *lane) {
	if l.slow {
		s.slow = append(s.slow, l)
	} else {
		s.quick = append(s.quick, l)
	}
}

func (s *scheduler) take() turn {
	slowMayRun := s.slowInFlight < maxSlow || len(s.quick) == 0
	slow := len(s.slow) > 0 && slowMayRun
	var l *lane
	if slow {
		l, s.slow = leastBusy(s.slow)
		s.slowInFlight++
	} else {
		l, s.quick = leastBusy(s.quick)
	}
	l.inFlight++
	l.waiting--
	if l.waiting > 0 {
		s.enqueue(l)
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

func (s *scheduler) finish(done turn) {
	took := time.Since(done.began)
	l := done.lane
	l.inFlight--
	wasSlow := l.slow
	l.slow = took > slowRequest && took > slowFactor*s.usual
	becameSlow := l.slow && !wasSlow
	if becameSlow && l.waiting > 0 {
		isThisLane := func(other *lane) bool { return other == l }
		s.quick, s.slow = slices.DeleteFunc(s.quick, isThisLane), slices.DeleteFunc(s.slow, isThisLane)
		s.enqueue(l)
	}
	if done.slow {
		s.slowInFlight--
	}
	movingAverage := s.usual + (took-s.usual)/64
	s.usual = min(took, movingAverage)
}
