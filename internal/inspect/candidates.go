package inspect

import (
	"maps"
	"slices"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/fairqueue"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/suggest"
)

// This file chooses which suggestions "overview" shows. In contrast, "explain" shows a suggestion for any object.

const (
	// A CronJob that keeps at most longHistory Jobs needs no suggestion.
	longHistory = 10
	// manyJobPods is the least number of pods in a namespace for which we suggest deleting pods before their Jobs.
	manyJobPods = 100
)

// groupCandidates returns the indexes of the decisions whose suggestion is worth showing. They are grouped by the ID of
// the suggestion and then by namespace, with the largest namespace first.
func groupCandidates(plan *policy.Plan, suggestions []*suggest.Suggestion) map[string][][]int {
	histories := map[facts.UID]int{}
	for _, v := range plan.Decisions {
		if v.Has(policy.CronJobHistory) {
			histories[v.CronJob().UID]++
		}
	}
	indexesByID, ids := map[string][]int{}, map[*suggest.Suggestion]string{}
	for i, s := range suggestions {
		isNotWorthShowing := func(step suggest.Step) bool {
			return !isWorthShowing(step, plan.Decisions[i], plan, histories)
		}
		if s == nil || slices.ContainsFunc(s.Steps, isNotWorthShowing) {
			continue
		}
		if ids[s] == "" {
			ids[s] = s.ID()
		}
		indexesByID[ids[s]] = append(indexesByID[ids[s]], i)
	}
	candidates := map[string][][]int{}
	for id, all := range indexesByID {
		candidates[id] = fairqueue.ByNamespace(all, func(i int) string { return plan.Decisions[i].Namespace })
		if suggestions[all[0]].Has(policy.PodsStayWithJob) {
			candidates[id] = slices.DeleteFunc(candidates[id], func(indexes []int) bool { return len(indexes) < manyJobPods })
		}
		slices.SortStableFunc(candidates[id], func(a, b []int) int { return len(b) - len(a) })
	}
	maps.DeleteFunc(candidates, func(_ string, byNamespace [][]int) bool { return len(byNamespace) == 0 })
	return candidates
}

func isWorthShowing(step suggest.Step, v *policy.Decision, plan *policy.Plan, histories map[facts.UID]int) bool {
	if v.IsOverridden(step.Key) { // Someone has chosen that value for these very objects.
		return false
	}
	switch step.Key {
	case policy.Owners, policy.FinishedOwners:
		kind := catalog.Kind(step.Value)
		if kind == facts.CronJobOwner {
			return v.Has(policy.CronJobHistory) && histories[v.CronJob().UID] > longHistory
		}
		return !step.Overrules || catalog.Find(kind).Risk != ""
	case policy.JobsPendingTTL:
		return v.Kind == facts.Job && obstacleSource(v, plan.Now) != nil
	case policy.PodsPendingTTL: // A ReplicaSet would only create another pod that can't start.
		return len(v.Owners) == 0 && obstacleSource(v, plan.Now) != nil
	case policy.MaxTTL:
		return step.Value == suggest.Week.String() && v.Job == nil
	case policy.DeployTools:
		return step.Value == catalog.Hooks
	case policy.JobsSupersededTTL, policy.PodsStayWithJob:
		return true
	default:
		return !step.Overrules
	}
}
