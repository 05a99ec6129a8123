package survey

import (
	"context"
	"maps"
	"slices"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/selection"
)

// choose applies the selection to whole families. An object is not selected if a failed read hides its owners.
func (s *surveyor) choose(ctx context.Context, records []*facts.Record) func(*facts.Record) bool {
	isCandidate := func(r *facts.Record) bool {
		return (r.IsFinished() || !s.OnlyFinished) && s.Selection.Includes(r.Kind, r.Namespace, r.Name)
	}
	if !s.Selection.HasFilters() && len(s.Selection.Names) == 0 {
		return isCandidate
	}
	tree := s.ownerTree(ctx, records)
	chosen := map[facts.UID]bool{} // The key is the UID, because a decision may have a copy of its record.
	for _, r := range records {
		if isCandidate(r) && s.tracker.Track(tree.objectOf(r)) {
			chosen[r.UID] = true
		}
	}
	return func(r *facts.Record) bool { return chosen[r.UID] }
}

// ownerTree finds the indirect owners of an object.
type ownerTree struct {
	inBatch map[facts.UID]*facts.Record
	read    ownerStatuses
}

// ownerTree builds the tree for a batch. It reads an owner from the API server only if the filter names a kind that may
// own that owner, as a Deployment owns a ReplicaSet.
func (s *surveyor) ownerTree(ctx context.Context, records []*facts.Record) ownerTree {
	tree := ownerTree{map[facts.UID]*facts.Record{}, ownerStatuses{}}
	between := map[facts.OwnerRef]bool{}
	for _, r := range records {
		tree.inBatch[r.UID] = r
		for _, o := range r.Owners {
			if slices.ContainsFunc(catalog.Parents[o.Kind], s.Selection.Filter.NamesOwnerKind) {
				between[facts.OwnerRef{Namespace: r.Namespace, Owner: o}] = true
			}
		}
	}
	s.readOwners(ctx, slices.Collect(maps.Keys(between)), tree.read, true)
	return tree
}

func (t ownerTree) objectOf(r *facts.Record) selection.Object {
	return selection.Object{
		Kind:      r.Kind,
		Namespace: r.Namespace,
		Name:      r.Name,
		Causes:    r.Causes(),
		Node:      r.Evidence.Node,
		Owners:    t.above(r),
		Labels:    r.Metadata.Labels,
		Fields:    r.Fields,
	}
}

// above lists an object's direct and indirect owners.
func (t ownerTree) above(r *facts.Record) (owners []facts.Owner) {
	visited := map[facts.UID]bool{}
	for queue := slices.Clone(r.Owners); len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		if visited[owner.UID] {
			continue
		}
		visited[owner.UID] = true
		owners = append(owners, owner)
		if record := t.inBatch[owner.UID]; record != nil && record.Namespace == r.Namespace {
			queue = append(queue, record.Owners...)
		}
		if parent := t.read[facts.OwnerRef{Namespace: r.Namespace, Owner: owner}].Parent; parent != nil {
			queue = append(queue, *parent)
		}
	}
	return owners
}
