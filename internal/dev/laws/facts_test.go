package laws

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

const (
	day  = 24 * time.Hour
	year = 365 * day

	// Every object finished ten days ago, unless a fact says otherwise. So these TTLs cover every case:
	passed  = facts.TTL(time.Hour)
	capped  = facts.TTL(7 * day) // maxTTL, which has passed too
	waiting = facts.TTL(30 * day)
	long    = facts.TTL(year)
	never   = facts.Never
)

var (
	now        = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	finishedAt = now.Add(-10 * day)
)

// A state says whether an object has started, and how it finished. Each object has one.
type state struct {
	name string
	set  func(*facts.Record)
}

func finishedAs(name string, outcome facts.Outcome, failure bool) *state {
	return &state{name, func(r *facts.Record) {
		r.Outcome, r.Failure, r.StartedAt, r.FinishedAt = outcome, failure, finishedAt.Add(-time.Minute), finishedAt
	}}
}

var (
	failed       = finishedAs("failed", facts.Failed, true)
	succeeded    = finishedAs("succeeded", facts.Succeeded, false)
	evicted      = finishedAs("evicted", facts.Disrupted, true)
	running      = &state{"running", func(*facts.Record) {}}
	neverStarted = &state{"never started", func(r *facts.Record) {
		r.Unstarted = &facts.Unstarted{Created: finishedAt, Since: finishedAt, Active: 1}
	}}

	states = [...][]*state{
		facts.Job: {failed, succeeded, running, neverStarted},
		facts.Pod: {failed, succeeded, running, neverStarted, evicted},
	}
)

// A fact is a property of an object or its namespace that a deletion rule or a protection uses.
type fact struct {
	name string
	// Two facts about the same thing exclude each other.
	about       string
	setMetadata func(*facts.Metadata)
	set         func(*facts.Record)
	owner       facts.Owner

	onNamespace, jobsOnly bool
	// keeps is true if the fact asks to keep the object: a pin, another protection, a TTL of never or a narrower scope.
	keeps bool
	// ttl is the TTL that the fact sets. shorter is the fact that sets the next shorter TTL.
	ttl     facts.TTL
	shorter *fact
}

var keys = map[string]string{"ttl": facts.TTLKey, "failed-ttl": facts.FailedTTLKey, "spec": facts.SpecTTLField}

func ttlFacts(about string, field func(*facts.Metadata) *facts.ExplicitTTL, ttls ...facts.TTL) (all []*fact) {
	var shorter *fact
	for _, ttl := range ttls {
		f := &fact{name: about + " " + ttl.String(), about: about, ttl: ttl, shorter: shorter, keeps: ttl == never}
		f.setMetadata = func(m *facts.Metadata) { *field(m) = facts.ExplicitTTL{Key: keys[about], TTL: ttl} }
		f.jobsOnly = about == "spec"
		f.onNamespace = !f.jobsOnly
		all, shorter = append(all, f), f
	}
	return all
}

// The kinds of owner, one of each class. The settings name listedKind in owners, and awaitedKind in finishedOwners.
const (
	unknownKind catalog.Kind = "Thing.example.com"
	listedKind  catalog.Kind = "ScaledJob.keda.sh"
	awaitedKind catalog.Kind = "Workflow.argoproj.io"
	podGroup    catalog.Kind = "PodGroup.scheduling.k8s.io"
	// rerunKind is in finishedOwners whenever awaitedKind is, but it runs its Jobs again after it has finished.
	rerunKind catalog.Kind = "Restore.k8s.mariadb.com"
)

// ownerStatuses has the result of a successful read of each awaited owner.
var ownerStatuses = map[string]facts.OwnerStatus{
	"an ended Workflow":     {State: facts.OwnerFinished, FinishedAt: finishedAt},
	"a complete Restore":    {State: facts.OwnerFinished, FinishedAt: finishedAt},
	"a running Workflow":    {State: facts.OwnerNotFinished},
	"a missing Workflow":    {State: facts.Missing},
	"a just-ended Workflow": {State: facts.OwnerFinished, FinishedAt: now.Add(-time.Minute)},
}

func ownedBy(name string, kind catalog.Kind, protects bool) *fact {
	owner := facts.Owner{Kind: kind, Name: name, UID: facts.UID(name), Controller: name == "a CronJob"}
	return &fact{name: "owned by " + name, about: name, owner: owner, keeps: protects}
}

var (
	pinned = &fact{name: "pinned", about: "keep", keeps: true, onNamespace: true,
		setMetadata: func(m *facts.Metadata) { m.Keep = true }}
	misspelt = &fact{name: "a bad annotation", about: "keep", keeps: true, onNamespace: true,
		setMetadata: func(m *facts.Metadata) { m.Mistake = "wrong" }}
	unselected = &fact{name: "outside the selector", about: "keep", keeps: true,
		setMetadata: label("unselected")}
	deployed = &fact{name: "applied by Flux", about: "tool", keeps: true,
		setMetadata: func(m *facts.Metadata) { m.DeployTools = []string{"Flux"} }}
	hook = &fact{name: "a hook that Flux ran", about: "tool", keeps: true,
		setMetadata: func(m *facts.Metadata) { m.DeployTools, m.HookOf = []string{"Flux"}, []string{"Flux"} }}
	managed = &fact{name: "managed by Kueue", about: "manager", keeps: true,
		setMetadata: func(m *facts.Metadata) { m.ManagedBy = "Kueue" }}
	unread = &fact{name: "unread by Airflow", about: "manager", keeps: true,
		setMetadata: func(m *facts.Metadata) { m.AirflowAwaits = true }}
	overridden = &fact{name: "in an override", about: "override",
		setMetadata: label("overridden")}
	ofCronJob = ownedBy("a CronJob", facts.CronJobOwner, false) // jobs.supersededTTL overrides this protection

	allFacts = slices.Concat(
		[]*fact{pinned, misspelt, unselected, deployed, hook, managed, unread, overridden, ofCronJob},
		ttlFacts("ttl", func(m *facts.Metadata) *facts.ExplicitTTL { return &m.TTL }, passed, long, never),
		ttlFacts("failed-ttl", func(m *facts.Metadata) *facts.ExplicitTTL { return &m.FailedTTL }, passed, long, never),
		ttlFacts("spec", func(m *facts.Metadata) *facts.ExplicitTTL { return &m.SpecTTL }, passed, long),
		[]*fact{
			{name: "terminating", about: "finalizer", set: func(r *facts.Record) {
				r.Deleting, r.Metadata.Finalizers = true, "example.com/hold"
			}},
			{name: "with the finalizer orphan", about: "finalizer", set: func(r *facts.Record) {
				r.Orphans = true
			}},
			{name: "a minute ago", about: "age", set: finishAMinuteAgo},
			{name: "in the future", about: "age", set: func(r *facts.Record) { setFinishTime(r, now.Add(200*year)) }},
			{name: "with no time", about: "age", set: func(r *facts.Record) { r.FinishedAt = time.Time{} }},
			{name: "a minute ago, and counting live pods", about: "age", jobsOnly: true, set: func(r *facts.Record) {
				finishAMinuteAgo(r)
				r.CountsLivePods = r.IsFinished()
			}},
			{name: "queued", about: "queue", keeps: true, set: func(r *facts.Record) {
				if r.Kind == facts.Pod && r.Unstarted != nil {
					r.Unstarted.Queue = facts.InGang
				}
			}},
			{name: "in a PodGroup", about: "queue", keeps: true, set: func(r *facts.Record) {
				if r.Kind == facts.Pod && r.Unstarted != nil {
					r.Unstarted.Queue = facts.InPodGroup
				}
			}},
			{name: "with a Basic PodGroup", about: "queue", jobsOnly: true, set: func(r *facts.Record) {
				r.BasicPodGroup = true
			}},
			{name: "stuck", about: "obstacle", set: func(r *facts.Record) {
				r.Obstacle = &facts.Obstacle{Kind: facts.NoImage, Since: finishedAt}
			}},
			ownedBy("a ReplicaSet", "ReplicaSet.apps", false),
			ownedBy("a Job that is gone", facts.JobOwner, false),
			ownedBy("a listed kind", listedKind, false),
			ownedBy("an unknown kind", unknownKind, true),
			ownedBy("a complete Restore", rerunKind, true),
			{name: "in a gang", about: "gang", set: joinGang},
			ownedBy("an ended Workflow", awaitedKind, false),
			ownedBy("a just-ended Workflow", awaitedKind, false),
			ownedBy("a running Workflow", awaitedKind, true),
			ownedBy("a missing Workflow", awaitedKind, true),
		},
	)
)

// representatives has one fact from each group of facts that have the same effect on the rest of a family.
var representatives = []string{
	"pinned",          // or a bad annotation, or outside the selector
	"applied by Flux", // or managed by Kueue, or unread by Airflow: a protection that does not come from an owner
	"ttl 1h",          // or failed-ttl or spec, which have passed
	"ttl never",
	"failed-ttl 365d", // or ttl or spec, which have not passed
	"in an override",
	"with the finalizer orphan",
	"owned by a CronJob",
	"owned by an unknown kind",
	"owned by a just-ended Workflow", // or one that finished long ago, or the object finished a minute ago
	"owned by a running Workflow",    // or a missing one
}

func label(key string) func(*facts.Metadata) {
	return func(m *facts.Metadata) { m.Labels = labels.Merge(m.Labels, labels.Set{key: ""}) }
}

// joinGang adds a PodGroup as the second owner of a Job's pod, as Kubernetes does. The Job becomes the controller.
func joinGang(r *facts.Record) {
	if r.Kind == facts.Pod && len(r.Owners) == 1 && r.Owners[0].Kind == facts.JobOwner {
		r.Owners[0].Controller = true
		r.Owners = append(r.Owners, facts.Owner{Kind: podGroup, Name: "gang", UID: "gang"})
	}
}

func finishAMinuteAgo(r *facts.Record) { setFinishTime(r, now.Add(-time.Minute)) }

func setFinishTime(r *facts.Record, at time.Time) {
	if r.IsFinished() {
		r.FinishedAt = at
	} else if r.Unstarted != nil {
		r.Unstarted.Since = at
	}
}

func (f *fact) applyTo(r *facts.Record) {
	switch {
	case f.set != nil:
		f.set(r)
	case f.setMetadata != nil:
		f.setMetadata(&r.Metadata)
	default:
		r.Owners = append(r.Owners, f.owner)
	}
}
