package laws

import (
	"fmt"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

// An example is a cluster and settings, as a recipe that a law can change and build again.
type example struct {
	members []member
	facts   []placedFact
	quota   int // in each namespace
	options options
}

// A member is one pod or Job.
type member struct {
	kind      facts.Kind
	namespace string
	state     *state
	owners    []int // other members
}

// placedFact is a fact about one member, or about the namespace of that member.
type placedFact struct {
	*fact
	member      int
	onNamespace bool
}

// A set contains members, identified by their indexes. An example has at most 64 members.
type set uint64

func (s set) has(member int) bool { return s&(1<<member) != 0 }

// names are the members' names and UIDs.
var names = func() (names [64]string) {
	for i := range names {
		names[i] = fmt.Sprintf("m%02d", i)
	}
	return names
}()

func placeOf(name string) int { return int(name[1]-'0')*10 + int(name[2]-'0') }

// replacing returns a copy of the example with the fact at that index replaced, or removed if other is nil.
func (e example) replacing(place int, other *fact) example {
	e.facts = slices.Clone(e.facts)
	if other == nil {
		e.facts = slices.Delete(e.facts, place, place+1)
	} else {
		e.facts[place].fact = other
	}
	return e
}

// having returns the members that have a matching fact. Facts about their namespace don't count.
func (e example) having(match func(*fact) bool) (members set) {
	for _, f := range e.facts {
		if !f.onNamespace && match(f.fact) {
			members |= 1 << f.member
		}
	}
	return members
}

// where returns the members that match.
func (e example) where(match func(member) bool) (members set) {
	for i, m := range e.members {
		if match(m) {
			members |= 1 << i
		}
	}
	return members
}

func (e example) all() set { return 1<<len(e.members) - 1 }

// dependentsOf returns the objects that the members own directly.
func (e example) dependentsOf(members set) set {
	return e.where(func(m member) bool { return slices.ContainsFunc(m.owners, members.has) })
}

func (e example) podsOfJobs() set {
	jobs := e.where(func(m member) bool { return m.kind == facts.Job })
	return e.dependentsOf(jobs) &^ jobs
}

// withOwned adds the members' direct and indirect dependents.
func (e example) withOwned(members set) set {
	for before := set(0); before != members; {
		before = members
		members |= e.dependentsOf(members)
	}
	return members
}

// withFamilies adds every object that is linked to the members by owner references, in either direction.
func (e example) withFamilies(members set) set {
	for before := set(0); before != members; {
		before = members
		members = e.withOwned(members)
		for i, m := range e.members {
			for _, owner := range m.owners {
				if members.has(i) {
					members |= 1 << owner
				}
			}
		}
	}
	return members
}

func (e example) build() world {
	w := world{settings: e.options.settings(), now: now, namespaces: map[string]*facts.Namespace{}}
	records := make([]facts.Record, len(e.members))
	w.objects = make([]*facts.Record, len(e.members))
	for i, m := range e.members {
		records[i].Version = facts.Version{Kind: m.kind, Namespace: m.namespace, Name: names[i], UID: facts.UID(names[i])}
		w.objects[i] = &records[i]
		m.state.set(&records[i])
		if w.namespaces[m.namespace] == nil {
			w.namespaces[m.namespace] = &facts.Namespace{Name: m.namespace, Quotas: []facts.Quota{{Hard: e.quota}}}
		}
	}
	for i, m := range e.members {
		for _, owner := range m.owners {
			kind := [...]catalog.Kind{facts.Job: facts.JobOwner, facts.Pod: facts.PodOwner}[records[owner].Kind]
			records[i].Owners = append(records[i].Owners, facts.Owner{Kind: kind, Name: names[owner], UID: records[owner].UID})
		}
	}
	for _, f := range e.facts {
		if !f.onNamespace {
			f.applyTo(&records[f.member])
			continue
		}
		f.setMetadata(&w.namespaces[e.members[f.member].namespace].Metadata)
	}
	for _, r := range w.objects {
		if len(r.Owners) > 0 {
			r.Metadata.DeployTools = nil // as in a record of a real object
		}
	}
	return w
}

func (e example) String() string {
	var text strings.Builder
	for i, m := range e.members {
		fmt.Fprintf(&text, "  %s/%s: a %s, %s", m.namespace, names[i], m.kind.Noun(), m.state.name)
		for _, owner := range m.owners {
			text.WriteString(", owned by " + names[owner])
		}
		for _, f := range e.facts {
			if f.member == i && f.onNamespace {
				text.WriteString(", its namespace: " + f.name)
			} else if f.member == i {
				text.WriteString(", " + f.name)
			}
		}
		text.WriteString("\n")
	}
	return fmt.Sprintf("%s  a quota of %d, %v", &text, e.quota, e.options)
}

func (s set) String() string {
	var members []string
	for i, name := range names {
		if s.has(i) {
			members = append(members, name)
		}
	}
	return strings.Join(members, ", ")
}
