package laws

import (
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// options are the settings of an example, in a form that a law can change and print.
type options struct {
	// A TTL for each outcome: disrupted, succeeded and failed pods, and succeeded and failed Jobs.
	ttls                        [5]facts.TTL
	maxTTL, pending, superseded facts.TTL
	threshold                   int
	headroom                    int
	owners, finishedOwners      kindSet
	namesFlux, namesHooks       bool // in deployTools
	leavesJob                   bool // pods.stayWithJob is false
	override                    *policy.Override
	excluded                    string
}

const (
	podsDisrupted = iota
	podsSucceeded
	podsFailed
	jobsSucceeded
	jobsFailed
)

// A kindSet is a subset of settableKinds.
type kindSet uint8

var settableKinds = []catalog.Kind{listedKind, awaitedKind, facts.CronJobOwner, facts.PodOwner}

const (
	listed kindSet = 1 << iota
	awaited
	cronJobs
	pods
)

func (s kindSet) kinds() (kinds []string) {
	for i, kind := range settableKinds {
		if s&(1<<i) != 0 {
			kinds = append(kinds, string(kind))
		}
	}
	return kinds
}

func withTTLs(ofPods, ofJobs facts.TTL) options {
	return options{
		ttls:   [5]facts.TTL{ofPods, ofPods, ofPods, ofJobs, ofJobs},
		maxTTL: never, pending: never, superseded: never,
		owners: listed, finishedOwners: awaited,
	}
}

type (
	ttls  = map[policy.Key]facts.TTL
	lists = map[policy.Key][]string
)

var (
	selected, _     = labels.Parse("!unselected")
	isOverridden, _ = labels.Parse("overridden")
)

// hasty deletes more than any top-level settings, patient deletes less, and byCause matches objects by their cause.
var (
	hasty = &policy.Override{Name: "hasty", Scope: policy.Scope{LabelSelector: isOverridden}, Retention: policy.Retention{
		TTLs: ttls{policy.PodsFailedTTL: 0, policy.JobsFailedTTL: 0, policy.MaxTTL: 0,
			policy.JobsPendingTTL: facts.TTL(5 * time.Minute)},
		Lists: lists{policy.Owners: {"Pod", "CronJob.batch"}},
	}}
	patient = &policy.Override{
		Name:  "patient",
		Scope: policy.Scope{LabelSelector: isOverridden},
		Retention: policy.Retention{
			TTLs: ttls{policy.PodsFailedTTL: never, policy.JobsFailedTTL: never, policy.MaxTTL: never,
				policy.PodsPendingTTL: never},
			Lists:       lists{policy.FinishedOwners: {}},
			StayWithJob: new(true),
		},
	}
	byCause = &policy.Override{Name: "by cause", Causes: []string{"failed"}, Retention: policy.Retention{
		TTLs: ttls{policy.PodsFailedTTL: never, policy.JobsFailedTTL: 0, policy.PodsSucceededTTL: 0},
	}}
)

// built caches the settings, because many examples have the same options.
var built sync.Map

func (o options) settings() *policy.Settings {
	if s, known := built.Load(o); known {
		return s.(*policy.Settings)
	}
	s := &policy.Settings{Scope: policy.Scope{LabelSelector: selected}, Threshold: o.threshold, QuotaHeadroom: o.headroom}
	s.Lists = lists{policy.Owners: o.owners.kinds(), policy.FinishedOwners: o.finishedOwners.kinds()}
	s.TTLs = ttls{
		policy.PodsDisruptedTTL: o.ttls[podsDisrupted], policy.PodsSucceededTTL: o.ttls[podsSucceeded],
		policy.PodsFailedTTL: o.ttls[podsFailed], policy.PodsPendingTTL: o.pending,
		policy.JobsSucceededTTL: o.ttls[jobsSucceeded], policy.JobsFailedTTL: o.ttls[jobsFailed],
		policy.JobsPendingTTL: o.pending, policy.JobsSupersededTTL: o.superseded, policy.MaxTTL: o.maxTTL,
	}
	if o.finishedOwners != 0 {
		s.Lists[policy.FinishedOwners] = append(s.Lists[policy.FinishedOwners], string(rerunKind))
	}
	if o.namesFlux {
		s.Lists[policy.DeployTools] = []string{"Flux"}
	}
	if o.namesHooks {
		s.Lists[policy.DeployTools] = append(s.Lists[policy.DeployTools], catalog.Hooks)
	}
	s.StayWithJob = new(!o.leavesJob)
	if o.override != nil {
		s.Overrides = []policy.Override{*o.override}
	}
	if o.excluded != "" {
		s.ExcludeNamespaces = policy.Globs{o.excluded}
	}
	built.Store(o, s)
	return s
}

// counts reports whether the threshold or the quota is on. Both delete objects until a count is reached.
func (o options) counts() bool { return o.threshold > 0 || o.headroom > 0 }

func (o options) String() string {
	text := fmt.Sprintf("pods %v, jobs %v, maxTTL %v, pendingTTL %v, supersededTTL %v, threshold %d, quotaHeadroom %d, "+
		"owners [%v], finishedOwners [%v]", o.ttls[:jobsSucceeded], o.ttls[jobsSucceeded:], o.maxTTL, o.pending,
		o.superseded, o.threshold, o.headroom, o.owners.kinds(), o.finishedOwners.kinds())
	if o.namesFlux {
		text += ", deployTools [Flux]"
	}
	if o.namesHooks {
		text += ", deployTools [hooks]"
	}
	if o.leavesJob {
		text += ", stayWithJob false"
	}
	if o.override != nil {
		text += ", the override " + o.override.Name
	}
	return text
}
