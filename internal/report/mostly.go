package report

import (
	"cmp"
	"maps"
	"slices"

	"pod-cleanup/internal/policy"
)

// maxSources bounds what is counted for one namespace's MOSTLY, since a cause can be any text.
const maxSources = 64

// source is how objects ended, and what kind of owner made them.
type source struct{ cause, kind string }

// sourceTally finds the owner that made most of them, by a majority vote that needs no list of owners.
type sourceTally struct {
	count, lead int
	leader      string
}

func (ns *namespaceTally) addSource(v *policy.Verdict) {
	from := source{cause: cmp.Or(v.Evidence.Cause, "Completed")}
	if v.Failure {
		from.cause = cmp.Or(v.Evidence.Cause, "Failed")
	}
	owner := v.MainOwner()
	if v.Job != nil {
		owner = cmp.Or(v.Job.MainOwner(), owner)
	}
	var name string
	if owner != nil {
		from.kind, name = owner.Kind.Short(), owner.Name
	} else if v.Kind == policy.Job {
		from.kind, name = "Job", v.Name
	}
	if ns.sources[from] == nil && len(ns.sources) == maxSources {
		return
	}
	tally := entry(ns.sources, from, func() *sourceTally { return &sourceTally{} })
	if tally.count++; tally.lead == 0 || tally.leader == name {
		tally.leader, tally.lead = name, tally.lead+1
	} else {
		tally.lead--
	}
}

// mostly names the most common way that objects ended, and who made those.
func (ns *namespaceTally) mostly() string {
	if len(ns.sources) == 0 {
		return ""
	}
	top := slices.MinFunc(slices.Collect(maps.Keys(ns.sources)), func(a, b source) int {
		return cmp.Or(ns.sources[b].count-ns.sources[a].count, cmp.Compare(a.cause, b.cause), cmp.Compare(a.kind, b.kind))
	})
	switch tally := ns.sources[top]; {
	case top.kind == "":
		return Inert(top.cause + ", with no owner")
	case 2*tally.lead > tally.count:
		return Inert(top.cause + ", from " + top.kind + "/" + tally.leader)
	}
	return Inert(top.cause + ", from " + top.kind)
}
