package store

// A key is the hash of a UID. A collision is harmless: it merges two families into a larger one.
type key = uint32

// keyCount is the number of possible keys.
const keyCount uint64 = 1 << 32

// bytesPerLink is the most memory that an entry of familyIndex uses.
const bytesPerLink = 24

// familyIndex gives all the members of a family one key. Each record has an anchor: its first owner that is a pod or a
// Job, or else itself. Most families, a lone pod or a Job and its pods, have one anchor and need no entry here.
//
// The anchors of any other family are joined in a union-find whose root is the highest anchor. So if a family's key is
// below a cutoff, all of its anchors are too, and none of its records was discarded. There is one exception: a pod's
// dependents can be stored without the pod, if the pod was discarded before the link was known. That is safe, because
// no protection depends on an owner that is a pod.
type familyIndex map[key]key

func (f familyIndex) root(k key) key {
	for {
		parent, known := f[k]
		if !known || parent == k {
			return k
		}
		if grandparent, known := f[parent]; known {
			f[k] = grandparent // Path compression keeps later lookups short.
		}
		k = parent
	}
}

// link makes the entry of one key point to another, unless the index has no room for it.
func (s *Store) link(ns *namespace, from, to key) {
	maxLinks := s.room.Batch.Bytes / 2 / bytesPerLink
	if _, known := s.families[from]; known || len(s.families) < maxLinks {
		s.families[from] = to
	} else {
		ns.unlinked = true
	}
}

func (s *Store) join(ns *namespace, a, b key) {
	if a, b := s.families.root(a), s.families.root(b); a != b {
		s.link(ns, min(a, b), max(a, b))
	}
}
