package inspect

import (
	"slices"
	"time"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

const (
	week = facts.TTL(7 * 24 * time.Hour)
	// A CronJob that keeps no more than longHistory Jobs is tidy enough.
	longHistory = 10
)

// keptByCronJobs counts each CronJob's Jobs.
func keptByCronJobs(plan *policy.Plan) map[facts.UID]int {
	kept := map[facts.UID]int{}
	for _, v := range plan.Verdicts {
		if v.Has(policy.CronJobHistory) {
			kept[v.CronJob().UID]++
		}
	}
	return kept
}

// proposalsFor has what it would take to let an object go. That is nothing that makes a known controller run something
// again, and changes no TTL setting but one that is never.
func proposalsFor(v *policy.Verdict, now time.Time, keptByCronJobs map[facts.UID]int) (all []*report.Trial) {
	if v.Has(policy.CronJobHistory) && v.Outcome == facts.Failed && v.Rules.TTL(policy.JobsSupersededTTL) == facts.Never {
		all = append(all, propose(config.Entry{policy.JobsSupersededTTL: "1h"}))
	}
	change, owner := config.Entry{}, catalog.Kind("")
	for _, stop := range v.Stops() {
		cure, advisable := report.Cure(v, stop), false
		switch stop.Protection {
		case policy.SettingsTTLRuns:
			advisable = true
		case policy.NoTTL:
			advisable = v.Kind == facts.Job
		case policy.OwnTTLRuns, policy.InheritedAnnotationRuns:
			if stop.TTL > week && v.Rules.TTL(policy.MaxTTL) == facts.Never && len(change) == 0 {
				return append(all, propose(config.Entry{policy.MaxTTL: "7d"}))
			}
		case policy.NotFinished:
			// A ReplicaSet would only make another pod that can't start.
			advisable = v.NeverStartedBy() != nil && stuckBy(v, now) != nil && (v.Kind == facts.Job || len(v.Owners) == 0)
		case policy.CronJobHistory:
			advisable, owner = keptByCronJobs[stop.Owner.UID] > longHistory, stop.Owner.Kind
		case policy.Needed:
			if stop.Owner != nil { // and not a deploy tool
				owner = stop.Owner.Kind
				advisable = cure != nil && catalog.Find(owner).Class != catalog.Unknown
			}
		default:
		}
		if !advisable {
			return all
		}
		change.Add(cure)
	}
	// No flag or top-level value reaches what an override sets.
	if len(change) == 0 || slices.ContainsFunc(change.Keys(), v.IsOverridden) {
		return all
	}
	trial := propose(change)
	trial.Owner = owner
	return append(all, trial)
}

// propose takes a change to be about its owners, if it has any.
func propose(change config.Entry) *report.Trial {
	keys := change.Keys()
	about := keys[max(slices.IndexFunc(keys, policy.Key.IsList), 0)]
	return &report.Trial{Advice: report.Advice{Change: change}, Key: about, Makers: report.Counts{}}
}
