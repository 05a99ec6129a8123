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

// beyond looks at the verdicts together, and makes more objects due than their clocks do.
type beyond struct {
	*Plan
	snapshot Snapshot
	settings Settings
	now      time.Time
}

// supersede takes a CronJob's failed Job once a later run has succeeded.
func (b beyond) supersede(jobs []*Verdict) {
	ttl := b.settings.Jobs.SupersededTTL
	if ttl == Never {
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
		key, due := [2]string{job.Namespace, string(cronJob.UID)}, job.Finished.Add(time.Duration(ttl))
		switch {
		case job.Outcome == Succeeded && job.Finished.After(lastSuccess[key]):
			lastSuccess[key] = job.Finished
		case job.Outcome == Failed && job.IsHistory() && lastSuccess[key].After(job.Finished) && !due.After(b.now) && !b.annotated(job):
			b.condemn(job, Ruling{Reason: Superseded, Key: "jobs.supersededTTL", TTL: ttl, Due: due})
		}
	}
}

// makeRoom counts the Jobs that were listed, because a quota's own count lags.
func (b beyond) makeRoom(jobs []*Verdict) {
	if b.settings.QuotaHeadroom == 0 {
		return
	}
	staying := map[string][]*Verdict{}
	for _, job := range jobs {
		if !job.IsDue() {
			staying[job.Namespace] = append(staying[job.Namespace], job)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(staying)) {
		// No deletion makes room in a quota of 0.
		if quota := b.snapshot.JobQuotas[namespace]; quota > 0 {
			allowed := quota * (100 - int(b.settings.QuotaHeadroom)) / 100
			b.trim(staying[namespace], allowed, Ruling{Reason: Quota, Key: "quotaHeadroom"}, namespace)
		}
	}
}

func (b beyond) keepUnderThreshold(pods []*Verdict) {
	if b.settings.Pods.Threshold == 0 {
		return
	}
	staying := slices.DeleteFunc(slices.Clone(pods), func(pod *Verdict) bool {
		return !pod.IsKept() || pod.Reason == OutOfScope || pod.Reason == Unfinished
	})
	b.trim(staying, int(b.settings.Pods.Threshold), Ruling{Reason: Threshold, Key: "pods.threshold"}, "")
}

// trim takes just enough to leave the allowed number: noise before evidence, and oldest first.
func (b beyond) trim(oldestFirst []*Verdict, allowed int, ruling Ruling, namespace string) {
	excess := len(oldestFirst) - allowed
	for _, outcome := range []Outcome{Disrupted, Succeeded, Failed} {
		for _, v := range oldestFirst {
			if excess > 0 && v.Outcome == outcome && b.expendable(v) && b.condemn(v, ruling) {
				excess--
			}
		}
	}
	if excess > 0 {
		b.Shortfalls = append(b.Shortfalls, Shortfall{ruling.Key, namespace, excess})
	}
}

// expendable reports whether only the settings, or a CronJob's history, stand between an object and its deletion.
func (b beyond) expendable(v *Verdict) bool {
	onSettings := func(v *Verdict) bool { return v.Reason == Waiting && v.Source == FromSettings }
	onlyWaiting := onSettings(v) || (v.Reason == WithJob && (onSettings(v.Job) || v.Job.IsHistory()))
	return onlyWaiting && b.now.Sub(v.clockStart()) >= minAge && !b.annotated(v)
}

// annotated reports whether a TTL annotation applies to the object or to its Job.
func (b beyond) annotated(v *Verdict) bool {
	_, own := v.marks().annotation(v.Record)
	_, inherited := b.snapshot.Namespaces[v.Namespace].Marks.annotation(v.Record)
	return own != "" || inherited != "" || (v.Job != nil && b.annotated(v.Job))
}
