package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"pod-cleanup/internal/facts"
)

// buckets is how finely one scan measures a range of keys.
const buckets = 1024

// ErrTooLarge means that one family doesn't fit a share.
var ErrTooLarge = errors.New("too large to hold")

var errTooManyLinks = errors.New("more pods own other pods or Jobs than can be followed in memory")

// A Part is whole families that fit a share: those of some namespaces whose keys lie in a range.
type Part struct {
	namespaces map[*namespace]string
	from, to   uint64
	load       Load
}

// Namespaces lists those that the part may have records of.
func (p Part) Namespaces() []string { return slices.Collect(maps.Values(p.namespaces)) }

// each visits the frames of a part.
func (s *Store) each(p Part, visit func(f recordFrame, ns *namespace, family uint64)) error {
	s.sealAll()
	wanted := make([]bool, len(s.byID))
	for ns := range p.namespaces {
		wanted[ns.id] = true
	}
	// A family's key is its highest anchor, and where none are linked its only one.
	blocks := slices.DeleteFunc(slices.Concat(s.inFile, s.inMemory), func(b block) bool {
		return b.firstKey >= p.to || (b.firstKey+bandSize <= p.from && len(s.families) == 0)
	})
	return s.scan(blocks, func(f recordFrame) {
		if !wanted[f.field(namespaceField)] {
			return
		}
		if ns, family, held := s.family(f); held && p.from <= family && family < p.to {
			visit(f, ns, family)
		}
	})
}

// Parts divides namespaces whose lists are done. Those that fit a share come first, each of them whole, and in another
// order in each run. The floods follow. After an error, there are no parts.
func (s *Store) Parts(names []string) (parts []Part, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inFile != nil {
		_ = s.spill() // judging needs the memory. What the file doesn't take stays where it is.
	}
	all, floods := newPart(), newPart()
	var present []*namespace
	for _, name := range names {
		if ns := s.byName[name]; ns != nil {
			all.namespaces[ns], present = name, append(present, ns)
		}
	}
	loads := map[*namespace]Load{}
	measure := func(f recordFrame, ns *namespace, _ uint64) { loads[ns] = loads[ns].plus(f.load()) }
	if err := errors.Join(s.linkOwningPods(all), s.each(all, measure)); err != nil {
		return nil, err
	}

	for _, i := range rand.New(rand.NewPCG(s.room.Seed, 0)).Perm(len(present)) {
		ns := present[i]
		fits := loads[ns].fits(s.shareRoom())
		switch {
		case ns.unlinked && (!fits || ns.cutoff < keys):
			s.noRoom = errTooManyLinks
		case fits:
			parts = s.pack(parts, Part{map[*namespace]string{ns: all.namespaces[ns]}, 0, keys, loads[ns]})
		default:
			floods.namespaces[ns] = all.namespaces[ns]
		}
	}
	pieces, err := s.split(floods, nil)
	if err != nil {
		return nil, err
	}
	return append(parts, pieces...), nil
}

func newPart() Part { return Part{namespaces: map[*namespace]string{}, to: keys} }

func (s *Store) shareRoom() Load {
	return Load{s.room.Share.Objects, s.room.Share.Bytes - len(s.families)*bytesPerLink}
}

// linkOwningPods joins each pod that owns something to its own owners.
func (s *Store) linkOwningPods(p Part) error {
	if len(s.families) == 0 {
		return nil
	}
	return s.each(p, func(f recordFrame, ns *namespace, _ uint64) {
		if _, owns := s.families[f.field(ownField)]; owns {
			s.join(ns, f.field(anchorField), f.field(ownField))
		}
	})
}

// pack adds a part to the last, if they fit a share together. It takes other namespaces, or else the next keys.
func (s *Store) pack(parts []Part, p Part) []Part {
	if len(parts) == 0 || !parts[len(parts)-1].load.plus(p.load).fits(s.shareRoom()) {
		return append(parts, p)
	}
	last := &parts[len(parts)-1]
	last.load, last.to = last.load.plus(p.load), p.to
	if p.to-p.from == keys {
		maps.Copy(last.namespaces, p.namespaces)
	}
	return parts
}

// split cuts a range of keys into parts, and adds them to the others. A family that is too large is a part by itself.
func (s *Store) split(whole Part, parts []Part) ([]Part, error) {
	step := max((whole.to-whole.from)/buckets, 1)
	loads := make([]Load, (whole.to-whole.from)/step)
	err := s.each(whole, func(f recordFrame, _ *namespace, family uint64) {
		bucket := (family - whole.from) / step
		loads[bucket] = loads[bucket].plus(f.load())
	})
	for i := 0; i < len(loads) && err == nil; i++ {
		from := whole.from + uint64(i)*step
		switch p := (Part{whole.namespaces, from, from + step, loads[i]}); {
		case p.load.Objects == 0:
		case step == 1 || p.load.fits(s.shareRoom()):
			parts = s.pack(parts, p)
		default:
			parts, err = s.split(p, parts)
		}
	}
	return parts, err
}

// Read decodes the records of a part. It also says of which namespaces those are only some.
// Where the part is a family that is too large, it returns one member and an error.
func (s *Store) Read(p Part) (records []*facts.Record, partial map[string]bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tooLarge := p.to-p.from == 1 && !p.load.fits(s.shareRoom())
	found := map[*namespace]int{}
	err = s.each(p, func(f recordFrame, ns *namespace, _ uint64) {
		if !tooLarge || records == nil {
			records = append(records, s.codec.decode(f[headerSize:]))
			found[ns]++
		}
	})
	if tooLarge && len(records) > 0 {
		return records, nil, tooLargeError(records[0], p.load.Objects)
	}
	partial = map[string]bool{}
	for ns, n := range found {
		partial[p.namespaces[ns]] = n < ns.listed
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
