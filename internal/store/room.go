package store

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
)

const (
	// defaultMemoryLimit is the chart's default GOMEMLIMIT, and defaultMaxObjects is its default maxObjects.
	defaultMemoryLimit, defaultMaxObjects = 75 << 20, 100_000
	// overhead is the heap size of a run without any records.
	overhead = 8 << 20
)

// Room says how much memory and disk space a command may use.
type Room struct {
	// Batch limits how much is evaluated at a time. Compressed records and queued work use up to a quarter as much
	// again.
	Batch Load
	File  *File
	// Seed decides which families are evaluated together, and which are stored if there is not enough room for all.
	Seed uint64
}

// NewRoom derives the limits from Go's memory limit. If none is set, it sets one in proportion to maxObjects.
func NewRoom(maxObjects int, fileLimit int64) Room {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = max(defaultMemoryLimit, defaultMemoryLimit/defaultMaxObjects*int64(maxObjects))
		debug.SetMemoryLimit(limit)
	}
	// The remaining third is for garbage. With less, Go's garbage collector would run all the time.
	bytes := int(max(limit-overhead, overhead) / 3 * 2)
	return Room{Load{maxObjects, bytes}, &File{Limit: fileLimit}, rand.Uint64()}
}

// compressedBytes is how much memory the compressed blocks of a Store may use. Lanes may use as much again.
func (r Room) compressedBytes() int { return r.Batch.Bytes / 8 }

// Load is a number of records, and the memory that they use once they are decoded.
type Load struct{ Objects, Bytes int }

func (l Load) plus(other Load) Load { return Load{l.Objects + other.Objects, l.Bytes + other.Bytes} }

func (l Load) fits(room Load) bool { return l.Objects <= room.Objects && l.Bytes <= room.Bytes }
