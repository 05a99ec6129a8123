// Package suggest finds the change of settings that would delete a kept object. overview, explain and delete all use
// it. It evaluates each change with the package policy before it returns it, so a suggestion is complete or absent.
package suggest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/survey"
)

// maxTrials bounds the changes that are evaluated in one namespace, since a tenant can invent any number of owner
// kinds.
const maxTrials = 40

// A Suggestion is a change of settings that removes every protection of an object.
// If it overrules anyone, it is an entry of overrides, so that it affects as few other objects as possible.
type Suggestion struct {
	config.Change
	Steps []Step
}

// Has reports whether one of the steps changes a setting.
func (s *Suggestion) Has(key policy.Key) bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Key == key })
}

// ID is the same for suggestions that differ only in the namespaces of a new override.
func (s *Suggestion) ID() string { return fmt.Sprint(s.Steps, s.Override) }

// A Suggester has the state that all the batches of one command share.
type Suggester struct {
	// ReadsLeft bounds the owners that are read. Any other owner is assumed to have finished.
	ReadsLeft int
	// ReadsUnknownKinds is false if the caller shows no suggestion for kinds that are not in the catalog.
	ReadsUnknownKinds bool
}

// Suggest returns a suggestion or nil for each of the plan's objects, in their order.
func (s *Suggester) Suggest(batch survey.Batch, plan *policy.Plan, wanted func(*policy.Decision) bool) []*Suggestion {
	isWanted := func(d *policy.Decision) bool { return d.IsKept() && wanted(d) }
	s.readOwners(batch, plan, isWanted)
	found := make([]*Suggestion, len(plan.Decisions))
	for from, to := 0, 0; from < len(plan.Decisions); from = to {
		for to < len(plan.Decisions) && plan.Decisions[to].Namespace == plan.Decisions[from].Namespace {
			to++
		}
		search := search{plan: plan, before: plan.Decisions[from:to], found: found[from:to]}
		search.run(plan.Records[from:to], isWanted)
	}
	return found
}

func (s *Suggester) readOwners(batch survey.Batch, plan *policy.Plan, wanted func(*policy.Decision) bool) {
	var owners []facts.OwnerRef
	for _, d := range plan.Decisions {
		if s.ReadsLeft == 0 || !d.Has(policy.Needed) || !wanted(d) {
			continue
		}
		if !d.IsFinished() && d.JobOrSelf().NeverStartedBy() == nil { // It is running.
			continue
		}
		for _, owner := range d.Owners {
			ref, class := facts.OwnerRef{Namespace: d.Namespace, Owner: owner}, catalog.Find(owner.Kind).Class
			isUnknown := class == catalog.Unknown && s.ReadsUnknownKinds && mayFinish(owner.Kind)
			isUnread := d.StatusOf(owner).State == facts.NotRead && !d.Retention.Awaits(owner.Kind) && !owner.IsFamily()
			isWorthReading := (class == catalog.UntilFinished || isUnknown) && isUnread
			if isWorthReading && s.ReadsLeft > 0 && !slices.Contains(owners, ref) {
				owners = append(owners, ref)
				s.ReadsLeft--
			}
		}
	}
	batch.ReadOwners(owners)
}

// A search finds the suggestions for the objects of one namespace.
type search struct {
	plan   *policy.Plan
	before []*policy.Decision
	found  []*Suggestion
	trials map[string]*trial
}

// A trial is a suggestion that has not been evaluated yet, with the indexes of the objects that it is for.
type trial struct {
	*Suggestion
	objects []int
}

func (s *search) run(records []*facts.Record, wanted func(*policy.Decision) bool) {
	for i, d := range s.before {
		if wanted(d) {
			s.propose(i, nil, stepsFor(d, s.plan))
		}
	}
	snapshot := s.plan.Snapshot
	snapshot.Records = records
	for n := 0; n < maxTrials && len(s.trials) > 0; n++ {
		t := s.takeLargest()
		after, _, err := t.Try(s.plan, snapshot)
		if err != nil {
			continue
		}
		for _, i := range t.objects {
			d := after.Decisions[i]
			if s.succeeds(s.before[i], d) {
				s.found[i] = t.Suggestion
			} else { // One protection can hide another. For example, a Job may have no TTL once maxTTL has ended its never.
				s.propose(i, t.Steps, stepsFor(d, after))
			}
		}
	}
}

func (s *search) succeeds(before, after *policy.Decision) bool {
	if s.plan.Request != nil {
		return !after.IsKept()
	}
	return policy.EffectBetween(before.Forecast(), after.Forecast()).DeletesMore()
}

// propose adds a trial for an object, unless the further steps only repeat the earlier ones.
func (s *search) propose(i int, earlier, further []Step) {
	isRepeat := func(step Step) bool {
		sameSetting := func(other Step) bool { return other.Key == step.Key && (!step.Key.IsList() || other == step) }
		return slices.ContainsFunc(earlier, sameSetting)
	}
	if further = slices.DeleteFunc(further, isRepeat); len(further) == 0 {
		return
	}
	d := s.before[i]
	suggestion := &Suggestion{Steps: slices.Concat(earlier, further)}
	overrules := slices.ContainsFunc(suggestion.Steps, func(step Step) bool { return step.Overrules })
	switch {
	case !overrules || s.plan.Request != nil: // The flags of delete affect only what it selects.
	case d.Override != nil:
		suggestion.Override = d.Override.Name
	default:
		suggestion.Namespaces = []string{d.Namespace}
	}
	id := suggestion.ID()
	if s.trials == nil {
		s.trials = map[string]*trial{}
	}
	if s.trials[id] == nil {
		suggestion.Settings = s.settingsOf(suggestion, d)
		s.trials[id] = &trial{Suggestion: suggestion}
	}
	s.trials[id].objects = append(s.trials[id].objects, i)
}

// settingsOf repeats the items of each list, because a new value replaces the whole list.
func (s *search) settingsOf(suggestion *Suggestion, d *policy.Decision) config.Entry {
	rules, settings := *d.Retention, config.Entry{}
	if suggestion.IsTopLevel() {
		rules = s.plan.Settings.Retention
	}
	for _, step := range suggestion.Steps {
		if step.Key.IsList() {
			settings.Add(config.Entry{step.Key: strings.Join(rules.Lists[step.Key], ",")})
		}
		if step.Key != policy.OlderThan {
			settings.Add(config.Entry{step.Key: step.Value})
		}
	}
	return settings
}

func (s *search) takeLargest() *trial {
	largest := slices.MaxFunc(slices.Sorted(maps.Keys(s.trials)), func(a, b string) int {
		return len(s.trials[a].objects) - len(s.trials[b].objects)
	})
	defer delete(s.trials, largest)
	return s.trials[largest]
}

// Try evaluates a snapshot with the plan's settings and the suggestion.
// It reports whether it has assumed that some owners which it could not read have finished.
func (s *Suggestion) Try(before *policy.Plan, snapshot policy.Snapshot) (after *policy.Plan, assumed bool, err error) {
	settings, err := s.ApplyTo(*before.Settings)
	if err != nil {
		return nil, false, err
	}
	request := before.Request
	if s.Has(policy.OlderThan) {
		request = &policy.Request{Chosen: request.Chosen, Labels: request.Labels}
	}
	if s.Has(policy.FinishedOwners) {
		snapshot.OwnerStatuses = maps.Clone(snapshot.OwnerStatuses)
		for _, owner := range policy.Link(snapshot, settings).OwnersToRead(survey.Everything) {
			if !snapshot.OwnerStatuses[owner].State.WasRead() && !before.Settings.Awaits(owner.Kind) {
				snapshot.OwnerStatuses[owner], assumed = facts.OwnerStatus{State: facts.OwnerFinished}, true
			}
		}
	}
	return policy.Decide(snapshot, settings, request), assumed, nil
}

// Arguments returns the suggestion as flags, for a command that has the base settings.
func (s *Suggestion) Arguments(base config.Values) []string {
	if s.Has(policy.OlderThan) {
		return append(s.Flags(base), string(policy.OlderThan), "0")
	}
	return s.Flags(base)
}
