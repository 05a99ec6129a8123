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

// A deletion is all that is kept of a due object until its turn comes.
type deletion struct {
	Version facts.Version
	Object  history.Object
	// Takes has the objects that are deleted with it. They are packed, because a Job can have thousands of pods.
	Takes    store.Packed
	Premises []premise
	// UnstartedPods is set for a Job that has never started.
	UnstartedPods *premise
}

func (s Sweeper) objectOf(v *policy.Verdict) history.Object {
	o := report.ObjectOf(v)
	o.Version = s.Version
	if s.Config.TerminationMessages {
		o.Message = cmp.Or(o.Message, v.Evidence.Termination)
	}
	return o
}

func (g *gate) deletionOf(v *policy.Verdict, namespace premise) *deletion {
	d := &deletion{Version: v.Version, Object: g.objectOf(v), Premises: append(premisesOf(v), namespace)}
	deletedByOthers := func(child *policy.Verdict) bool { return child.Reason == policy.Terminating }
	takes := slices.DeleteFunc(v.Takes(), deletedByOthers)
	d.Takes = g.packer.Pack(len(takes), func(i int) *history.Object { return new(g.objectOf(takes[i])) })
	for _, child := range takes {
		if child.Kind == facts.Pod {
			d.Object.Pods++
		}
	}
	if isUnstartedJob(v) {
		d.UnstartedPods = new(podsPremise(v))
	}
	return d
}

// size estimates its bytes.
func (d *deletion) size() int { return 800 + 150*len(d.Premises) + d.Takes.Size() }
