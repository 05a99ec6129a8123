package policy

import (
	"cmp"
	"slices"
	"time"
)

// Plan is the verdict on every record. Dry runs, real runs and explain all work from it.
type Plan struct {
	Verdicts   []Verdict  // one per record, in the records' order
	Due        []*Verdict // what to delete, in order
	Shortfalls []Shortfall

	pods map[*Verdict][]*Verdict // by Job
}

// PodsOf returns a Job's pods, oldest first.
func (p *Plan) PodsOf(job *Verdict) []*Verdict { return p.pods[job] }

// Decide judges every record. It changes none of its arguments.
func Decide(snapshot Snapshot, settings Settings, now time.Time) *Plan {
	p := &Plan{Verdicts: make([]Verdict, len(snapshot.Records)), pods: map[*Verdict][]*Verdict{}}
	for i, r := range snapshot.Records {
		p.Verdicts[i].Record = r
	}
	jobs, pods := p.ofKind(Job), p.ofKind(Pod)
	p.link(jobs, pods)

	// Jobs are judged first, because a pod's verdict depends on its Job's.
	s := &subject{settings: &settings, now: now}
	for _, v := range slices.Concat(jobs, pods) {
		s.Verdict, s.own, s.job, s.namespace = v, v.marks(), Marks{}, snapshot.Namespaces[v.Namespace]
		if v.Job != nil {
			s.job = v.Job.marks()
		}
		v.Ruling = s.judge()
	}
	for _, job := range jobs {
		if job.IsDue() {
			p.condemn(job, job.Ruling)
		}
	}

	b := beyond{p, snapshot, settings, now}
	b.supersede(jobs)
	b.makeRoom(jobs)
	b.keepUnderThreshold(pods)

	p.Due = append(takeTurns(jobs), takeTurns(pods)...)
	return p
}

// ofKind returns the verdicts of one kind, oldest first.
func (p *Plan) ofKind(kind Kind) (verdicts []*Verdict) {
	for i := range p.Verdicts {
		if v := &p.Verdicts[i]; v.Kind == kind {
			verdicts = append(verdicts, v)
		}
	}
	slices.SortFunc(verdicts, func(a, b *Verdict) int {
		if c := a.Finished.Compare(b.Finished); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return verdicts
}

// link matches pods to Jobs by UID, since a Job's name can be used again.
func (p *Plan) link(jobs, pods []*Verdict) {
	byUID := make(map[UID]*Verdict, len(jobs))
	for _, job := range jobs {
		byUID[job.UID] = job
	}
	for _, pod := range pods {
		if job := byUID[pod.jobUID()]; job != nil && job.Namespace == pod.Namespace {
			pod.Job = job
			p.pods[job] = append(p.pods[job], pod)
		}
	}
}

// condemn makes an object due, and every Job that is due has passed it. Deleting a Job
// deletes its pods, so a pod that must stay saves its Job, and the others go with it.
func (p *Plan) condemn(v *Verdict, ruling Ruling) bool {
	pods := p.pods[v]
	if i := slices.IndexFunc(pods, (*Verdict).holdsJob); i >= 0 {
		v.Ruling = Ruling{Reason: HeldByPod, Holder: pods[i].Record}
		return false
	}
	v.Ruling = ruling
	for _, pod := range pods {
		if pod.Reason != Terminating && pod.Outcome != NotFinished {
			pod.Ruling = Ruling{Reason: WithJob}
		}
	}
	return true
}

// takeTurns picks what is due, one object from each namespace in each round, so
// that a run which is cut short has been fair to all. The input is oldest first.
func takeTurns(verdicts []*Verdict) []*Verdict {
	var rounds [][]*Verdict
	next := map[string]int{}
	for _, v := range verdicts {
		if !v.IsDue() {
			continue
		}
		round := next[v.Namespace]
		next[v.Namespace]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], v)
	}
	return slices.Concat(rounds...)
}
