package policy

import (
	"slices"
	"strings"
)

// resembles reports whether two kinds have one name, but for letter case, a plural and the group.
func (k OwnerKind) resembles(other OwnerKind) bool {
	singular := func(k OwnerKind) string { return strings.TrimSuffix(strings.ToLower(k.Short()), "s") }
	return singular(k) == singular(other)
}

// Doubt is an entry of owners or finishedOwners that is probably a mistake.
type Doubt struct {
	Setting Key
	Entry   OwnerKind
	Meant   OwnerKind // the kind that it nearly matches. Empty where the entry belongs in finishedOwners.
}

// Spelling holds the entries of owners and finishedOwners against the owners that a run sees.
type Spelling struct {
	entries []Doubt
	matched map[OwnerKind]bool
}

// NewSpelling begins with what the known kinds show.
func NewSpelling(settings Settings) *Spelling {
	s := &Spelling{matched: map[OwnerKind]bool{}}
	for _, t := range settings.variants() {
		for _, kind := range t.Owners {
			if !t.awaits(kind) {
				s.add(Owners, kind)
			}
		}
		for _, kind := range t.FinishedOwners {
			s.add(FinishedOwners, kind)
		}
	}
	return s
}

func (s *Spelling) add(setting Key, entry OwnerKind) {
	d := Doubt{Setting: setting, Entry: entry}
	for _, known := range slices.Concat(knownOwners[:]...) {
		// Another group may well have a Workflow of its own.
		_, group, _ := strings.Cut(string(known), ".")
		if maker, _, _ := strings.Cut(group, "."); entry.fit() == unknown && entry.resembles(known) && maker != "" && strings.Contains(string(entry), "."+maker) {
			d.Meant = known
		}
	}
	if !slices.Contains(s.entries, d) {
		s.entries = append(s.entries, d)
	}
}

// See takes the owners of some records.
func (s *Spelling) See(records []*Record) {
	seen := map[OwnerKind]bool{}
	for _, r := range records {
		for _, o := range r.Owners {
			if len(s.entries) == 0 || seen[o.Kind] || slices.Contains(builtInOwners, o.Kind) {
				continue
			}
			seen[o.Kind] = true
			for i, d := range s.entries {
				if strings.EqualFold(string(d.Entry), string(o.Kind)) {
					s.matched[d.Entry] = true
				} else if d.Meant == "" && d.Entry.fit() == unknown && d.Entry.resembles(o.Kind) {
					s.entries[i].Meant = o.Kind
				}
			}
		}
	}
}

// Doubts returns the entries that match no owner but nearly do, and those in owners that would make a controller run a pod again.
func (s *Spelling) Doubts() []Doubt {
	return slices.DeleteFunc(slices.Clone(s.entries), func(d Doubt) bool {
		return (d.Meant == "" || s.matched[d.Entry]) && (d.Setting != Owners || d.Entry.fit() != neededUntilTheEnd)
	})
}
