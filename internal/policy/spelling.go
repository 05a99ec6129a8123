package policy

import (
	"maps"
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
	Setting       Key
	Entry         OwnerKind
	Problem, Hint string
}

// Doubts holds the entries of owners and finishedOwners against the kinds that we know, and against the owners of the records.
func Doubts(settings Settings, records []*Record) (doubts []Doubt) {
	var entries []Doubt
	for _, t := range settings.variants() {
		for _, kind := range slices.DeleteFunc(slices.Clone(t.Owners), t.awaits) {
			entries = append(entries, Doubt{Setting: Owners, Entry: kind})
		}
		for _, kind := range t.FinishedOwners {
			entries = append(entries, Doubt{Setting: FinishedOwners, Entry: kind})
		}
	}
	if len(entries) == 0 {
		return nil
	}
	kinds := map[OwnerKind]bool{}
	for _, r := range records {
		for _, o := range r.Owners {
			kinds[o.Kind] = true
		}
	}
	seen := OwnerKinds(slices.Sorted(maps.Keys(kinds)))
	for _, d := range entries {
		switch fit, meant := d.Entry.fit(), d.Entry.nearly(seen); {
		case d.Setting == Owners && fit == neededUntilTheEnd:
			d.Problem, d.Hint = "that owner may run a deleted pod again", "move it to finishedOwners"
		case d.Setting == FinishedOwners && (fit == disposable || fit == leftAlone || builtInOwners.has(d.Entry)):
			d.Problem, d.Hint = "that owner shows no end", "remove it; pod-cleanup explain says what would let its children go"
		case meant != "":
			if d.Problem, d.Hint = "no owner has that kind", "did you mean "+string(meant)+"?"; d.Setting == Owners && meant.fit() == neededUntilTheEnd {
				d.Hint += " Put it in finishedOwners"
			}
		default:
			continue
		}
		doubts = append(doubts, d)
	}
	return doubts
}

// nearly returns the kind that an entry was probably meant to be, unless it is one that we know or have seen.
func (k OwnerKind) nearly(seen OwnerKinds) OwnerKind {
	if k.fit() != unknown || seen.has(k) || builtInOwners.has(k) {
		return ""
	}
	for _, known := range slices.Concat(knownOwners[:]...) {
		// Another group may well have a Workflow of its own.
		_, group, _ := strings.Cut(string(known), ".")
		if maker, _, _ := strings.Cut(group, "."); k.resembles(known) && maker != "" && strings.Contains(string(k), "."+maker) {
			return known
		}
	}
	for _, kind := range seen {
		if k.resembles(kind) && !builtInOwners.has(kind) {
			return kind
		}
	}
	return ""
}
