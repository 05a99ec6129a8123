package policy

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/facts"
)

// Shortfall is a quota or threshold that a run can't meet, because too few objects may be deleted.
type Shortfall struct {
	Setting   Key
	Namespace string // empty for the threshold
	Excess    int    // how many more objects would have to be deleted
}

// earlyDeletion looks at the verdicts together, and chooses what to delete before its TTL.
type earlyDeletion struct {
	*Plan
	// uncertain has the objects that a run with complete information might have deleted, with their families. They are
	// neither counted nor deleted. Otherwise a run with less information would delete something else in their place.
	uncertain map[*Decision]bool
}

// deleteEarly applies the three settings that delete early. all must be sorted with the oldest object first.
func deleteEarly(p *Plan, all []*Decision) {
	e := earlyDeletion{p, map[*Decision]bool{}}
	var byKind [2][]*Decision
	for _, v := range all {
		byKind[v.Kind] = append(byKind[v.Kind], v)
		for _, owner := range v.AwaitedOwners() {
			if !p.OwnerStatuses[owner].State.WasRead() {
				v.addFamilyTo(e.uncertain)
			}
		}
	}
	e.supersede(byKind[facts.Job])
	if p.Settings.QuotaHeadroom > 0 {
		e.freeQuota(byKind[facts.Job])
	}
	if p.Settings.Threshold > 0 {
		e.keepUnderThreshold(byKind[facts.Pod])
	}
}

// supersede deletes a CronJob's failed Job once another of its Jobs has succeeded that started no earlier and finished
// later.
func (e earlyDeletion) supersede(jobs []*Decision) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *Decision) bool { return job.CronJob() == nil })
	// With the latest start first, and a success first at a tie, each Job follows all that could supersede it.
	slices.SortStableFunc(jobs, func(a, b *Decision) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), cmp.Compare(a.Outcome, b.Outcome))
	})
	lastSuccess := map[[2]string]time.Time{}
	for _, job := range jobs {
		cronJob := [2]string{job.Namespace, string(job.CronJob().UID)}
		switch {
		case job.Outcome == facts.Succeeded && !job.FinishedAt.After(e.Now): // a time in the future may be wrong
			lastSuccess[cronJob] = facts.Later(lastSuccess[cronJob], job.FinishedAt)
		case lastSuccess[cronJob].After(job.FinishedAt):
			timer := job.supersededTimer()
			e.apply(&BySuperseding, job, timer)
			if job.IsKept() && job.Outcome == facts.Failed && job.protections&BySuperseding.BlockedBy == 0 {
				job.Superseded = new(timer)
			}
		case e.Partial[job.Namespace] && BySuperseding.allows(job): // The successful Job may be in another batch.
			job.addFamilyTo(e.uncertain)
		}
	}
}

// apply is DeletionRule.apply. Where only a dependent stands in the way, that becomes the reason for which the object
// stays.
func (e earlyDeletion) apply(rule *DeletionRule, v *Decision, rationale Rationale) bool {
	blocking := v.protections & rule.BlockedBy &^ setOf(OwnsOthers, DependentWithinAnnotation, OwnsUnexpiredJob)
	if v.IsKept() && rule.matches(v) && blocking == setOf(OwnsProtected) {
		v.Rationale = Rationale{Protection: OwnsProtected, Reason: HeldByPod, Relative: v.protectedDependent}
	}
	return rule.apply(v, rationale)
}

// freeQuota counts the Jobs that were listed, because a quota's own count lags.
func (e earlyDeletion) freeQuota(jobs []*Decision) {
	byNamespace := map[string][]*Decision{}
	for _, job := range jobs {
		byNamespace[job.Namespace] = append(byNamespace[job.Namespace], job)
	}
	for _, name := range slices.Sorted(maps.Keys(byNamespace)) {
		staying, limit := e.counted(byNamespace[name]), jobLimit(e.Namespaces[name])
		if limit > 0 { // no deletion makes room in a quota of 0
			excess := Shortfall{"quotaHeadroom", name, len(staying) - limit*(100-e.Settings.QuotaHeadroom)/100}
			e.trim(&ByQuota, &excess, staying, facts.Succeeded)
			e.trim(&ByQuota, &excess, staying, facts.Failed)
			e.report(excess)
		}
		// The threshold must not delete other pods in place of those whose Jobs the quota might have deleted.
		countedTooFew := e.Partial[name] || slices.ContainsFunc(byNamespace[name], e.isUncertain)
		for _, job := range staying {
			if (e.Namespaces[name].QuotasUnread || (limit > 0 && countedTooFew)) && ByQuota.allows(job) {
				job.addFamilyTo(e.uncertain)
			}
		}
	}
}

// jobLimit is the tightest of a namespace's quotas on Jobs, or 0.
func jobLimit(ns *facts.Namespace) int {
	var limits []int
	for _, quota := range ns.Quotas {
		if quota.Kind == facts.Job {
			limits = append(limits, quota.Hard)
		}
	}
	if limits == nil {
		return 0
	}
	return slices.Min(limits)
}

func (e earlyDeletion) isUncertain(v *Decision) bool { return e.uncertain[v] }

// counted returns those that are sure to stay, unless they are chosen now.
func (e earlyDeletion) counted(all []*Decision) []*Decision {
	return slices.DeleteFunc(slices.Clone(all), func(v *Decision) bool { return !v.IsKept() || e.uncertain[v] })
}

// keepUnderThreshold deletes disrupted and succeeded pods until the threshold is met. It never deletes a failed pod to
// make room for those, or for protected pods: a failed pod is deleted only if at least threshold newer failed pods
// remain.
func (e earlyDeletion) keepUnderThreshold(pods []*Decision) {
	staying := slices.DeleteFunc(e.counted(pods), func(pod *Decision) bool { return pod.Has(LeftOut, NotFinished) })
	excess := Shortfall{"pods.threshold", "", len(staying) - e.Settings.Threshold}
	// A pod whose Job is deleted without it in this run is evaluated by the next run.
	staying = slices.DeleteFunc(staying, func(pod *Decision) bool {
		return pod.Has(StaysWithWaitingJob) &&
			slices.ContainsFunc(pod.jobs, func(job *Decision) bool { return !job.IsKept() })
	})
	e.trim(&ByThreshold, &excess, staying, facts.Disrupted)
	e.trim(&ByThreshold, &excess, staying, facts.Succeeded)

	for newer := 0; newer < e.Settings.Threshold && len(staying) > 0; staying = staying[:len(staying)-1] {
		pod := staying[len(staying)-1]
		unprotected := pod.protections&ByThreshold.BlockedBy&^setOf(JustFinished) == 0
		if pod.Outcome == facts.Failed && unprotected && !pod.FinishedAt.After(e.Now) {
			newer++
		}
	}
	e.trim(&ByThreshold, &excess, staying, facts.Failed)
	e.report(excess)
}

// trim deletes objects of one outcome, the oldest first, until there is no excess.
func (e earlyDeletion) trim(rule *DeletionRule, excess *Shortfall, oldestFirst []*Decision, outcome facts.Outcome) {
	for _, v := range oldestFirst {
		if excess.Excess > 0 && v.Outcome == outcome && e.apply(rule, v, Rationale{Key: excess.Setting}) {
			excess.Excess--
		}
	}
}

func (e earlyDeletion) report(excess Shortfall) {
	if excess.Excess > 0 {
		e.Shortfalls = append(e.Shortfalls, excess)
	}
}
