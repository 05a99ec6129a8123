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
// The links are a union-find in a table of a fixed size. Two UIDs that meet in one slot
// become one family, which makes a share coarser but never wrong.
type kin struct {
	seed    uint64 // another in each run, so that each begins at another place
	size    int
	slots   []slot // nil until a family is not plain
	learned bool   // in this read
}

type slot struct {
	parent uint32
	tag    uint16 // more bits of the UID's hash; 0 while the slot is free
	owns   bool   // it is a pod that owns something
	torn   bool   // of a root: the family gained a member in this read
}

const (
	slotSize  = 8
	sharedTag = math.MaxUint16
)

func (k *kin) beginRead() {
	k.learned = false
	for i := range k.slots {
		k.slots[i].torn = false
	}
}

// learn notes the links that a record shows.
func (k *kin) learn(r *policy.Record) {
	own, first := k.hash(r, r.UID), k.hash(r, anchor(r))
	for _, o := range r.Owners {
		if o.Kind == policy.PodOwner {
			if i := k.add(k.hash(r, o.UID)); !k.slots[i].owns {
				k.slots[i].owns = true
				k.tear(i)
			}
		}
		if o.IsFamily() {
			k.join(first, k.hash(r, o.UID))
		}
	}
	if i, found := k.find(own); r.Kind == policy.Job || (found && k.slots[i].owns) {
		k.join(first, own)
	}
}

// place returns the position of a record's family, and whether some of its members may have been given another in this read.
func (k *kin) place(r *policy.Record) (at position, torn bool) {
	hash := k.hash(r, anchor(r))
	i, found := k.find(hash)
	if !found {
		return position(hash)&lastPlain | 1, false // never 0, so that a range can end before it
	}
	root := k.root(i)
	return lastPlain + 1 + position(root), k.slots[root].torn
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

func tagOf(hash uint64) uint16 { return uint16(hash>>48)%(sharedTag-1) + 1 }

func (k *kin) find(hash uint64) (i uint32, found bool) {
	i = uint32(hash) % uint32(k.size)
	return i, k.slots != nil && (k.slots[i].tag == tagOf(hash) || k.slots[i].tag == sharedTag)
}

func (k *kin) add(hash uint64) uint32 {
	if k.slots == nil {
		k.slots = make([]slot, k.size)
	}
	i, found := k.find(hash)
	if found {
		return i
	}
	if k.slots[i].tag == 0 {
		k.slots[i] = slot{parent: i, tag: tagOf(hash)}
	} else {
		k.slots[i].tag = sharedTag
	}
	k.tear(i)
	return i
}

func (k *kin) join(a, b uint64) {
	if a == b {
		return
	}
	if x, y := k.root(k.add(a)), k.root(k.add(b)); x != y {
		k.slots[y].parent = x
		k.tear(x)
	}
}

func (k *kin) root(i uint32) uint32 {
	for k.slots[i].parent != i {
		k.slots[i].parent = k.slots[k.slots[i].parent].parent
		i = k.slots[i].parent
	}
	return i
}

func (k *kin) tear(i uint32) { k.learned, k.slots[k.root(i)].torn = true, true }
