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

// earlyDeletion compares the objects with each other, and chooses which to delete before their TTL.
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
	for _, d := range all {
		byKind[d.Kind] = append(byKind[d.Kind], d)
		for _, owner := range d.AwaitedOwners() {
			if !p.OwnerStatuses[owner].State.WasRead() {
				d.addFamilyTo(e.uncertain)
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
	// Sort by the latest start first, and put a success first at a tie. Each failed Job then comes after every Job that
	// could supersede it.
	slices.SortStableFunc(jobs, func(a, b *Decision) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), cmp.Compare(a.Outcome, b.Outcome))
	})
	lastSuccess := map[[2]string]time.Time{}
	for _, job := range jobs {
		cronJob := [2]string{job.Namespace, string(job.CronJob().UID)}
		switch {
		case job.Outcome == facts.Succeeded && !job.FinishedAt.After(e.Now): // A time in the future may be wrong.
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

// apply calls DeletionRule.apply. If only a protected dependent blocks the rule, that becomes the reason for which the
// object is kept.
func (e earlyDeletion) apply(rule *DeletionRule, d *Decision, rationale Rationale) bool {
	blocking := d.protections & rule.BlockedBy &^ setOf(OwnsOthers, DependentWithinAnnotation, OwnsUnexpiredJob)
	if d.IsKept() && rule.matches(d) && blocking == setOf(OwnsProtected) {
		d.Rationale = Rationale{Protection: OwnsProtected, Reason: HeldByPod, Relative: d.protectedDependent}
	}
	return rule.apply(d, rationale)
}

// freeQuota counts the Jobs that were listed, because a quota's own count lags.
func (e earlyDeletion) freeQuota(jobs []*Decision) {
	byNamespace := map[string][]*Decision{}
	for _, job := range jobs {
		byNamespace[job.Namespace] = append(byNamespace[job.Namespace], job)
	}
	for _, name := range slices.Sorted(maps.Keys(byNamespace)) {
		namespace := e.Namespaces[name]
		remaining, limit := e.counted(byNamespace[name]), jobLimit(namespace)
		if limit > 0 { // No deletion makes room in a quota of 0.
			allowed := limit * (100 - e.Settings.QuotaHeadroom) / 100
			excess := Shortfall{"quotaHeadroom", name, len(remaining) - allowed}
			e.trim(&ByQuota, &excess, remaining, facts.Succeeded)
			e.trim(&ByQuota, &excess, remaining, facts.Failed)
			e.report(excess)
		}
		// The threshold must not delete other pods in place of those whose Jobs the quota might have deleted.
		countedTooFew := e.Partial[name] || slices.ContainsFunc(byNamespace[name], e.isUncertain)
		mightDeleteMore := namespace.QuotasUnread || (limit > 0 && countedTooFew)
		for _, job := range remaining {
			if mightDeleteMore && ByQuota.allows(job) {
				job.addFamilyTo(e.uncertain)
			}
		}
	}
}

// jobLimit returns the lowest of a namespace's quotas on Jobs, or 0 if it has none.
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

func (e earlyDeletion) isUncertain(d *Decision) bool { return e.uncertain[d] }

// counted returns the objects that are certain to remain, unless the quota or the threshold deletes them.
func (e earlyDeletion) counted(all []*Decision) []*Decision {
	return slices.DeleteFunc(slices.Clone(all), func(d *Decision) bool { return !d.IsKept() || e.uncertain[d] })
}

// keepUnderThreshold deletes disrupted and succeeded pods until the threshold is met. It never deletes a failed pod to
// make room for those, or for protected pods: a failed pod is deleted only if at least threshold newer failed pods
// remain.
func (e earlyDeletion) keepUnderThreshold(pods []*Decision) {
	remaining := slices.DeleteFunc(e.counted(pods), func(pod *Decision) bool { return pod.Has(LeftOut, NotFinished) })
	excess := Shortfall{"pods.threshold", "", len(remaining) - e.Settings.Threshold}
	// A pod whose Job is deleted without it in this run is evaluated by the next run.
	remaining = slices.DeleteFunc(remaining, func(pod *Decision) bool {
		return pod.Has(StaysWithWaitingJob) &&
			slices.ContainsFunc(pod.jobs, func(job *Decision) bool { return !job.IsKept() })
	})
	e.trim(&ByThreshold, &excess, remaining, facts.Disrupted)
	e.trim(&ByThreshold, &excess, remaining, facts.Succeeded)
	e.trim(&ByThreshold, &excess, e.withoutNewestFailures(remaining), facts.Failed)
	e.report(excess)
}

// withoutNewestFailures returns the pods that are older than the newest threshold failed pods. A protected pod does not
// count as one of those, and neither does a pod whose finish time is in the future.
func (e earlyDeletion) withoutNewestFailures(oldestFirst []*Decision) []*Decision {
	newer := 0
	for i, pod := range slices.Backward(oldestFirst) {
		isUnprotected := pod.protections&ByThreshold.BlockedBy&^setOf(JustFinished) == 0
		if pod.Outcome == facts.Failed && isUnprotected && !pod.FinishedAt.After(e.Now) {
			newer++
		}
		if newer == e.Settings.Threshold {
			return oldestFirst[:i]
		}
	}
	return nil
}

// trim deletes objects of one outcome, the oldest first, until there is no excess.
func (e earlyDeletion) trim(rule *DeletionRule, excess *Shortfall, oldestFirst []*Decision, outcome facts.Outcome) {
	for _, d := range oldestFirst {
		if excess.Excess > 0 && d.Outcome == outcome && e.apply(rule, d, Rationale{Key: excess.Setting}) {
			excess.Excess--
		}
	}
}

func (e earlyDeletion) report(excess Shortfall) {
	if excess.Excess > 0 {
		e.Shortfalls = append(e.Shortfalls, excess)
	}
}
