package store

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

// Written data counts towards a container's memory, and can't be reclaimed, until it is synced to disk.
const syncEvery = 4 << 20

var errSizeLimit = errors.New("the temporary file would exceed spool.sizeLimit")

// File is the temporary file. It is created at the first write, only grows, and is removed when the process exits.
type File struct {
	Dir   string // empty means TMPDIR
	Limit int64

	mu           sync.Mutex
	file         *os.File
	size, synced int64
	err          error // the error that stopped further writes
}

// Size returns the number of bytes that have been written.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// isFull reports whether the file exists and can't be written to any more.
func (f *File) isFull() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.file != nil && f.err != nil
}

// moveBlock moves a block from memory to the file. It returns an error if the block can't be written.
func (f *File) moveBlock(b *block) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = f.write(b.data)
	}
	if f.err == nil {
		b.offset, b.size, b.sum = f.size, uint32(len(b.data)), crc32.ChecksumIEEE(b.data)
		b.data = nil
		f.size += int64(b.size)
	}
	return f.err
}

func (f *File) write(data []byte) (err error) {
	// The kubelet evicts a pod whose emptyDir exceeds its limit, and the file system needs some space of its own.
	usable := f.Limit - f.Limit/16
	if f.size+int64(len(data)) > usable {
		return errSizeLimit
	}
	if f.file == nil {
		f.file, err = createNameless(f.Dir)
	}
	if err == nil {
		_, err = f.file.Write(data)
	}
	if err == nil && f.size-f.synced >= syncEvery {
		f.synced = f.size
		err = f.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("write a temporary file: %w", err)
	}
	return nil
}

// buffers are reused from one block to the next, to avoid allocations.
type buffers struct{ compressed, frames []byte }

// frames decompresses a block from memory or from the file. The result is valid until the buffers are used again.
func (f *File) frames(b block, use *buffers) (frames []byte, err error) {
	if b.data == nil {
		use.compressed = slices.Grow(use.compressed[:0], int(b.size))
		b.data = use.compressed[:b.size]
		if _, err := f.file.ReadAt(b.data, b.offset); err != nil {
			return nil, fmt.Errorf("read the temporary file: %w", err)
		}
		if crc32.ChecksumIEEE(b.data) != b.sum {
			return nil, errors.New("read the temporary file: it is not what was written")
		}
	}
	use.frames, err = s2.Decode(use.frames, b.data)
	return use.frames, err
}
