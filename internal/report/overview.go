package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"pod-cleanup/internal/policy"
)

// maxSources bounds what is counted for one namespace's MOSTLY, since a cause can be any text.
const maxSources = 64

// Overview adds up the verdicts of every share.
type Overview struct {
	// Flag returns the flag of a setting, and Warned an object's last warning event.
	Flag   func(policy.Key) string
	Warned func(*policy.Record) string
	// Incomplete is true where time ran out or a read failed, so that the counts are too low.
	Incomplete bool
	// NoneCovered is true where no namespace matched the settings.
	NoneCovered  bool
	MaxDeletions int

	now        time.Time
	namespaces map[string]*namespaceTally
	advice     map[string]*adviceTally
	stuck      map[stuckKey]*stuckTally
	owners     map[string]int // what each kind of owner keeps
	withOwner  int
}

type namespaceTally struct {
	Name     string         `json:"name"`
	Finished int            `json:"finished"`
	Due      int            `json:"due"`
	Kept     map[string]int `json:"kept"`
	Stuck    int            `json:"stuck"`
	// NeverStarted is what a pendingTTL makes due. It has not finished, so it is not in Due.
	NeverStarted int       `json:"neverStarted"`
	Oldest       time.Time `json:"oldest,omitzero"`
	Mostly       string    `json:"mostly,omitempty"`

	sources map[source]*sourceTally
}

// source is how objects ended, and what kind of owner made them.
type source struct{ cause, kind string }

// sourceTally finds the owner that made most of them, by a majority vote that needs no list of owners.
type sourceTally struct {
	count, lead int
	leader      string
}

type adviceTally struct {
	Count int      `json:"count"`
	Text  string   `json:"text"`
	Flags []string `json:"flags"`

	jobs, pods, aimed int
}

// stuckKey groups by owner, and objects that have none by their message.
type stuckKey struct {
	namespace, owner, message string
	kind                      policy.Kind
	state                     policy.State
}

type stuckTally struct {
	Namespace string    `json:"namespace"`
	Kind      string    `json:"kind"`
	Stuck     string    `json:"stuck"`
	Count     int       `json:"count"`
	Since     time.Time `json:"since"`
	Example   string    `json:"example"`
	Owner     string    `json:"owner,omitempty"`
	Message   string    `json:"message"`
	Remedy    string    `json:"remedy"`
}

// Add takes one share's verdicts, and the advice that was counted on it.
func (o *Overview) Add(plan *policy.Plan, advice []policy.Advice, now time.Time) {
	if o.namespaces == nil {
		o.namespaces, o.advice, o.stuck, o.owners = map[string]*namespaceTally{}, map[string]*adviceTally{}, map[stuckKey]*stuckTally{}, map[string]int{}
	}
	o.now = now
	stuckJobs := map[*policy.Verdict]bool{} // finding that out takes a look at each of a Job's pods
	for i := range plan.Verdicts {
		if v := &plan.Verdicts[i]; v.Kind == policy.Job && !v.Ended() && !leftOut(v) {
			stall, _ := v.Stuck(now)
			stuckJobs[v] = stall != nil
		}
	}
	for i := range plan.Verdicts {
		v := &plan.Verdicts[i]
		finished := v.Ended()
		if finished {
			o.addFinished(v)
		} else if v.Reason == policy.NeverStarted {
			o.namespace(v.Namespace).NeverStarted++
		}
		if finished || !stuckJobs[v.Job] { // a stuck Job is counted, and not its unfinished pods as well
			o.addStuck(v)
		}
	}
	for _, a := range advice {
		tally := entry(o.advice, a.About, func() *adviceTally { return &adviceTally{} })
		tally.Flags = nil
		for _, change := range a.Changes {
			tally.Flags = append(tally.Flags, o.Flag(change.Key), change.Value)
		}
		tally.jobs, tally.pods, tally.aimed = tally.jobs+a.Count[policy.Job], tally.pods+a.Count[policy.Pod], tally.aimed+a.Aimed
		what := plural(tally.jobs, "Job") + " " + a.About
		if tally.jobs == 0 {
			what = plural(tally.pods, "pod") + " " + a.About
		} else if tally.pods > 0 {
			what += ", and " + plural(tally.pods, "pod")
		}
		tally.Count, tally.Text = tally.jobs+tally.pods, what+". "+a.Risk
	}
}

func entry[K comparable, V any](m map[K]*V, key K, create func() *V) *V {
	if m[key] == nil {
		m[key] = create()
	}
	return m[key]
}

func (o *Overview) namespace(name string) *namespaceTally {
	return entry(o.namespaces, name, func() *namespaceTally {
		return &namespaceTally{Name: name, Kept: map[string]int{}, sources: map[source]*sourceTally{}}
	})
}

func (o *Overview) addFinished(v *policy.Verdict) {
	ns := o.namespace(v.Namespace)
	if ns.Finished++; ns.Oldest.IsZero() || v.Finished.Before(ns.Oldest) {
		ns.Oldest = v.Finished
	}
	switch {
	case v.IsKept():
		if ns.Kept[v.Reason.String()]++; v.Claimant != nil {
			o.owners[Inert(v.Claimant.Kind.Short())]++
		}
	case v.With != nil:
		o.withOwner++
		fallthrough
	default:
		ns.Due++
	}

	from := source{cause: cmp.Or(v.Evidence.Cause, "Completed")}
	if v.Failure {
		from.cause = cmp.Or(v.Evidence.Cause, "Failed")
	}
	owner := v.MainOwner()
	if v.Job != nil {
		owner = cmp.Or(v.Job.MainOwner(), owner)
	}
	var name string
	if owner != nil {
		from.kind, name = owner.Kind.Short(), owner.Name
	} else if v.Kind == policy.Job {
		from.kind, name = "Job", v.Name
	}
	if ns.sources[from] == nil && len(ns.sources) == maxSources {
		return
	}
	tally := entry(ns.sources, from, func() *sourceTally { return &sourceTally{} })
	if tally.count++; tally.lead == 0 || tally.leader == name {
		tally.leader, tally.lead = name, tally.lead+1
	} else {
		tally.lead--
	}
}

// podFieldSelector chooses what a run may delete, so it hides no pod that is stuck.
func leftOut(v *policy.Verdict) bool {
	return v.Reason == policy.OutOfScope && (v.Ended() || v.FailsLabelSelector)
}

func (o *Overview) addStuck(v *policy.Verdict) {
	stall, shownBy := v.Stuck(o.now)
	if stall == nil || leftOut(v) {
		return
	}
	key := stuckKey{namespace: v.Namespace, owner: ownerOf(v.Record), kind: v.Kind, state: stall.State}
	if key.owner == "" {
		key.message = stall.Message
	}
	tally := entry(o.stuck, key, func() *stuckTally {
		return &stuckTally{
			Namespace: v.Namespace, Kind: v.Kind.String(), Stuck: stall.State.String(), Since: stall.Since, Example: Inert(v.Name),
			Owner: key.owner, Message: stallMessage(stall, shownBy, o.Warned), Remedy: Inert(v.Remedy(stall.State)),
		}
	})
	if tally.Count++; stall.Since.Before(tally.Since) {
		tally.Since = stall.Since
	}
	o.namespace(v.Namespace).Stuck++
}

func (ns *namespaceTally) mostly() string {
	if len(ns.sources) == 0 {
		return ""
	}
	top := slices.MinFunc(slices.Collect(maps.Keys(ns.sources)), func(a, b source) int {
		return cmp.Or(ns.sources[b].count-ns.sources[a].count, cmp.Compare(a.cause, b.cause), cmp.Compare(a.kind, b.kind))
	})
	switch tally := ns.sources[top]; {
	case top.kind == "":
		return Inert(top.cause + ", with no owner")
	case 2*tally.lead > tally.count:
		return Inert(top.cause + ", from " + top.kind + "/" + tally.leader)
	}
	return Inert(top.cause + ", from " + top.kind)
}

// findings are an overview's lists, each with its largest entry first.
type findings struct {
	Namespaces []*namespaceTally `json:"namespaces"`
	Advice     []*adviceTally    `json:"advice"`
	Stuck      []*stuckTally     `json:"stuck"`
	Complete   bool              `json:"complete"`
}

func (o *Overview) findings() findings {
	for _, ns := range o.namespaces {
		ns.Mostly = ns.mostly()
	}
	advice := sorted(o.advice, func(a, b *adviceTally) int { return cmp.Or(b.aimed-a.aimed, cmp.Compare(a.Text, b.Text)) })
	return findings{
		sorted(o.namespaces, func(a, b *namespaceTally) int {
			return cmp.Or(b.Finished+b.Stuck-a.Finished-a.Stuck, cmp.Compare(a.Name, b.Name))
		}),
		slices.DeleteFunc(advice, func(a *adviceTally) bool { return a.aimed == 0 || a.Count <= 0 }),
		sorted(o.stuck, byCount),
		!o.Incomplete,
	}
}

func byCount(a, b *stuckTally) int {
	return cmp.Or(b.Count-a.Count, a.Since.Compare(b.Since), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Example, b.Example), cmp.Compare(a.Kind, b.Kind))
}

// sorted is never nil, which JSON would write as null.
func sorted[K comparable, V any](m map[K]*V, order func(a, b *V) int) []*V {
	return append([]*V{}, slices.SortedFunc(maps.Values(m), order)...)
}

// WriteJSON writes all that was found.
func (o *Overview) WriteJSON(w io.Writer) error { return writeJSON(w, o.findings()) }
