package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/suggest"
	"pod-cleanup/internal/survey"
)

const (
	// maxOwnerReads limits the owners that "overview" reads only to count what finishedOwners would delete.
	maxOwnerReads = 250
	// maxNamespaces limits the namespaces in a suggested override.
	maxNamespaces = 20
)

// An overviewSuggester combines the suggestions for single objects into groups, and counts the effects of each group.
type overviewSuggester struct {
	suggester suggest.Suggester
	groups    map[string]*report.SuggestionGroup // by the ID of the suggestion
	// appliedJobs has, for each namespace, one Job that a TTL would delete and that an unknown program
	// may create again.
	appliedJobs map[string]*facts.Record
}

func newOverviewSuggester() *overviewSuggester {
	return &overviewSuggester{
		suggester:   suggest.Suggester{ReadsLeft: maxOwnerReads},
		groups:      map[string]*report.SuggestionGroup{},
		appliedJobs: map[string]*facts.Record{},
	}
}

// add collects the suggestions for one batch. before is the batch's plan under the current settings. A filter limits
// which suggestions are made, but each count includes every object that the suggestion would affect.
func (a *overviewSuggester) add(batch survey.Batch, before *policy.Plan) {
	for _, v := range before.Decisions {
		if mayBeAppliedAgain(v) && a.appliedJobs[v.Namespace] == nil {
			a.appliedJobs[v.Namespace] = v.Record
		}
	}
	suggestions := a.suggester.Suggest(batch, before, func(v *policy.Decision) bool { return batch.Chosen(v.Record) })
	candidates := groupCandidates(before, suggestions)
	for _, id := range slices.Sorted(maps.Keys(candidates)) {
		if a.groups[id] == nil {
			first := candidates[id][0][0]
			a.groups[id] = &report.SuggestionGroup{Suggestion: *suggestions[first], FieldManagers: report.Counts{}}
			a.groups[id].Namespaces = nil
		}
		group := a.groups[id]
		for _, indexes := range candidates[id] {
			addObjects(group, suggestions[indexes[0]], before, indexes)
		}
		countEffects(group, before)
	}
}

func mayBeAppliedAgain(v *policy.Decision) bool {
	isProtected := len(v.OwnTTLs()) > 0 || v.Has(policy.LeftOut, policy.HasPin, policy.HasMistake, policy.Needed)
	if v.Evidence.AppliedBy == "" || isProtected {
		return false
	}
	if !v.IsFinished() {
		return true
	}
	return v.Has(policy.NoTTL) && !v.IsOverridden(policy.TTLKeys[facts.Job][v.Outcome])
}

// addObjects adds objects of one namespace to the group. indexes are their positions in before.Decisions.
func addObjects(group *report.SuggestionGroup, suggestion *suggest.Suggestion, before *policy.Plan, indexes []int) {
	if len(suggestion.Namespaces) > 0 && !slices.Contains(group.Namespaces, suggestion.Namespaces[0]) {
		if len(group.Namespaces) == maxNamespaces {
			return
		}
		group.Namespaces = append(group.Namespaces, suggestion.Namespaces[0])
	}
	for _, i := range indexes {
		v := before.Decisions[i]
		group.Objects[v.Kind]++
		group.FieldManagers.Add(v.Evidence.MadeBy)
		group.Example = cmp.Or(group.Example, v.Record)
	}
}

func countEffects(group *report.SuggestionGroup, before *policy.Plan) {
	after, assumed, _ := group.Try(before, before.Snapshot) // It has already been tried in each namespace.
	group.AtMost = group.AtMost || assumed
	for i, v := range after.Decisions {
		if !v.IsFinished() && v.Job != nil { // Count a Job that has never started, but not its pods.
			continue
		}
		switch effect := policy.EffectBetween(before.Decisions[i].Forecast(), v.Forecast()); {
		case effect.DeletesMore():
			group.Count++
			group.CutsShort = group.CutsShort || v.IsCutShort(config.Defaults().Retention)
		case effect != policy.NoEffect:
			group.Longer++
		}
	}
}

// suggestions returns the suggestions that delete more objects than they keep for longer.
func (a *overviewSuggester) suggestions(ctx context.Context, in Inspector) []*report.OverviewSuggestion {
	suggestions := []*report.OverviewSuggestion{}
	for _, group := range a.groups {
		if group.Count <= group.Longer {
			continue
		}
		if group.Has(policy.JobsSucceededTTL) || group.Has(policy.JobsFailedTTL) {
			group.AppliedJob = a.appliedJobIn(group.Namespaces)
		}
		if cronJob := group.Example.CronJob(); cronJob != nil && group.Has(policy.Owners) {
			group.HistoryLimits = in.HistoryLimits(ctx, group.Example.Namespace, cronJob.Name)
		}
		slices.Sort(group.Namespaces)
		suggestions = append(suggestions, group.Describe(in.Values))
	}
	slices.SortFunc(suggestions, func(a, b *report.OverviewSuggestion) int {
		return cmp.Or(b.Objects-a.Objects, slices.Compare(a.Flags, b.Flags))
	})
	return suggestions
}

func (a *overviewSuggester) appliedJobIn(namespaces policy.Globs) *facts.Record {
	for _, name := range slices.Sorted(maps.Keys(a.appliedJobs)) {
		if namespaces.Cover(name) {
			return a.appliedJobs[name]
		}
	}
	return nil
}
