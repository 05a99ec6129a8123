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

func (w workload) String() string {
	if w.kind == "" {
		return ""
	}
	return w.kind + "/" + w.name
}

// varyingEnd matches a name from its first part with a digit in it, or else its last part.
var varyingEnd = regexp.MustCompile(`-([^-]*\d.*|[^-]*)$`)

// workloadOf returns the object's owner or, for a Job's pod, the owner of that Job. Jobs that have no owner are grouped
// by the prefix of their names.
func workloadOf(v *policy.Decision) workload {
	jobOrSelf := cmp.Or(v.Job, v)
	switch owner := jobOrSelf.MainOwner(); {
	case owner != nil:
		return workload{owner.Kind.Short(), owner.Name}
	case jobOrSelf.Kind == facts.Job:
		return workload{"Job", varyingEnd.ReplaceAllString(jobOrSelf.Name, "-*")}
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

func (groups causeGroups) add(v *policy.Decision) {
	owner := workloadOf(v)
	key := v.Cause() + ", from " + owner.kind
	if owner.kind == "" {
		key = v.Cause() + ", with no owner"
	}
	group := groups[key]
	if group == nil {
		if len(groups) >= maxCauseGroups {
			return
		}
		group = &causeGroup{}
		groups[key] = group
	}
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
func (groups causeGroups) mostly() string {
	if len(groups) == 0 {
		return ""
	}
	byCount := func(a, b string) int { return groups[a].count - groups[b].count }
	top := slices.MaxFunc(slices.Sorted(maps.Keys(groups)), byCount)
	group := groups[top]
	hasClearMajority := 2*group.lead > group.count
	if group.leader != "" && hasClearMajority {
		return top + "/" + group.leader
	}
	return top
}
