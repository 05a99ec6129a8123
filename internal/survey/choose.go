package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
)

// maxSeenValues bounds what is remembered of one dimension.
const maxSeenValues = 10_000

// A Miss is a pattern of the filter that has matched nothing, and the values that come nearest to it.
// It is empty where each pattern has matched something, but no object has matched them all.
type Miss struct {
	By      config.Dimension
	Pattern string
	Nearest []string
}

// chooser applies a filter to each share, and remembers enough to say why it chose nothing.
type chooser struct {
	filter        config.Filter
	seen, matched map[config.Dimension]map[string]bool
	choseAny      bool
}

func newChooser(filter config.Filter) chooser {
	c := chooser{filter: filter, seen: map[config.Dimension]map[string]bool{},
		matched: map[config.Dimension]map[string]bool{}}
	for by := range filter {
		c.seen[by], c.matched[by] = map[string]bool{}, map[string]bool{}
	}
	return c
}

// choose takes whole families. What it can't tell, because a read has failed, is not chosen.
func (s *surveyor) choose(ctx context.Context, records []*facts.Record) func(*facts.Record) bool {
	only := s.Only
	if only == nil {
		only = Everything
	}
	if len(s.Filter) == 0 {
		return only
	}
	tree := s.ownerTree(ctx, records)
	chosen := map[facts.UID]bool{} // by UID, since a verdict may hold a copy of its record
	for _, r := range records {
		if only(r) && s.chooser.matches(r, tree) {
			chosen[r.UID], s.chooser.choseAny = true, true
		}
	}
	return func(r *facts.Record) bool { return chosen[r.UID] }
}

// matches tries every pattern, so that those which never match can be named.
func (c *chooser) matches(r *facts.Record, tree ownerTree) bool {
	all := true
	for by, patterns := range c.filter {
		values, some := valuesOf(r, by, tree), false
		for _, value := range values {
			if len(c.seen[by]) < maxSeenValues && value != r.Outcome.String() {
				c.seen[by][value] = true
			}
		}
		for _, pattern := range patterns {
			if by.Matches(pattern, values) {
				c.matched[by][pattern], some = true, true
			}
		}
		all = all && some
	}
	return all
}

func valuesOf(r *facts.Record, by config.Dimension, tree ownerTree) (values []string) {
	switch by {
	case config.ByCause:
		return r.Causes()
	case config.ByNode:
		return strings.Fields(r.Evidence.Node)
	default:
		for _, owner := range tree.above(r) {
			values = append(values, string(owner.Kind)+"/"+owner.Name)
		}
		return values
	}
}

func (c *chooser) misses() (misses []Miss) {
	const shown = 3
	for _, by := range config.Dimensions {
		for _, pattern := range c.filter[by] {
			if c.matched[by][pattern] {
				continue
			}
			nearest := slices.SortedFunc(maps.Keys(c.seen[by]), func(a, b string) int {
				return cmp.Or(cmp.Compare(config.Likeness(b, pattern), config.Likeness(a, pattern)), cmp.Compare(a, b))
			})
			misses = append(misses, Miss{by, pattern, nearest[:min(len(nearest), shown)]})
		}
	}
	if misses == nil && len(c.filter) > 0 && !c.choseAny {
		return []Miss{{}}
	}
	return misses
}

// ownerTree has the owners of owners.
type ownerTree struct {
	inShare map[facts.UID]*facts.Record
	read    ownerEnds
}

// ownerTree reads an owner only where the filter names a kind that may stand above it, such as Deployment.
func (s *surveyor) ownerTree(ctx context.Context, records []*facts.Record) ownerTree {
	tree := ownerTree{map[facts.UID]*facts.Record{}, ownerEnds{}}
	namesKind := func(kind string) bool {
		return slices.ContainsFunc(s.Filter[config.ByOwner], func(pattern string) bool {
			named, _, _ := strings.Cut(pattern, "/")
			return strings.EqualFold(catalog.Kind(named).Short(), kind)
		})
	}
	between := map[facts.OwnerRef]bool{}
	for _, r := range records {
		tree.inShare[r.UID] = r
		for _, o := range r.Owners {
			if slices.ContainsFunc(catalog.Parents[o.Kind], namesKind) {
				between[facts.OwnerRef{Namespace: r.Namespace, Owner: o}] = true
			}
		}
	}
	s.readOwners(ctx, slices.Collect(maps.Keys(between)), tree.read, true)
	return tree
}

// above lists all the owners up the chain. A Job counts among its own, since a table names it beside its pods.
func (t ownerTree) above(r *facts.Record) (owners []facts.Owner) {
	if r.Kind == facts.Job {
		owners = append(owners, facts.Owner{Kind: facts.JobOwner, Name: r.Name})
	}
	visited := map[facts.UID]bool{r.UID: true}
	for queue := slices.Clone(r.Owners); len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		if visited[owner.UID] {
			continue
		}
		visited[owner.UID] = true
		owners = append(owners, owner)
		if record := t.inShare[owner.UID]; record != nil && record.Namespace == r.Namespace {
			queue = append(queue, record.Owners...)
		}
		if parent := t.read[facts.OwnerRef{Namespace: r.Namespace, Owner: owner}].Parent; parent != nil {
			queue = append(queue, *parent)
		}
	}
	return owners
}
