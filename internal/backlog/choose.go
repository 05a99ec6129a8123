package backlog

import (
	"context"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// Chooser applies a filter to each share, and remembers enough to say why it chose nothing.
type Chooser struct {
	backlog  *Backlog
	filter   config.Filter
	faults   Faults
	seen     seenValues
	choseAny bool
}

// NewChooser takes a filter that may be empty, and then chooses everything.
func (b *Backlog) NewChooser(filter config.Filter, faults Faults) *Chooser {
	return &Chooser{backlog: b, filter: filter, faults: faults, seen: newSeenValues()}
}

// Chosen reports whether a filter has chosen a record.
type Chosen = func(*policy.Record) bool

// Choose takes whole families. What it can't tell, because a read has failed, is not chosen.
func (c *Chooser) Choose(ctx context.Context, records []*policy.Record) Chosen {
	if len(c.filter) == 0 {
		return func(*policy.Record) bool { return true }
	}
	tree := c.ownerTree(ctx, records)
	chosen := map[policy.UID]bool{} // by UID, since a verdict may hold a copy of its record
	for _, r := range records {
		byCause, byNode, byOwner := c.matchesCause(r), c.matchesNode(r), c.matchesOwner(r, tree)
		if byCause && byNode && byOwner {
			chosen[r.UID] = true
			c.choseAny = true
		}
	}
	return func(r *policy.Record) bool { return chosen[r.UID] }
}

// matches tries every pattern of a dimension, so that those which never match can be named.
func (c *Chooser) matches(by config.Dimension, value string, test func(pattern string) bool) (matched bool) {
	c.seen.addValue(by, value)
	for _, pattern := range c.filter[by] {
		if test(pattern) {
			c.seen.matched[term{by, pattern}] = true
			matched = true
		}
	}
	return matched
}

func (c *Chooser) matchesCause(r *policy.Record) bool {
	test := func(pattern string) bool { return r.HasCause(pattern) }
	if c.filter[config.ByCause] == nil {
		return true
	}
	for _, cause := range r.OtherCauses {
		c.seen.addValue(config.ByCause, cause)
	}
	return c.matches(config.ByCause, r.Cause(), test)
}

func (c *Chooser) matchesNode(r *policy.Record) bool {
	node := r.Evidence.Node
	test := func(pattern string) bool {
		if node == "" {
			return pattern == config.None
		}
		return config.MatchesName(pattern, node)
	}
	return c.filter[config.ByNode] == nil || c.matches(config.ByNode, node, test)
}

func (c *Chooser) matchesOwner(r *policy.Record, tree ownerTree) (matched bool) {
	if c.filter[config.ByOwner] == nil {
		return true
	}
	owners := tree.above(r)
	if len(owners) == 0 {
		return c.matches(config.ByOwner, "", func(pattern string) bool { return pattern == config.None })
	}
	for _, owner := range owners {
		test := func(pattern string) bool { return config.MatchesOwner(pattern, owner) }
		matched = c.matches(config.ByOwner, owner.String(), test) || matched
	}
	return matched
}
