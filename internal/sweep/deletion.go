package sweep

import (
	"cmp"
	"slices"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
)

// A deletion is the data about a due object that is stored while it waits in the queue.
type deletion struct {
	Version facts.Version
	Object  history.Object
	// Dependents are the objects that are deleted with it. They are compressed, because a Job can have thousands of
	// pods.
	Dependents store.Packed
	Premises   []premise
	// UnstartedPods is set for a Job that has never started.
	UnstartedPods *premise
}

func (s Sweeper) objectOf(v *policy.Decision) history.Object {
	o := report.ObjectOf(v)
	o.Version = s.Version
	if s.Config.TerminationMessages {
		o.Message = cmp.Or(o.Message, v.Evidence.TerminationMessage)
	}
	return o
}

func (g *gate) deletionOf(v *policy.Decision, namespace premise) *deletion {
	d := &deletion{Version: v.Version, Object: g.objectOf(v), Premises: append(premisesOf(v), namespace)}
	deletedByOthers := func(dependent *policy.Decision) bool { return dependent.Reason == policy.Terminating }
	dependents := slices.DeleteFunc(v.DeletedWith(), deletedByOthers)
	d.Dependents = g.packer.Pack(len(dependents), func(i int) *history.Object { return new(g.objectOf(dependents[i])) })
	for _, dependent := range dependents {
		if dependent.Kind == facts.Pod {
			d.Object.Pods++
		}
	}
	if isUnstartedJob(v) {
		d.UnstartedPods = new(podsPremise(v))
	}
	return d
}

// size estimates the memory that the deletion uses, in bytes.
func (d *deletion) size() int { return 800 + 150*len(d.Premises) + d.Dependents.Size() }
