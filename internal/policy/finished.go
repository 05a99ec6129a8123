package policy

import (
	"strings"
	"time"
)

// OwnerRef is an owner that a run may read, in the namespace of its children.
type OwnerRef struct {
	Namespace string
	Owner
}

// Resource is the owner's group, and its kind as the API names it: in lower case, with an s.
func (r OwnerRef) Resource() (group, resource string) {
	kind, group, _ := strings.Cut(strings.ToLower(string(r.Kind)), ".")
	return group, kind + "s"
}

// OwnerState is what became of the read of an owner.
type OwnerState uint8

// The states. All but the last keep the owner's children.
const (
	NotRead OwnerState = iota
	Unreadable
	Missing // or replaced under the same name
	NotEnded
	OwnerEnded
)

// OwnerEnd is all that a run keeps of an owner.
type OwnerEnd struct {
	State OwnerState
	At    time.Time
}

// OwnersToRead lists, once each, the owners whose end bears on a verdict of one of the records.
func OwnersToRead(records []*Record, namespaces map[string]Namespace, settings Settings) (owners []OwnerRef) {
	if !settings.anywhere(func(s *Settings) bool { return len(s.FinishedOwners) > 0 }) {
		return nil
	}
	termsOf, listed := settings.termsIn(namespaces), map[OwnerRef]bool{}
	for _, r := range records {
		t := termsOf(r)
		pendingTTL, _ := t.ttl(r.Kind, Pending)
		if r.FailsLabelSelector || r.FailsFieldSelector || (!r.Ended() && (r.Idle == nil || pendingTTL == Never)) {
			continue
		}
		for _, o := range r.Owners {
			// A reference is text from a tenant, and can match a kind without being one.
			if ref := (OwnerRef{r.Namespace, o}); t.awaits(o.Kind) && !listed[ref] && kindDotGroup.MatchString(strings.ToLower(string(o.Kind))) {
				owners, listed[ref] = append(owners, ref), true
			}
		}
	}
	return owners
}

func (v *Verdict) noteOwnerEnd(ends map[OwnerRef]OwnerEnd) {
	for _, o := range v.Owners {
		if end := ends[OwnerRef{v.Namespace, o}]; end.State == OwnerEnded && v.terms.awaits(o.Kind) && (v.ownerEnd == nil || end.At.After(*v.ownerEnd)) {
			v.ownerEnd = new(end.At)
		}
	}
}
