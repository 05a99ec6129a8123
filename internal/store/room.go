package store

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

// Room says how much a command may hold.
type Room struct {
	// Share is what is judged at a time. What waits for its turn, compressed, takes up to a quarter of that more.
	Share Load
	File  *File
	// Seed decides which families are judged together, and which are held where not all can be.
	Seed uint64
}

// NewRoom takes the room from Go's memory limit. Where there is none, it sets one in proportion to maxObjects.
func NewRoom(maxObjects int, fileLimit int64) Room {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = max(usualLimit, usualLimit/usualObjects*int64(maxObjects))
		debug.SetMemoryLimit(limit)
	}
	// The rest is for garbage. With less, the collector would run all the time.
	bytes := int(max(limit-overhead, overhead) / 3 * 2)
	return Room{Load{maxObjects, bytes}, &File{Limit: fileLimit}, rand.Uint64()}
}

// Load is what some records take once they are decoded.
type Load struct{ Objects, Bytes int }

func (l Load) plus(other Load) Load { return Load{l.Objects + other.Objects, l.Bytes + other.Bytes} }

func (l Load) fits(room Load) bool { return l.Objects <= room.Objects && l.Bytes <= room.Bytes }
