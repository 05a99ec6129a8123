package sweep

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
)

const (
	// usualLimit is the GOMEMLIMIT that the chart sets by default, and usualObjects its maxObjects.
	usualLimit, usualObjects = 75 << 20, 100_000
	// overhead is the heap of a run that holds no record.
	overhead = 8 << 20
)

// Room says how a run uses its memory.
type Room struct {
	Bytes int    // for records, of which the links of families that are not plain may take a third
	Seed  uint64 // where in each namespace the run begins
}

// NewRoom takes the room from Go's memory limit. Where there is none, it sets one in proportion to maxObjects.
func NewRoom(maxObjects int) Room {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = max(usualLimit, usualLimit/usualObjects*int64(maxObjects))
		debug.SetMemoryLimit(limit)
	}
	// The rest is for garbage. With less, the collector would run all the time.
	return Room{Bytes: int(max(limit-overhead, overhead) / 3 * 2), Seed: rand.Uint64()}
}
