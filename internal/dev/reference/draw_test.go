package reference

import (
	"math/rand/v2"
	"sync"
	"time"
)

const day = 24 * time.Hour

// dice draw everything, so that a seed gives the same cluster and settings each time.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// past is a time on either side of each TTL that is drawn, or exactly at one, or in the future.
func (d dice) past() time.Time {
	return now.Add(-pick(d,
		-time.Hour, 30*time.Second, 5*time.Minute, 12*time.Minute, 30*time.Minute, time.Hour-time.Second, time.Hour,
		2*time.Hour, 2*day, 2*day, 3*day, 10*day, 10*day, 11*day, 60*day, 61*day,
	))
}

// memoized is for the reading, which would otherwise parse a selector for each object.
func memoized[V any](compute func(string) V) func(string) V {
	var known sync.Map
	return func(text string) V {
		value, found := known.Load(text)
		if !found {
			value, _ = known.LoadOrStore(text, compute(text))
		}
		return value.(V)
	}
}
