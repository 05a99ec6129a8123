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
type workload struct{ kind, name string }

func (m workload) String() string {
	if m.kind == "" {
		return ""
	}
	return m.kind + "/" + m.name
}

// varyingEnd matches a name from its first part with a digit in it, or else its last part.
var varyingEnd = regexp.MustCompile(`-([^-]*\d.*|[^-]*)$`)

// workloadOf returns the object's owner or, for a Job's pod, the owner of that Job. Jobs that have no owner are grouped
// by the prefix of their names.
func workloadOf(v *policy.Decision) workload {
	whole := cmp.Or(v.Job, v)
	switch owner := whole.MainOwner(); {
	case owner != nil:
		return workload{owner.Kind.Short(), owner.Name}
	case whole.Kind == facts.Job:
		return workload{"Job", varyingEnd.ReplaceAllString(whole.Name, "-*")}
	}
	return workload{}
}

// maxCauseGroups limits the groups that are counted for one row's MOSTLY column, since a cause can be any text.
const maxCauseGroups = 64

// causeGroups counts objects by cause and kind of owner. A key is a phrase such as "Evicted, from ReplicaSet".
type causeGroups map[string]*causeGroup

// A causeGroup counts objects, and finds the owner that most of them have. It uses the Boyer-Moore majority vote, which
// needs no list of owners.
type causeGroup struct {
	count, lead int
	leader      string
}

func (s causeGroups) add(v *policy.Decision) {
	owner := workloadOf(v)
	source := v.Cause() + ", from " + owner.kind
	if owner.kind == "" {
		source = v.Cause() + ", with no owner"
	}
	if s[source] == nil && len(s) < maxCauseGroups {
		s[source] = &causeGroup{}
	}
	group := cmp.Or(s[source], &causeGroup{})
	group.count++
	if group.lead == 0 || group.leader == owner.name {
		group.leader = owner.name
		group.lead++
	} else {
		group.lead--
	}
}

// mostly returns the text of the MOSTLY column: the most common cause and kind of owner, and the owner's name if it has
// a clear majority.
func (s causeGroups) mostly() string {
	if len(s) == 0 {
		return ""
	}
	top := slices.MaxFunc(slices.Sorted(maps.Keys(s)), func(a, b string) int { return s[a].count - s[b].count })
	if group := s[top]; group.leader != "" && 2*group.lead > group.count {
		return top + "/" + group.leader
	}
	return top
}
