package store

import (
	"sync"

	"pod-cleanup/internal/fairqueue"
)

// laneBlockSize is small, because a block is decompressed again for each of its items. That way no lane keeps a
// decompressed block, which matters when there are thousands of lanes.
const laneBlockSize = 8 << 10

// Lanes stores queued work in compressed form, with one lane for each namespace. So every batch can be evaluated before
// the first DELETE, and no batch waits for a slow namespace in another. It is safe for concurrent use.
type Lanes[T any] struct {
	file *File

	mu         sync.Mutex
	codec      *codec[T]
	memoryLeft int
	byName     map[string]*lane
	order      []*lane
	buffers    buffers
}

type lane struct {
	blocks []block
	count  int
	offset int // in the frames of the first block
}

// NewLanes returns Lanes with no items.
func NewLanes[T any](room Room) *Lanes[T] {
	return &Lanes[T]{file: room.File, codec: newCodec[T](), memoryLeft: room.compressedBytes(), byName: map[string]*lane{}}
}

// Add appends n items to the lane of a namespace. An error means that some of them could not be stored.
func (l *Lanes[T]) Add(namespace string, n int, item func(i int) *T) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byName[namespace] == nil {
		l.byName[namespace] = &lane{}
		l.order = append(l.order, l.byName[namespace])
	}
	for into, i := l.byName[namespace], 0; i < n; {
		frames, first := l.buffers.frames[:0], i
		for ; i < n && len(frames) < laneBlockSize; i++ {
			frames = appendFrame(frames, l.codec.encode(item(i)))
		}
		b := compress(frames)
		if len(b.data) <= l.memoryLeft {
			l.memoryLeft -= len(b.data)
		} else if err := l.file.moveBlock(&b); err != nil {
			return err
		}
		into.blocks = append(into.blocks, b)
		into.count += i - first
		l.buffers.frames = frames
	}
	return nil
}

// Take returns the lanes that have been added since the last call.
func (l *Lanes[T]) Take() (lanes []fairqueue.Lane[*T]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, from := range l.order {
		lanes = append(lanes, fairqueue.Lane[*T]{Len: from.count, Next: func() (*T, error) { return l.next(from) }})
	}
	l.byName, l.order = map[string]*lane{}, nil
	return lanes
}

func (l *Lanes[T]) next(from *lane) (*T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	frames, err := l.file.frames(from.blocks[0], &l.buffers)
	if err != nil {
		return nil, err
	}
	frame, rest := firstFrame(frames[from.offset:])
	from.offset = len(frames) - len(rest)
	if len(rest) == 0 {
		l.memoryLeft += len(from.blocks[0].data)
		from.blocks[0] = block{} // Free its data.
		from.blocks = from.blocks[1:]
		from.offset = 0
	}
	return l.codec.decode(frame), nil
}
