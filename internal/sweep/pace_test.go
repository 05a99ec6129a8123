package sweep

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
)

// A queueingServer carries out one DELETE at a time.
type queueingServer struct {
	each, roundTrip time.Duration
	// maxQueue, if set, is the wait at which it answers 429 instead.
	maxQueue time.Duration

	mu        sync.Mutex
	free      time.Time
	queued    time.Duration
	throttled int
}

func (s *queueingServer) intercept(_ context.Context, r memserver.Request) error {
	if r.Verb != "delete" {
		return nil
	}
	s.mu.Lock()
	wait := max(time.Until(s.free), 0)
	if s.maxQueue > 0 && wait > s.maxQueue {
		s.throttled++
		s.mu.Unlock()
		return memserver.Status(http.StatusTooManyRequests, "busy")
	}
	s.free, s.queued = time.Now().Add(wait+s.each), s.queued+wait
	s.mu.Unlock()
	time.Sleep(wait + s.each + s.roundTrip)
	return nil
}

// The clock is simulated, so this tests the control of the rate and measures no speed.
func TestAnAutomaticRateFollowsTheServer(t *testing.T) {
	const pods = 3000
	for name, c := range map[string]struct {
		server      *queueingServer
		least, most float64 // DELETEs a second
	}{
		"a very quick server":    {&queueingServer{each: time.Microsecond}, 1200, 2000},
		"a server far away":      {&queueingServer{each: time.Millisecond, roundTrip: 60 * time.Millisecond}, 230, 270},
		"a slow server":          {&queueingServer{each: time.Second / 60}, 48, 60},
		"a very slow server":     {&queueingServer{each: time.Second / 20}, 15, 20},
		"a server that says 429": {&queueingServer{each: time.Second / 200, maxQueue: 20 * time.Millisecond}, 100, 200},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := simulated.New()
			m.AddPods("a", pods)
			m.Intercept = c.server.intercept
			s, _ := sweeper(t, m, "RATE=auto")
			began := time.Now()

			s.Run(t.Context())

			perSecond, queued := pods/time.Since(began).Seconds(), c.server.queued/pods
			isGentle := queued < max(100*time.Millisecond, 5*c.server.each) && c.server.throttled < pods/20
			if len(m.Deleted()) != pods || perSecond < c.least || perSecond > c.most || !isGentle {
				t.Errorf("%s: %.0f a second, which queued for %v, and %d got a 429", name, perSecond, queued, c.server.throttled)
			}
		})
	}
}
