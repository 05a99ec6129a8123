package backlog

import (
	"iter"

	"github.com/cespare/xxhash/v2"

	"pod-cleanup/internal/policy"
)

// anchor is the UID of a record's first owner that is a pod or a Job, or else its own.
// In most families, which are a lone pod or a Job and its pods, all members have the same anchor.
func anchor(r *policy.Record) policy.UID {
	for _, o := range r.Owners {
		if o.IsFamily() {
			return o.UID
		}
	}
	return r.UID
}

// linksAnchors reports whether a record shows that its family may have more than one anchor.
func linksAnchors(r *policy.Record) bool {
	first := anchor(r)
	for _, o := range r.Owners {
		if o.Kind.Is(policy.PodOwner) || (o.IsFamily() && o.UID != first) {
			return true
		}
	}
	return r.Kind == policy.Job && first != r.UID
}

func hash(seed uint64, uid policy.UID) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(seed)
	_, _ = digest.WriteString(string(uid)) // it never fails
	return digest.Sum64()
}

// bytesPerLink is what an entry of a familyIndex takes at most.
const bytesPerLink = 48

// familyIndex finds the family of a record. It is a union-find over the hashes of UIDs, and has
// entries only for families with several anchors. Two UIDs with one hash would only make a larger family.
type familyIndex struct {
	parents map[uint64]uint64
	limit   int
}

// indexFamilies goes through the records twice. It calls overflow with each one whose links find no room.
func (s *store) indexFamilies(records iter.Seq[*policy.Record], overflow func(*policy.Record)) familyIndex {
	index := familyIndex{map[uint64]uint64{}, s.shareRoom.bytes / bytesPerLink}
	for r := range records {
		for _, o := range r.Owners {
			if o.Kind.Is(policy.PodOwner) && !index.add(hash(0, o.UID)) {
				overflow(r)
			}
		}
	}
	for r := range records {
		if !index.link(r) {
			overflow(r)
		}
	}
	return index
}

// link joins a record's anchor to its other owners and, if it can own something, to itself.
func (f familyIndex) link(r *policy.Record) (ok bool) {
	first, own := hash(0, anchor(r)), hash(0, r.UID)
	for _, o := range r.Owners {
		if o.IsFamily() && !f.join(first, hash(0, o.UID)) {
			return false
		}
	}
	_, owns := f.parents[own]
	if owns || r.Kind == policy.Job {
		return f.join(first, own)
	}
	return true
}

func (f familyIndex) add(key uint64) (ok bool) {
	if _, known := f.parents[key]; known {
		return true
	}
	if len(f.parents) >= f.limit {
		return false
	}
	f.parents[key] = key
	return true
}

func (f familyIndex) join(a, b uint64) (ok bool) {
	if a == b {
		return true
	}
	if !f.add(a) || !f.add(b) {
		return false
	}
	f.parents[f.root(b)] = f.root(a)
	return true
}

func (f familyIndex) root(key uint64) uint64 {
	for {
		parent, known := f.parents[key]
		if !known || parent == key {
			return key
		}
		f.parents[key] = f.parents[parent] // which keeps the paths short
		key = parent
	}
}

// family is the same number for all the members of one.
func (f familyIndex) family(r *policy.Record) uint64 { return f.root(hash(0, anchor(r))) }
