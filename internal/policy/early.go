package policy

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// minAge is how long the quota and the threshold leave an object, so that whoever waits for it sees it end.
const minAge = 5 * time.Minute

// Shortfall is a quota or threshold that a run can't meet with what it may take.
type Shortfall struct {
	Setting   Key
	Namespace string // empty for the threshold
	Excess    int    // how many more objects would have to go
}

// early looks at the verdicts together, and makes more objects due than their clocks do.
type early struct {
	*Plan
	all        []*Verdict
	snapshot   Snapshot
	settings   *Settings
	now        time.Time
	notCounted map[*Verdict]bool
	// uncertain holds the namespaces in which some Jobs are not counted, so that the quota may take too few.
	uncertain map[string]bool
}

func newEarly(p *Plan, all []*Verdict, snapshot Snapshot, settings *Settings, now time.Time) early {
	e := early{p, all, snapshot, settings, now, map[*Verdict]bool{}, map[string]bool{}}
	for _, v := range all {
		if v.hasUnreadOwner {
			e.setAside(v)
		}
	}
	return e
}

// setAside makes later steps neither count nor take the family of an object that might
// have been due. Otherwise a run that knows less would delete something else in its place.
func (e early) setAside(v *Verdict) {
	e.uncertain[v.Namespace] = true
	for queue := []*Verdict{v}; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !e.notCounted[v] {
			e.notCounted[v] = true
			queue = append(append(queue, v.children...), v.parents...)
		}
	}
}

// supersede takes a CronJob's failed Job once a later run has succeeded.
func (e early) supersede(jobs []*Verdict) {
	if !e.settings.Supersedes() {
		return
	}
	// With the latest start first, and a success first at a tie, each Job follows all that could supersede it.
	jobs = slices.Clone(jobs)
	slices.SortStableFunc(jobs, func(x, y *Verdict) int {
		return cmp.Or(y.Started.Compare(x.Started), cmp.Compare(x.Outcome, y.Outcome))
	})
	lastSuccess := map[[2]string]time.Time{}
	for _, job := range jobs {
		cronJob := job.CronJob()
		if cronJob == nil {
			continue
		}
		ttl := job.Effective.Jobs.SupersededTTL
		key, due := [2]string{job.Namespace, string(cronJob.UID)}, job.Finished.Add(time.Duration(ttl))
		switch {
		case job.Finished.After(e.now): // a time in the future may be wrong, and shows nothing yet
		case job.Outcome == Succeeded && job.Finished.After(lastSuccess[key]):
			lastSuccess[key] = job.Finished
		case job.Outcome != Failed || ttl == Never || !e.supersedable(job) || due.After(e.now):
		case lastSuccess[key].After(job.Finished):
			e.condemn(job, Ruling{Reason: Superseded, Key: JobsSupersededTTL, TTL: ttl, Due: due})
		case e.snapshot.Partial[job.Namespace]: // the success may be in another part of the namespace
			e.setAside(job)
		}
	}
}

// supersedable reports whether only its CronJob keeps a Job or, with CronJob.batch in owners, only a setting.
func (e early) supersedable(job *Verdict) bool {
	onSettings := (job.Reason == Waiting || job.Reason == NeverDue) && job.Source == FromSettings
	return (job.IsHistory() || onSettings) && !e.annotated(job)
}

// makeRoom counts the Jobs that were listed, because a quota's own count lags.
func (e early) makeRoom(jobs []*Verdict) {
	if e.settings.QuotaHeadroom == 0 {
		return
	}
	staying := map[string][]*Verdict{}
	for _, job := range jobs {
		if job.IsKept() && !e.notCounted[job] {
			staying[job.Namespace] = append(staying[job.Namespace], job)
		}
	}
	// A Job's own pods are part of it, whatever their outcome, unless an annotation covers them.
	spared := ownersOf(e.all, func(v *Verdict) bool {
		if v.Job != nil {
			return v.IsKept() && v.Ended() && e.annotated(v)
		}
		return e.worthKeeping(v)
	})
	for _, namespace := range slices.Sorted(maps.Keys(staying)) {
		quota := e.snapshot.JobQuotas[namespace]
		if quota > 0 { // no deletion makes room in a quota of 0
			allowed := quota * (100 - int(e.settings.QuotaHeadroom)) / 100
			t := trim{e, Ruling{Reason: Quota, Key: "quotaHeadroom"}, spared, len(staying[namespace]) - allowed}
			t.take(staying[namespace], Succeeded, Failed)
			t.reportShortfall(namespace)
		}
		countedTooFew := quota > 0 && (e.snapshot.Partial[namespace] || e.uncertain[namespace])
		if !countedTooFew && !e.snapshot.QuotasUnread[namespace] {
			continue
		}
		for _, job := range staying[namespace] {
			if job.IsKept() && job.waitsOnSettings() {
				e.setAside(job)
			}
		}
	}
}

// keepUnderThreshold takes disrupted and succeeded pods, the noise, until the threshold is met. It spends no failure
// to make room for those, or for what is protected: a failed pod goes only where as many newer ones as the threshold
// would remain.
func (e early) keepUnderThreshold(pods []*Verdict) {
	allowed := int(e.settings.Pods.Threshold)
	if allowed == 0 {
		return
	}
	staying := slices.DeleteFunc(slices.Clone(pods), func(pod *Verdict) bool {
		return !pod.IsKept() || !pod.Ended() || pod.Reason == OutOfScope || pod.Reason == Unfinished || e.notCounted[pod]
	})
	t := trim{e, Ruling{Reason: Threshold, Key: "pods.threshold"}, ownersOf(e.all, e.worthKeeping), len(staying) - allowed}
	t.take(staying, Disrupted, Succeeded)

	older := staying
	for newer := 0; newer < allowed && len(older) > 0; older = older[:len(older)-1] {
		pod := older[len(older)-1]
		wouldRemain := pod.Outcome == Failed && !pod.Finished.After(e.now)
		if wouldRemain && t.mayTake(pod) && e.holders[pod] == nil {
			newer++
		}
	}
	t.take(older, Failed)
	t.reportShortfall("")
}

// trim takes objects before their time, until no more than a limit would remain.
type trim struct {
	early
	ruling Ruling
	spared map[*Verdict]*Verdict // the owners of what is worth keeping
	excess int
}

// take goes through the outcomes in their order, and stops as soon as enough has gone.
func (t *trim) take(oldestFirst []*Verdict, outcomes ...Outcome) {
	for _, outcome := range outcomes {
		for _, v := range oldestFirst {
			if t.excess <= 0 || v.Outcome != outcome || !t.mayTake(v) || t.young(v) {
				continue
			}
			for _, gone := range t.condemn(v, t.ruling) {
				if gone.Kind == v.Kind && gone.Ended() && !gone.Finished.IsZero() { // only those were counted
					t.excess--
				}
			}
		}
	}
}

// mayTake reports whether only the settings, or a CronJob's history, stand between an object and its deletion.
func (t *trim) mayTake(v *Verdict) bool {
	if !v.IsKept() || v.guarded || t.annotated(v) {
		return false
	}
	// What is held is left to condemn, which says so.
	if t.spared[v] != nil && t.holders[v] == nil {
		return false
	}
	if v.Reason != WithJob {
		return v.waitsOnSettings()
	}
	for job := range v.jobs() {
		if !job.waitsOnSettings() && !job.IsHistory() {
			return false
		}
	}
	return true
}

func (t *trim) reportShortfall(namespace string) {
	if t.excess > 0 {
		t.Shortfalls = append(t.Shortfalls, Shortfall{t.ruling.Key, namespace, t.excess})
	}
}

// worthKeeping reports whether an object must not go early just because its owner does.
func (e early) worthKeeping(v *Verdict) bool {
	return v.IsKept() && v.Ended() && (v.Outcome == Failed || e.young(v) || e.annotated(v))
}

func (e early) young(v *Verdict) bool { return e.now.Sub(v.ClockStart()) < minAge }

// annotated reports whether a TTL annotation covers the object: its own, its namespace's or its Job's.
func (e early) annotated(v *Verdict) bool {
	namespace := e.snapshot.Namespaces[v.Namespace].Marks
	covers := func(m Marks, r *Record) bool {
		_, key := m.annotation(r)
		return key != ""
	}
	for job := range v.owningJobs() {
		// A Job's failed-ttl is for its failed attempts too, even where the Job has succeeded.
		if covers(job.marks(), v.Record) || covers(job.marks(), job.Record) || covers(namespace, job.Record) {
			return true
		}
	}
	return covers(v.marks(), v.Record) || covers(namespace, v.Record)
}
