package inspect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A workload is the owner by which users know an object. The zero value means that the object has no owner.
type maker struct{ kind, name string }

func (m maker) String() string {
	if m.kind == "" {
		return ""
	}
	return m.kind + "/" + m.name
}

// varyingEnd matches a name from its first part with a digit in it, or else its last part.
var varyingEnd = regexp.MustCompile(`-([^-]*\d.*|[^-]*)$`)

// workloadOf returns the object's owner or, for a Job's pod, the owner of that Job. Jobs that have no owner are grouped
// by the prefix of their names.
func makerOf(v *policy.Decision) maker {
	whole := cmp.Or(v.Job, v)
	switch owner := whole.MainOwner(); {
	case owner != nil:
		return maker{owner.Kind.Short(), owner.Name}
	case whole.Kind == facts.Job:
		return maker{"Job", varyingEnd.ReplaceAllString(whole.Name, "-*")}
	}
	return maker{}
}

// maxCauseGroups limits the groups that are counted for one row's MOSTLY column, since a cause can be any text.
const maxSources = 64

// causeGroups counts objects by cause and kind of owner. A key is a phrase such as "Evicted, from ReplicaSet".
type sources map[string]*vote

// A causeGroup counts objects, and finds the owner that most of them have. It uses the Boyer-Moore majority vote, which
// needs no list of owners.
type vote struct {
	count, lead int
	leader      string
}

func (s sources) add(v *policy.Decision) {
	maker := makerOf(v)
	source := v.Cause() + ", from " + maker.kind
	if maker.kind == "" {
		source = v.Cause() + ", with no owner"
	}
	if s[source] == nil && len(s) < maxSources {
		s[source] = &vote{}
	}
	votes := cmp.Or(s[source], &vote{})
	votes.count++
	if votes.lead == 0 || votes.leader == maker.name {
		votes.leader = maker.name
		votes.lead++
	} else {
		votes.lead--
	}
}

// mostly returns the text of the MOSTLY column: the most common cause and kind of owner, and the owner's name if it has
// a clear majority.
func (s sources) mostly() string {
	if len(s) == 0 {
		return ""
	}
	top := slices.MaxFunc(slices.Sorted(maps.Keys(s)), func(a, b string) int { return s[a].count - s[b].count })
	if votes := s[top]; votes.leader != "" && 2*votes.lead > votes.count {
		return top + "/" + votes.leader
	}
	return top
}
