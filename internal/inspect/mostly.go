package inspect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A maker is the owner by which people know an object. The zero maker is none.
type maker struct{ kind, name string }

func (m maker) String() string {
	if m.kind == "" {
		return ""
	}
	return m.kind + "/" + m.name
}

// varyingEnd matches a name from its first part with a digit in it, or else its last part.
var varyingEnd = regexp.MustCompile(`-([^-]*\d.*|[^-]*)$`)

// makerOf is the object's owner or, for a Job's pod, that Job's. Jobs with no owner go by how their names begin.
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

// maxSources bounds what is counted for one row's MOSTLY, since a cause can be any text.
const maxSources = 64

// sources count objects by how they ended and what kind of owner made them, in words.
type sources map[string]*vote

// vote finds the owner that made most of them, by a majority vote that needs no list of owners.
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

// mostly names the most common way that objects ended, and who made those.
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
