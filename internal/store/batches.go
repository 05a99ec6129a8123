package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"pod-cleanup/internal/facts"
)

// buckets is the number of pieces into which one scan divides a range of keys, to measure them.
const buckets = 1024

// ErrTooLarge means that a single family doesn't fit in a batch.
var ErrTooLarge = errors.New("too large to hold")

var errTooManyLinks = errors.New("more pods own other pods or Jobs than can be followed in memory")

// A Batch identifies whole families that fit in memory together: the families in some namespaces whose keys are in a
// range.
type Batch struct {
	namespaces map[*namespace]string
	from, to   uint64
	load       Load
}

// Namespaces lists the namespaces from which the batch may have records.
func (b Batch) Namespaces() []string { return slices.Collect(maps.Values(b.namespaces)) }

// each calls visit for every frame in a batch.
func (s *Store) each(b Batch, visit func(f recordFrame, ns *namespace, family uint64)) error {
	s.sealAll()
	wanted := make([]bool, len(s.byID))
	for ns := range b.namespaces {
		wanted[ns.id] = true
	}
	// A family's key is its highest anchor, so a block above the range has none of its records. A block below the range
	// can be skipped only if no anchors are linked.
	blocks := slices.DeleteFunc(slices.Concat(s.inFile, s.inMemory), func(candidate block) bool {
		isAbove := candidate.firstKey >= b.to
		isBelow := candidate.firstKey+bandSize <= b.from
		return isAbove || (isBelow && len(s.families) == 0)
	})
	return s.scan(blocks, func(f recordFrame) {
		if !wanted[f.field(namespaceField)] {
			return
		}
		ns, family, isStored := s.family(f)
		inRange := b.from <= family && family < b.to
		if isStored && inRange {
			visit(f, ns, family)
		}
	})
}

// Batches divides completely listed namespaces into batches. Namespaces that fit in a batch come first, undivided, in a
// different order in each run. Larger namespaces follow, split by key. After an error it returns no batches.
func (s *Store) Batches(names []string) (batches []Batch, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inFile != nil {
		_ = s.spill() // Evaluation needs the memory. Blocks that don't fit in the file stay in memory.
	}
	all, oversized := newBatch(), newBatch()
	var present []*namespace
	for _, name := range names {
		if ns := s.byName[name]; ns != nil {
			all.namespaces[ns] = name
			present = append(present, ns)
		}
	}
	loads := map[*namespace]Load{}
	measure := func(f recordFrame, ns *namespace, _ uint64) { loads[ns] = loads[ns].plus(f.load()) }
	linkErr := s.linkOwningPods(all)
	measureErr := s.each(all, measure)
	if err := errors.Join(linkErr, measureErr); err != nil {
		return nil, err
	}

	for _, i := range rand.New(rand.NewPCG(s.room.Seed, 0)).Perm(len(present)) {
		ns := present[i]
		fits := loads[ns].fits(s.batchRoom())
		isWhole := fits && ns.cutoff >= keyCount
		switch {
		case ns.unlinked && !isWhole:
			s.noRoom = errTooManyLinks
		case fits:
			batches = s.pack(batches, Batch{map[*namespace]string{ns: all.namespaces[ns]}, 0, keyCount, loads[ns]})
		default:
			oversized.namespaces[ns] = all.namespaces[ns]
		}
	}
	if len(oversized.namespaces) == 0 {
		return batches, nil // Splitting would scan the whole store again, and find nothing.
	}
	pieces, err := s.split(oversized, nil)
	if err != nil {
		return nil, err
	}
	return append(batches, pieces...), nil
}

func newBatch() Batch { return Batch{namespaces: map[*namespace]string{}, to: keyCount} }

func (s *Store) batchRoom() Load {
	return Load{s.room.Batch.Objects, s.room.Batch.Bytes - len(s.families)*bytesPerLink}
}

// linkOwningPods joins each pod that owns something to its own owners.
func (s *Store) linkOwningPods(b Batch) error {
	if len(s.families) == 0 {
		return nil
	}
	return s.each(b, func(f recordFrame, ns *namespace, _ uint64) {
		if _, owns := s.families[f.field(ownField)]; owns {
			s.join(ns, f.field(anchorField), f.field(ownField))
		}
	})
}

// pack merges b into the last batch if they fit together, and otherwise appends it. b has either other whole
// namespaces, or the next range of keys in the same namespaces.
func (s *Store) pack(batches []Batch, b Batch) []Batch {
	if len(batches) == 0 || !batches[len(batches)-1].load.plus(b.load).fits(s.batchRoom()) {
		return append(batches, b)
	}
	last := &batches[len(batches)-1]
	last.load, last.to = last.load.plus(b.load), b.to
	if b.to-b.from == keyCount {
		maps.Copy(last.namespaces, b.namespaces)
	}
	return batches
}

// split divides a range of keys into batches, and appends them. A family that is too large gets a batch of its own.
func (s *Store) split(whole Batch, batches []Batch) ([]Batch, error) {
	step := max((whole.to-whole.from)/buckets, 1)
	loads := make([]Load, (whole.to-whole.from)/step)
	err := s.each(whole, func(f recordFrame, _ *namespace, family uint64) {
		bucket := (family - whole.from) / step
		loads[bucket] = loads[bucket].plus(f.load())
	})
	for i := 0; i < len(loads) && err == nil; i++ {
		from := whole.from + uint64(i)*step
		switch b := (Batch{whole.namespaces, from, from + step, loads[i]}); {
		case b.load.Objects == 0:
		case step == 1 || b.load.fits(s.batchRoom()):
			batches = s.pack(batches, b)
		default:
			batches, err = s.split(b, batches)
		}
	}
	return batches, err
}

// Read decodes the records of a batch. partial is true for each namespace that also has records outside the batch. If
// the batch is a family that is too large, Read returns one member and ErrTooLarge.
func (s *Store) Read(b Batch) (records []*facts.Record, partial map[string]bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isOneFamily := b.to-b.from == 1
	tooLarge := isOneFamily && !b.load.fits(s.batchRoom())
	found := map[*namespace]int{}
	err = s.each(b, func(f recordFrame, ns *namespace, _ uint64) {
		if !tooLarge || records == nil {
			records = append(records, s.codec.decode(f[headerSize:]))
			found[ns]++
		}
	})
	if tooLarge && len(records) > 0 {
		return records, nil, tooLargeError(records[0], b.load.Objects)
	}
	partial = map[string]bool{}
	for ns, n := range found {
		partial[b.namespaces[ns]] = n < ns.listed
	}
	return records, partial, err
}

func tooLargeError(member *facts.Record, objects int) error {
	head := member.Kind.String() + "/" + member.Name
	if owners := member.FamilyOwners(); len(owners) > 0 {
		head = owners[0].String()
	}
	const text = "%s with all that it owns is %w in memory, at %d objects, so a run leaves it alone: " +
		"raise maxObjects (CLEANUP_MAX_OBJECTS) and the memory limit, or delete it by hand"
	return fmt.Errorf(text, head, ErrTooLarge, objects)
}
