package policy

import (
	"slices"
	"strings"
	"time"
)

// The TTLs that advice proposes.
const (
	advisedJobTTL        = TTL(7 * day)
	advisedSupersededTTL = TTL(time.Hour)
)

const (
	rerunRisk = "A tool that we don't know may run a missing Job again."
	logsRisk  = "The logs go too."
)

// Change is a setting and the value to give it.
type Change struct {
	Key   Key
	Value string
}

// Advice is a change of settings, and what it would do.
type Advice struct {
	Changes []Change
	// About follows "12 Jobs" in a sentence.
	About, Risk string
	// Count is how many more objects of each Kind would be due, or waiting on a TTL.
	Count [2]int
	// Aimed is how many of those the advice is meant for. The others are taken along.
	Aimed int
}

// proposal is advice that has not been counted yet.
type proposal struct {
	Advice
	settings Settings
	aimsAt   func(*Verdict) bool
}

// Advise counts what each proposal would let go, by judging the snapshot again. The counts of shares add up.
func Advise(plan *Plan, snapshot Snapshot, settings Settings, now time.Time) (advice []Advice) {
	for _, p := range proposals(settings) {
		if !slices.ContainsFunc(plan.Verdicts, p.bearsOn) {
			continue
		}
		for i, after := range Decide(snapshot, p.settings, now).Verdicts {
			before := &plan.Verdicts[i]
			if before.IsKept() && after.Outcome != NotFinished && (!after.IsKept() || (after.Reason == Waiting && before.Reason != Waiting)) {
				if p.Count[after.Kind]++; p.aimsAt(before) {
					p.Aimed++
				}
			} else if (before.Reason == Threshold || before.Reason == Quota) && after.IsKept() {
				p.Count[after.Kind]-- // others have made room in its place
			}
		}
		if p.Count != [2]int{} {
			advice = append(advice, p.Advice)
		}
	}
	return advice
}

// bearsOn saves judging a share again where a proposal can change nothing in it.
func (p proposal) bearsOn(v Verdict) bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return v.Reason == NeverDue && v.Key == c.Key }) ||
		(v.Claimant != nil && p.settings.allows(v.Claimant.Kind)) || p.aimsAt(&v)
}

// proposals has nothing that makes a known controller run something again, and shortens no TTL but never.
func proposals(settings Settings) (all []proposal) {
	var jobTTLs []proposal
	for _, outcome := range []Outcome{Succeeded, Failed} {
		ttl, key := settings.ttl(&Record{Kind: Job, Outcome: outcome})
		if ttl != Never {
			continue
		}
		p := proposal{
			Advice{Changes: []Change{{key, advisedJobTTL.String()}}, About: "that " + outcome.String() + " with no TTL", Risk: rerunRisk},
			settings, func(v *Verdict) bool { return v.Reason == NeverDue && v.Key == key },
		}
		if outcome == Succeeded {
			p.settings.Jobs.SucceededTTL = advisedJobTTL
		} else {
			p.settings.Jobs.FailedTTL = advisedJobTTL
		}
		jobTTLs = append(jobTTLs, p)
	}
	all = slices.Clone(jobTTLs)

	for _, kind := range knownOwners[disposable] {
		if settings.allows(kind) {
			continue
		}
		owners := append(slices.Clone(settings.Owners), kind)
		// keptBy tells what only that owner keeps from a Job that also lacks the TTL with that key.
		keptBy := func(lacks Key) func(*Verdict) bool {
			return func(v *Verdict) bool {
				ttl, key := settings.ttl(v.Record)
				return v.Claimant != nil && v.Claimant.Kind == kind && (key == lacks || (lacks == "" && ttl != Never))
			}
		}
		add := func(p proposal) {
			p.settings.Owners, p.Changes = owners, append(slices.Clone(p.Changes), Change{"owners", owners.String()})
			all = append(all, p)
		}
		add(proposal{Advice{About: "that " + kind.Short() + "s have left", Risk: logsRisk}, settings, keptBy("")})
		for _, p := range jobTTLs {
			p.About, p.aimsAt = p.About+", counting those of "+kind.Short()+"s", keptBy(p.Changes[0].Key)
			add(p)
		}
	}

	if settings.Jobs.SupersededTTL == Never {
		settings.Jobs.SupersededTTL = advisedSupersededTTL
		all = append(all, proposal{
			Advice{Changes: []Change{{"jobs.supersededTTL", advisedSupersededTTL.String()}}, About: "that failed before a later run of the same CronJob succeeded", Risk: logsRisk},
			settings, func(v *Verdict) bool { return v.Outcome == Failed && v.CronJob() != nil },
		})
	}
	return all
}

func (o OwnerKinds) String() string {
	names := make([]string, len(o))
	for i, kind := range o {
		names[i] = string(kind)
	}
	return strings.Join(names, ",")
}
