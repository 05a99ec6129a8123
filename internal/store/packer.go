package store

import (
	"iter"
	"sync"

	"github.com/klauspost/compress/s2"
)

// Packed is a list of values in compressed blocks.
type Packed [][]byte

// Size returns the compressed size in bytes.
func (p Packed) Size() (size int) {
	for _, data := range p {
		size += len(data)
	}
	return size
}

// A Packer compresses and decompresses a long list, and never has all of it in memory uncompressed. It is safe for
// concurrent use.
type Packer[T any] struct {
	mu     sync.Mutex
	codec  *codec[T]
	frames []byte
}

// NewPacker returns a Packer. A list can only be unpacked by the Packer that packed it.
func NewPacker[T any]() *Packer[T] { return &Packer[T]{codec: newCodec[T]()} }

// Pack compresses n items. It calls item for one at a time.
func (p *Packer[T]) Pack(n int, item func(i int) *T) (packed Packed) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; i < n; {
		for p.frames = p.frames[:0]; i < n && len(p.frames) < blockSize; i++ {
			p.frames = appendFrame(p.frames, p.codec.encode(item(i)))
		}
		packed = append(packed, compress(p.frames).data)
	}
	return packed
}

// Unpack yields the items in their order.
func (p *Packer[T]) Unpack(packed Packed) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, data := range packed {
			frames, err := s2.Decode(nil, data)
			must(err)
			for len(frames) > 0 {
				var frame []byte
				frame, frames = firstFrame(frames)
				if !yield(p.decode(frame)) {
					return
				}
			}
		}
	}
}

func (p *Packer[T]) decode(frame []byte) *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.codec.decode(frame)
}
