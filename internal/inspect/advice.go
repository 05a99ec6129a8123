package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

// maxAdviceReads bounds how many owners are read only to count what finishedOwners would let go.
const maxAdviceReads = 250

// An adviser finds out what each proposal would do by trying it: it judges the share again with the changed settings.
// So no count can differ from what the policy does.
type adviser struct {
	settings  *policy.Settings
	trials    map[string]*report.Trial // by their changes
	readsLeft int
}

func newAdviser(settings *policy.Settings) *adviser {
	return &adviser{settings, map[string]*report.Trial{}, maxAdviceReads}
}

// try takes one share, and its plan under the settings as they are.
// A filter chooses which advice is given, but the count is still all that following it does.
func (a *adviser) try(share survey.Share, before *policy.Plan) {
	aims, kept := map[*report.Trial][]int{}, keptByCronJobs(before)
	for i, v := range before.Verdicts {
		if !v.IsKept() || !share.Chosen(v.Record) {
			continue
		}
		for _, proposal := range proposalsFor(v, share.Now, kept) {
			id := fmt.Sprint(proposal.Change)
			a.trials[id] = cmp.Or(a.trials[id], proposal)
			aims[a.trials[id]] = append(aims[a.trials[id]], i)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(a.trials)) {
		if t := a.trials[id]; aims[t] != nil {
			count(t, before, a.decide(t, share), aims[t])
		}
	}
}

// decide takes each owner that the trial awaits, and that it can't read, to have finished long ago.
func (a *adviser) decide(t *report.Trial, share survey.Share) *policy.Plan {
	settings, _ := t.Change.Over(*a.settings) // report.Cure has checked it
	if t.Key != policy.FinishedOwners {
		return policy.Decide(share.Snapshot, settings, nil)
	}
	owners := policy.Link(share.Snapshot, settings).OwnersToRead(survey.Everything)
	owners = slices.DeleteFunc(owners, func(o facts.OwnerRef) bool {
		return a.settings.Awaits(o.Kind) || share.OwnerEnds[o].State > facts.Unreadable
	})
	reads := min(len(owners), a.readsLeft)
	a.readsLeft -= reads
	share.ReadOwners(slices.Clone(owners[:reads]))
	share.OwnerEnds = maps.Clone(share.OwnerEnds)
	for _, owner := range owners {
		if share.OwnerEnds[owner].State <= facts.Unreadable {
			share.OwnerEnds[owner], t.AtMost = facts.OwnerEnd{State: facts.OwnerEnded}, true
		}
	}
	return policy.Decide(share.Snapshot, settings, nil)
}

func count(t *report.Trial, before, after *policy.Plan, aims []int) {
	for i, v := range after.Verdicts {
		if !v.Ended() && v.Job != nil { // a Job that has never started is counted, and not its pods
			continue
		}
		switch moveBetween(report.FateOf(before.Verdicts[i]), report.FateOf(v)) {
		case report.Goes, report.Sooner:
			t.Count++
			if _, aimedAt := slices.BinarySearch(aims, i); aimedAt {
				t.Aimed[v.Kind]++
				t.Makers.Add(v.Evidence.MadeBy)
			}
		case report.Stays, report.Later:
			t.Longer++
		}
	}
}

// advice leaves out what would do nothing for its aim, and what would keep more than it lets go.
func (a *adviser) advice() []*report.Advice {
	advice := []*report.Advice{}
	for _, t := range a.trials {
		if t.Aimed != [2]int{} && t.Count > t.Longer {
			advice = append(advice, t.Worded())
		}
	}
	slices.SortFunc(advice, func(a, b *report.Advice) int {
		return cmp.Or(b.Count-a.Count, slices.Compare(a.Flags, b.Flags))
	})
	return advice
}
