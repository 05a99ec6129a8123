package policy

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pod-cleanup/internal/facts"
)

func TestAPodProtectsItsJob(t *testing.T) {
	expired := func() *Record { return job("j", Failed, day, specTTL(hour)) }
	protectedBy := func(name string, protection edit, reason Reason) scenario {
		return scenario{name: name, want: reasons{
			expired(): HeldByPod, pod("p", Failed, day, of("j"), protection): reason,
			pod("sibling", Failed, day, of("j")): WithJob,
		}}
	}
	check(t, []scenario{
		protectedBy("outside the label selector", unselected, OutOfScope),
		protectedBy("outside the field selector", otherFields, OutOfScope),
		protectedBy("pinned", keep, Pinned),
		protectedBy("with a bad annotation", unreadable, BadAnnotation),
		protectedBy("with a longer TTL", ttl(year), Waiting),
		protectedBy("with a TTL of never", forever, NeverDue),
		{name: "the Job's own reason is shown if it would be kept anyway", want: reasons{
			job("j", Failed, 0, specTTL(hour)): Waiting, pod("p", Failed, 0, of("j"), keep): Pinned,
		}},
		{name: "other pods are deleted with the Job", want: reasons{
			expired(): Expired,
			pod("expired", Failed, day, of("j"), ttl(0)):     WithJob,
			pod("evicted", Disrupted, 0, of("j")):            WithJob,
			pod("leaving", Failed, day, of("j"), finalizing): Terminating,
		}},
	})
}

func TestAProtectedObjectProtectsAllItsOwners(t *testing.T) {
	driver := func(edits ...edit) *Record { return pod("driver", Failed, year, edits...) }
	check(t, []scenario{
		{name: "a pinned pod protects the pod that owns it", want: reasons{
			driver(): HeldByPod,
			pod("pinned", Failed, year, under("driver"), keep): Pinned,
			pod("sibling", Failed, year, under("driver")):      Owned,
		}},
		{name: "through a Job, and up to a Job", want: reasons{
			job("submit", Failed, year, specTTL(0)):                HeldByPod,
			driver(of("submit")):                                   WithJob,
			job("step", Failed, year, under("driver"), specTTL(0)): HeldByPod,
			pod("step-1", Failed, day, of("step"), ttl(year)):      Waiting,
		}},
		{name: "through a pod that is terminating", want: reasons{
			driver(): HeldByPod,
			pod("leaving", Failed, year, under("driver"), finalizing): Terminating,
			pod("pinned", Failed, year, under("leaving"), keep):       Pinned,
		}},
		{name: "a Job that runs", want: reasons{driver(): HeldByPod, job("j", unfinished, 0, under("driver")): Unfinished}},
		{name: "a Job that finished during the read", want: reasons{
			driver(): HeldByPod,
			job("j", Failed, -time.Second, under("driver")): Owned,
		}},
		{name: "a Job with its own TTL", want: reasons{
			driver(): HeldByPod,
			job("j", Failed, 0, under("driver"), specTTL(day)): Waiting,
		}},
		{name: "each of two owners", want: reasons{
			driver(): HeldByPod, job("j", Failed, year, specTTL(0)): HeldByPod,
			pod("pinned", Failed, year, of("j"), under("driver"), keep): Pinned,
		}},
		{name: "an owner that is kept deletes no dependents", want: reasons{
			driver(): HeldByPod,
			pod("due", Failed, year, under("driver"), ttl(0)):  Expired,
			pod("pinned", Failed, year, under("driver"), keep): Pinned,
		}},
		{name: "not from another namespace", want: reasons{
			driver(): Expired, pod("pinned", Failed, year, under("driver"), keep, in("b")): Pinned,
		}},
		{name: "not an owner that will orphan it", want: reasons{
			driver(orphaning): Expired, pod("pinned", Failed, year, under("driver"), keep): Pinned,
		}},
	})
}

func TestWhichDependentsAreDeletedWithAnOwner(t *testing.T) {
	expired := func(edits ...edit) *Record { return job("j", Failed, year, append(edits, specTTL(0))...) }
	for name, c := range map[string]struct {
		want            reasons
		due, dependents []string
	}{
		"pods and Jobs, through each other": {reasons{
			pod("driver", Failed, year):                             Expired,
			pod("executor", Succeeded, 0, under("driver")):          WithOwner,
			expired(under("driver")):                                WithOwner,
			pod("j-1", Failed, year, of("j")):                       WithJob,
			pod("running", unfinished, 0, under("driver"), leaving): Unfinished,
		}, []string{"driver"}, []string{"executor", "j", "j-1", "running"}},
		"nothing, under the finalizer orphan": {reasons{
			expired(orphaning): Expired, pod("j-1", Failed, year, of("j")): WithJob,
			pod("j-2", Disrupted, year, of("j")): Expired,
		}, []string{"j", "j-2"}, nil},
		"nothing that another owner keeps": {reasons{
			expired(): Expired, pod("young", Failed, 0): Waiting,
			pod("j-1", Failed, year, of("j"), workflow): WithJob, pod("j-2", Failed, year, of("j"), under("young")): WithJob,
		}, []string{"j"}, nil},
		"what two due owners share, once": {reasons{
			expired(): Expired, pod("driver", Failed, year): Expired, pod("p", Failed, year, of("j"), under("driver")): WithJob,
		}, []string{"j", "driver"}, []string{"p"}},
		"what it shares with a Job that is gone": {reasons{
			pod("driver", Failed, year): Expired, pod("p", Failed, year, of("gone"), under("driver")): WithOwner,
		}, []string{"driver"}, []string{"p"}},
		"the rest of an ownership cycle": {reasons{
			pod("a", Failed, year, under("b"), ttl(0)): Expired, pod("b", Failed, day, under("a"), ttl(0)): WithOwner,
			pod("self", Failed, day, under("self"), ttl(0)): Expired,
		}, []string{"a", "self"}, []string{"b"}},
	} {
		check(t, []scenario{{name: name, want: c.want}})
		plan := scenario{want: c.want}.decide()
		var dependents []string
		for _, decision := range plan.ToDelete {
			dependents = append(dependents, names(decision.DeletedWith())...)
		}
		slices.Sort(dependents)
		if !slices.Equal(names(plan.ToDelete), c.due) || !slices.Equal(dependents, c.dependents) {
			t.Errorf("%s: %v are due, with the dependents %v, want %v and %v",
				name, names(plan.ToDelete), dependents, c.due, c.dependents)
		}
	}
}

func TestAPinAtTheEndOfALongChain(t *testing.T) {
	want := reasons{pod("0", Failed, year, under("1"), keep): Pinned}
	for i := 1; i < 20_000; i++ {
		want[pod(fmt.Sprint(i), Failed, year, under(fmt.Sprint(i+1)), ttl(0))] = HeldByPod
	}
	check(t, []scenario{{name: "it protects every owner in the chain", want: want}})
}

func TestThePodOfTwoJobsBelongsToItsController(t *testing.T) {
	for _, controller := range []string{"a", "b"} {
		plan := scenario{want: reasons{
			job("a", Failed, day): "",
			job("b", Failed, day): "",
			pod("p", Failed, day, owned(facts.JobOwner, "a", controller == "a"),
				owned(facts.JobOwner, "b", controller == "b")): "",
		}}.decide()
		for decision := range slices.Values(plan.Decisions) {
			if decision.Kind == facts.Pod && decision.Job.Name != controller {
				t.Errorf("its Job is %s, and its controller %s", decision.Job.Name, controller)
			}
		}
	}
}
