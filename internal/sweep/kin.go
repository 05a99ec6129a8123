package sweep

import (
	"math"

	"github.com/cespare/xxhash/v2"

	"pod-cleanup/internal/policy"
)

// position is a family's place in the order in which a run takes a namespace. A family is a
// Job or a pod with all the pods and Jobs that it owns, and a share is made of whole ones.
type position uint64

const (
	// Plain families come first: a pod by itself, or a Job and its pods. Each member names the family's UID.
	lastPlain    position = math.MaxInt64
	lastPosition position = math.MaxUint64
)

// kin gives each record its family's position. Where a family is not plain, no one record shows all of
// it, so kin learns its links as the lists go by. That takes two reads at most: one finds the pods
// that own something, and the next finds their owners. Until then the family is torn, and is not judged.
//
// The links are a union-find in a table of a fixed size. A family with a UID that finds no place there is torn in every read.
type kin struct {
	seed    uint64 // another in each run, so that each begins at another place
	size    int
	learned bool // in this read
	full    bool

	// These are nil until a family is not plain.
	tags    []uint32 // more bits of the UID's hash; 0 while the slot is free
	parents []uint32
	flags   []flags
}

type flags uint8

const (
	owns       flags = 1 << iota // it is a pod that owns something
	torn                         // of a root: the family gained a member in this read
	turnedAway                   // a UID that belongs here first found no place
)

const (
	slotSize  = 9
	maxProbes = 32
)

// lookup is what the table knows of a UID.
type lookup uint8

const (
	absent lookup = iota
	present
	unknown // it may have been turned away
)

func (k *kin) beginRead() {
	k.learned = false
	for i := range k.flags {
		k.flags[i] &^= torn
	}
}

// learn notes the links that a record shows.
func (k *kin) learn(r *policy.Record) {
	own, first := k.hash(r, r.UID), k.hash(r, anchor(r))
	for _, o := range r.Owners {
		if o.Kind == policy.PodOwner {
			if i, ok := k.add(k.hash(r, o.UID)); ok && k.flags[i]&owns == 0 {
				k.flags[i] |= owns
				k.tear(i)
			}
		}
		if o.IsFamily() {
			k.join(first, k.hash(r, o.UID))
		}
	}
	if i, is := k.find(own); r.Kind == policy.Job || is == unknown || (is == present && k.flags[i]&owns != 0) {
		k.join(first, own)
	}
}

// place returns the position of a record's family, and whether all its members are sure to have had it in this read.
func (k *kin) place(r *policy.Record) (at position, sure bool) {
	hash := k.hash(r, anchor(r))
	i, is := k.find(hash)
	if is != present {
		return position(hash)&lastPlain | 1, is == absent // never 0, so that a range can end before it
	}
	root := k.root(i)
	return lastPlain + 1 + position(root), k.flags[root]&torn == 0
}

// anchor is the UID of a record's first owner within its family, or else its own.
func anchor(r *policy.Record) policy.UID {
	for _, o := range r.Owners {
		if o.IsFamily() {
			return o.UID
		}
	}
	return r.UID
}

// hash takes in the namespace, because an owner in another one is no owner.
func (k *kin) hash(r *policy.Record, uid policy.UID) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(k.seed)
	_, _ = digest.WriteString(r.Namespace) // it never fails
	_, _ = digest.WriteString(string(uid))
	return digest.Sum64()
}

func tagOf(hash uint64) uint32 { return uint32(hash>>32) | 1 }

func (k *kin) probe(hash uint64, n uint32) uint32 {
	return (uint32(hash) + n*tagOf(hash)) % uint32(k.size)
}

// find returns the slot of a UID that is present, and otherwise the last that it tried.
func (k *kin) find(hash uint64) (i uint32, is lookup) {
	if k.tags == nil {
		return 0, absent
	}
	for n := range uint32(maxProbes) {
		switch i = k.probe(hash, n); k.tags[i] {
		case tagOf(hash):
			return i, present
		case 0:
			return i, absent
		}
	}
	if k.flags[k.probe(hash, 0)]&turnedAway != 0 {
		return i, unknown
	}
	return i, absent
}

func (k *kin) add(hash uint64) (i uint32, ok bool) {
	if k.tags == nil {
		k.tags, k.parents, k.flags = make([]uint32, k.size), make([]uint32, k.size), make([]flags, k.size)
	}
	switch i, is := k.find(hash); {
	case is == present:
		return i, true
	case k.tags[i] == 0:
		k.tags[i], k.parents[i] = tagOf(hash), i
		k.tear(i)
		return i, true
	}
	k.flags[k.probe(hash, 0)] |= turnedAway
	k.full = true
	return 0, false
}

func (k *kin) join(a, b uint64) {
	if a == b {
		return
	}
	x, hasX := k.add(a)
	y, hasY := k.add(b)
	switch {
	case hasX && hasY && k.root(x) != k.root(y):
		k.parents[k.root(y)] = k.root(x)
		k.tear(x)
	case hasX && !hasY:
		k.tear(x)
	case hasY && !hasX:
		k.tear(y)
	}
}

func (k *kin) root(i uint32) uint32 {
	for k.parents[i] != i {
		k.parents[i] = k.parents[k.parents[i]]
		i = k.parents[i]
	}
	return i
}

func (k *kin) tear(i uint32) {
	k.flags[k.root(i)] |= torn
	k.learned = true
}
