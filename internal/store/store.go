// Package store keeps records in memory or in a temporary file, and returns them in batches of whole families. A family
// is a pod or Job with the pods and Jobs that it owns.
//
// The records form one append-only stream of compressed blocks. Reading a batch scans that stream once, and uses the
// keys to skip the records of other families.
package store

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"pod-cleanup/internal/facts"
)

const (
	// blockSize is how much of the stream is compressed together.
	blockSize = 64 << 10
	// The keys are divided into bands. All the anchors in a block are in one band, so a scan for a range of keys can
	// skip most blocks without decompressing them.
	bands    = 16
	bandSize = keyCount / bands
)

// Store contains the records of one command. It is safe for concurrent use.
type Store struct {
	room Room

	mu       sync.Mutex
	codec    *codec[facts.Record]
	byName   map[string]*namespace
	byID     []*namespace
	families familyIndex
	noRoom   error

	inFile, inMemory []block
	tails            [bands][]byte // frames that are in no block yet
	memory           Load          // the records that are not in the file, and the bytes of their blocks
}

type namespace struct {
	id     uint32
	listed int
	// Only families whose key is below cutoff are stored. It is lowered when there is not enough room for all of them.
	cutoff uint64
	// unlinked is true if the index had no room for some links, so the namespace can't be divided into families.
	unlinked bool
}

// New returns an empty store.
func New(room Room) *Store {
	return &Store{room: room, codec: newCodec[facts.Record](), byName: map[string]*namespace{}, families: familyIndex{}}
}

// A recordFrame is an encoded record after a header of four numbers. A scan can skip the record by reading only the
// header.
type recordFrame []byte

const (
	namespaceField = iota
	anchorField
	ownField
	sizeField
	headerSize = 4 * iota
)

func (f recordFrame) field(n int) uint32 { return binary.LittleEndian.Uint32(f[4*n:]) }

func (f recordFrame) load() Load { return Load{1, int(f.field(sizeField))} }

func (s *Store) keyOf(ns *namespace, uid facts.UID) key {
	digest := xxhash.NewWithSeed(s.room.Seed + uint64(ns.id))
	_, _ = digest.WriteString(string(uid)) // it never fails
	return key(digest.Sum64())
}

// Add stores a record. If there is no room for its family, the record is only counted.
func (s *Store) Add(r *facts.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ns := s.byName[r.Namespace]
	if ns == nil {
		ns = &namespace{id: uint32(len(s.byID)), cutoff: keyCount}
		s.byName[strings.Clone(r.Namespace)] = ns
		s.byID = append(s.byID, ns)
	}
	ns.listed++
	own := s.keyOf(ns, r.UID)
	anchor := s.anchor(ns, r, own)

	var frame []byte
	for _, field := range []uint32{ns.id, anchor, own, uint32(r.Size())} {
		frame = binary.LittleEndian.AppendUint32(frame, field)
	}
	s.buffer(append(frame, s.codec.encode(r)...))
	for s.isOverMemory() {
		if err := s.spill(); err != nil && s.isOverMemory() {
			s.noRoom = err
			s.dropFamilies()
		}
	}
}

// anchor returns the anchor of a record, and adds the record's links to its owners to the index.
func (s *Store) anchor(ns *namespace, r *facts.Record, own key) key {
	anchor := own
	for i, o := range r.FamilyOwners() {
		owner := s.keyOf(ns, o.UID)
		if i == 0 {
			anchor = owner
		}
		// A pod's record does not show that it owns something, so an entry in the index marks it. See linkOwningPods.
		if !o.IsJob() {
			s.link(ns, owner, s.families.root(owner))
		}
		s.join(ns, anchor, owner)
	}
	if r.Kind == facts.Job {
		s.join(ns, anchor, own)
	}
	return anchor
}

// family returns a frame's namespace, the key of its family, and whether that family is stored.
func (s *Store) family(f recordFrame) (ns *namespace, family uint64, isStored bool) {
	ns, family = s.byID[f.field(namespaceField)], uint64(s.families.root(f.field(anchorField)))
	return ns, family, family < ns.cutoff
}

func (s *Store) buffer(f recordFrame) {
	band := uint64(f.field(anchorField)) / bandSize
	if _, _, isStored := s.family(f); isStored {
		s.tails[band] = appendFrame(s.tails[band], f)
		s.memory.Objects++
	}
	if len(s.tails[band]) >= min(blockSize, s.room.compressedBytes()/bands) {
		s.seal(band)
	}
}

func (s *Store) seal(band uint64) {
	if tail := s.tails[band]; len(tail) > 0 {
		b := compress(tail)
		b.firstKey = band * bandSize
		s.inMemory = append(s.inMemory, b)
		s.tails[band] = tail[:0]
		s.memory.Bytes += len(b.data)
	}
}

func (s *Store) sealAll() {
	for band := range uint64(bands) {
		s.seal(band)
	}
}

// isOverMemory reports whether records must be moved out of memory. Once the file is full, only the limit on bytes
// applies.
func (s *Store) isOverMemory() bool {
	tooMany := s.memory.Objects > s.room.Batch.Objects && !s.room.File.isFull()
	return tooMany || s.memory.Bytes > s.room.compressedBytes()
}

// spill moves all the blocks in memory to the file.
func (s *Store) spill() error {
	s.sealAll()
	for ; len(s.inMemory) > 0; s.inMemory = s.inMemory[1:] {
		if err := s.room.File.moveBlock(&s.inMemory[0]); err != nil {
			return err
		}
		s.inFile = append(s.inFile, s.inMemory[0])
		s.memory.Bytes -= int(s.inMemory[0].size)
	}
	s.memory = Load{}
	return nil
}

// dropFamilies discards half of the families of the largest namespaces. The seed decides which half, so each run stores
// different families.
func (s *Store) dropFamilies() {
	blocks, sizes := s.inMemory, make([]int, len(s.byID))
	// Reading from memory can't fail.
	_ = s.scan(blocks, func(f recordFrame) { sizes[f.field(namespaceField)] += len(f) })
	largest := slices.Max(sizes)
	for id, size := range sizes {
		if size > largest/2 {
			s.byID[id].cutoff /= 2
		}
	}
	s.inMemory, s.memory = nil, Load{}
	_ = s.scan(blocks, s.buffer)
}

func (s *Store) scan(blocks []block, visit func(recordFrame)) error {
	var buffers buffers
	for _, b := range blocks {
		frames, err := s.room.File.frames(b, &buffers)
		if err != nil {
			return err
		}
		for len(frames) > 0 {
			var frame []byte
			frame, frames = firstFrame(frames)
			visit(frame)
		}
	}
	return nil
}

// Forget discards the records of a namespace, and returns how many were added. The namespace can then be added again.
func (s *Store) Forget(name string) (listed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ns := s.byName[name]; ns != nil {
		ns.cutoff = 0
		listed = ns.listed
		delete(s.byName, name)
	}
	return listed
}

// NoRoom says why some records could not be stored. It is nil if all were stored.
func (s *Store) NoRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.noRoom
}
