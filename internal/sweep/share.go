package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// readsToLearn is how many reads kin needs to know every family.
const readsToLearn = 2

var errTooLarge = errors.New("too large to hold")

// shares picks what a run holds. Each read begins with all that is still to be judged. Whenever
// that is too much, the namespaces that hold most give up their last families to a later read.
type shares struct {
	kin               kin
	parts             map[string]*part // by namespace
	reads             int
	bytes, maxObjects int
	// prefersWhole is true where a setting works in full only on a whole namespace.
	prefersWhole bool
	// A record weighs its size, and at least so much that no more than maxObjects fit.
	least, room, used int
	holding           []*part
	faults            []fault
}

// part is how far a run has come in one namespace.
type part struct {
	name     string
	from, to position // the families that this read wants, both included
	held     []placed
	tooLarge []position
	unjudged int
	lossy    bool // a family was passed over
	done     bool
}

type placed struct {
	*policy.Record
	at position
}

func newShares(room Room, c config.Config, namespaces map[string]policy.Namespace) *shares {
	s := &shares{
		kin:   kin{seed: room.Seed, size: min(max(room.Bytes/3/slotSize, 1), 1<<24)},
		parts: make(map[string]*part, len(namespaces)),
		bytes: room.Bytes, maxObjects: int(c.MaxObjects),
		prefersWhole: c.QuotaHeadroom > 0 || c.Supersedes(),
	}
	s.measure()
	for name := range namespaces {
		s.parts[name] = &part{name: name, to: lastPosition}
	}
	return s
}

// measure sets the room for records, which is what the table of kin leaves.
func (s *shares) measure() {
	bytes := s.bytes - len(s.kin.tags)*slotSize
	s.least = max(bytes/s.maxObjects, 1)
	s.room, s.used = min(s.least*s.maxObjects, bytes), 0
	for _, p := range s.holding {
		s.used += s.weighAll(p.held)
	}
}

// learn is kin's, and makes room for its table when that is first needed.
func (s *shares) learn(r *policy.Record) {
	had := s.kin.tags != nil
	if s.kin.learn(r); !had && s.kin.tags != nil {
		s.measure()
	}
}

// open lists the namespaces that need another read.
func (s *shares) open() (names []string) {
	for name, p := range s.parts {
		if !p.done {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// unjudged counts the objects of the first read that no share has held.
func (s *shares) unjudged() map[string]int {
	byNamespace := map[string]int{}
	for name, p := range s.parts {
		if (!p.done || p.lossy) && p.unjudged > 0 {
			byNamespace[name] = p.unjudged
		}
	}
	return byNamespace
}

// want must see every object of an open namespace, and reports whether this share has a place for it.
func (s *shares) want(r *policy.Record) bool {
	p := s.parts[r.Namespace]
	if p.done {
		return false
	}
	if s.reads == 0 {
		p.unjudged++
	}
	s.learn(r)
	at, _ := s.kin.place(r)
	return p.from <= at && at <= p.to && !slices.Contains(p.tooLarge, at)
}

func (s *shares) take(r *policy.Record) {
	p := s.parts[r.Namespace]
	if p.held == nil {
		s.holding = append(s.holding, p)
	}
	p.held = append(p.held, placed{Record: r})
	if s.used += s.weigh(r); s.used > s.room {
		s.cut()
	}
}

func (s *shares) weigh(r *policy.Record) int { return max(r.Size(), s.least) }

func (s *shares) weighAll(records []placed) (weight int) {
	for _, r := range records {
		weight += s.weigh(r.Record)
	}
	return weight
}

func (p *part) whole() bool { return p.from == 0 && p.to == lastPosition && !p.lossy }

// abandon gives up a namespace whose read has failed.
func (s *shares) abandon(namespace string) {
	p := s.parts[namespace]
	s.release(p, 0)
	p.done, p.lossy = true, s.reads > 0
}

// release lets go of a namespace's records from the index on.
func (s *shares) release(p *part, index int) {
	s.used -= s.weighAll(p.held[index:])
	p.held = append([]placed{}, p.held[:index]...) // a copy, or the room that it once needed would stay taken
}

// cut frees an eighth of the room. Every namespace keeps its first families, up to the same weight.
func (s *shares) cut() {
	type family struct {
		*part
		first, weight int
		rank          int // its weight with that of the families before it in its namespace
	}
	var families []family
	for _, p := range s.holding {
		if weight := s.weighAll(p.held); s.prefersWhole && p.whole() && weight > 0 && weight <= s.room/8 {
			// It is small, so it stays or waits as one. A range that ends at 0 holds nothing.
			p.held[0].at = 1
			families = append(families, family{p, 0, weight, weight})
			continue
		}
		for i := range p.held {
			p.held[i].at, _ = s.kin.place(p.held[i].Record)
		}
		slices.SortFunc(p.held, func(a, b placed) int { return cmp.Compare(a.at, b.at) })
		rank := 0
		for i, r := range p.held {
			if i == 0 || r.at != p.held[i-1].at {
				families = append(families, family{part: p, first: i})
			}
			f, weight := &families[len(families)-1], s.weigh(r.Record)
			rank += weight
			f.weight, f.rank = f.weight+weight, rank
		}
	}
	slices.SortStableFunc(families, func(a, b family) int { return cmp.Compare(a.rank, b.rank) })

	if only := families[0]; len(families) == 1 {
		s.faults = append(s.faults, fault{only.name, tooLarge(only.held[0].Record, len(only.held)-1)})
		only.tooLarge, only.lossy = append(only.tooLarge, only.held[0].at), true
		s.release(only.part, 0)
		return
	}
	kept := 0
	for i, f := range families {
		// One family always stays, so that each read gets further.
		if kept += f.weight; i > 0 && kept > s.room-s.room/8 && f.first < len(f.held) {
			f.to = min(f.to, f.held[f.first].at-1)
			s.release(f.part, f.first)
		}
	}
	s.holding = slices.DeleteFunc(s.holding, func(p *part) bool {
		if len(p.held) == 0 {
			p.held = nil
		}
		return p.held == nil
	})
}

func tooLarge(member *policy.Record, room int) error {
	head := member.Kind.String() + "/" + member.Name
	if i := slices.IndexFunc(member.Owners, policy.Owner.IsFamily); i >= 0 {
		head = member.Owners[i].String()
	}
	return fmt.Errorf("%s with all that it owns is %w in memory, at more than %d objects, so a run leaves it alone: "+
		"raise maxObjects (CLEANUP_MAX_OBJECTS) and the memory limit, or delete it by hand", head, errTooLarge, room)
}

// finish ends a read, and hands over its share: whole families only.
func (s *shares) finish() (records []*policy.Record, partial map[string]bool, faults []fault) {
	for _, p := range s.holding {
		for _, r := range p.held {
			s.learn(r.Record) // a pod may have gone by before what it owns
		}
	}
	learning := s.kin.learned && s.reads < readsToLearn
	partial = map[string]bool{}
	for _, p := range s.parts {
		if p.done {
			continue
		}
		whole := p.whole()
		if !whole {
			partial[p.name] = true
			if learning {
				p.to = min(p.to, lastPlain)
			}
		}
		for _, r := range p.held {
			if at, sure := s.kin.place(r.Record); whole || (at <= p.to && sure) {
				records = append(records, r.Record)
				p.unjudged--
			} else if !learning || s.kin.full {
				p.lossy = true
			}
		}
		// One that held nothing begins at the same place again, so it can still be judged whole.
		if p.done = p.to == lastPosition; len(p.held) > 0 {
			p.from = max(p.from, p.to+1)
		}
		p.to, p.held = lastPosition, nil
	}
	faults, s.faults, s.holding, s.used = s.faults, nil, nil, 0
	s.reads++
	return records, partial, faults
}
