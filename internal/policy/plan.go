package policy

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/facts"
)

// A Snapshot is the input of Decide: whole families of pods and Jobs, with their namespaces and owners. A family is a
// set of pods and Jobs that ownerReferences connect.
type Snapshot struct {
	// Now is the time at which the records are evaluated. It is before the first of them was read.
	Now     time.Time
	Records []*facts.Record
	// Namespaces has the namespace of each record.
	Namespaces map[string]*facts.Namespace
	// Partial is true for each namespace of which Records has only some families.
	Partial map[string]bool
	// OwnerStatuses has the owners that were read to see whether they have finished.
	OwnerStatuses map[facts.OwnerRef]facts.OwnerStatus
}

// A Request describes the objects that a person has selected with pod-cleanup delete.
type Request struct {
	Chosen    func(*facts.Record) bool
	OlderThan facts.TTL
	// Labels is the selector of -l, or nil. A pod whose labels contradict it protects its Job.
	Labels labels.Selector
}

// A Plan has the decision about every record. Every command works from one.
type Plan struct {
	Snapshot
	Decisions  []*Decision // one for each record, in the records' order
	ToDelete   []*Decision // the objects that get a DELETE: Jobs before pods, and the oldest first
	Shortfalls []Shortfall

	// Settings and Request are those that Decide was given. Request is nil for a run.
	Settings *Settings
	Request  *Request
}

// settleTime is how long we trust a finished Job's count of active pods. Before Kubernetes 1.31, a Job could fail while
// its pods were shutting down, and the count was then never updated.
const settleTime = 10 * time.Minute

// Decide evaluates every record: for the request, or for a run if request is nil. It changes none of its arguments.
func Decide(snapshot Snapshot, settings *Settings, request *Request) *Plan {
	p := Link(snapshot, settings)
	p.Request = request
	// Jobs come first, because a pod's protections depend on its Job's.
	all := slices.Clone(p.Decisions)
	slices.SortFunc(all, func(a, b *Decision) int {
		byAge := cmp.Or(cmp.Compare(a.Kind, b.Kind), a.FinishedAt.Compare(b.FinishedAt))
		return cmp.Or(byAge, cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	findDependents(all)
	for _, d := range all {
		d.findProtections()
	}
	for _, d := range all {
		if rule := d.usualRule(); rule.allows(d) {
			rule.apply(d, d.lastTimer())
		}
	}
	if request == nil {
		deleteEarly(p, all)
	}
	p.ToDelete = slices.DeleteFunc(all, func(d *Decision) bool { return !d.IsDue() })
	return p
}

// OwnersToRead lists the owners in finishedOwners that can affect the families of the chosen records. Each owner is
// listed once.
func (p *Plan) OwnersToRead(chosen func(*facts.Record) bool) (owners []facts.OwnerRef) {
	relevant, listed := map[*Decision]bool{}, map[facts.OwnerRef]bool{}
	for _, d := range p.Decisions {
		if chosen(d.Record) {
			d.addFamilyTo(relevant)
		}
	}
	for _, d := range p.Decisions {
		for _, owner := range d.AwaitedOwners() {
			if relevant[d] && !listed[owner] {
				listed[owner] = true
				owners = append(owners, owner)
			}
		}
	}
	return owners
}

func (d *Decision) findProtections() {
	for p, find := range finders {
		if len(find(d)) > 0 {
			d.protections |= setOf(Protection(p))
		}
	}
	if blockers := d.Blockers(); len(blockers) > 0 {
		d.Rationale = blockers[0]
	}
}

// Link is the first step of Decide. It finds each record's settings, family and outcome, but decides nothing. That is
// enough to say which owners have to be read.
func Link(snapshot Snapshot, settings *Settings) *Plan {
	p := &Plan{Snapshot: snapshot, Settings: settings}
	overridden := make([]*Retention, len(settings.Overrides))
	for _, r := range snapshot.Records {
		if r.CountsLivePods && p.Now.Sub(r.FinishedAt) < settleTime {
			r = new(*r)
			r.Outcome, r.Failure, r.FinishedAt = facts.NotFinished, false, time.Time{}
		}
		d := &Decision{Record: r, Retention: &settings.Retention, plan: p, namespace: p.Namespaces[r.Namespace]}
		if i := slices.IndexFunc(settings.Overrides, func(o Override) bool { return o.matches(r, d.namespace) }); i >= 0 {
			if overridden[i] == nil {
				overridden[i] = new(settings.With(settings.Overrides[i].Retention))
			}
			d.Retention, d.Override = overridden[i], &settings.Overrides[i]
		}
		p.Decisions = append(p.Decisions, d)
	}
	link(p.Decisions)
	markPending(p.Decisions)
	return p
}
