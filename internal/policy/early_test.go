package policy

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pod-cleanup/internal/facts"
)

func startedAgo(d time.Duration) edit { return func(r *Record) { r.StartedAt = now.Add(-d) } }

func TestSuperseded(t *testing.T) {
	on := func(s *Settings) { s.TTLs[JobsSupersededTTL] = TTL(hour) }
	success := func() *Record { return job("success", Succeeded, 10*minute, ofCronJob) }
	check(t, []scenario{
		{name: "it is off by default", want: reasons{job("j", Failed, day, ofCronJob): Owned, success(): Owned}},
		{name: "a failed Job is deleted once supersededTTL has passed", settings: on, want: reasons{
			success(): Owned,
			job("before", Failed, hour-time.Second, ofCronJob): Owned,
			job("at", Failed, hour, ofCronJob):                 Superseded,
			pod("at-1", Failed, hour, of("at")):                WithJob,
			job("old-success", Succeeded, day, ofCronJob):      Owned,
		}},
		{name: "the successful Job must start no earlier and finish later", settings: on, want: reasons{
			job("success", Succeeded, 2*hour, ofCronJob, startedAgo(5*hour)):    Owned,
			job("same-start", Failed, 3*hour, ofCronJob, startedAgo(5*hour)):    Superseded,
			job("started-later", Failed, 3*hour, ofCronJob, startedAgo(4*hour)): Owned,
			job("same-end", Failed, 2*hour, ofCronJob, startedAgo(6*hour)):      Owned,
			job("ended-later", Failed, hour, ofCronJob, startedAgo(6*hour)):     Owned,
		}},
		{name: "only a success of the same CronJob counts", settings: on, want: reasons{
			job("j", Failed, day, ofCronJob):                                       Owned,
			job("failed-again", Failed, hour, ofCronJob):                           Owned,
			job("running", unfinished, 0, ofCronJob):                               Unfinished,
			job("other", Succeeded, 0, owned(facts.CronJobOwner, "other", true)):   Owned,
			job("abroad", Succeeded, 0, ofCronJob, in("other")):                    Owned,
			job("by-hand", Succeeded, 0, owned(facts.CronJobOwner, "cron", false)): NeverDue,
		}},
		{name: "with CronJob.batch in owners",
			settings: func(s *Settings) { on(s); s.Lists[Owners] = []string{"CronJob.batch"} },
			want: reasons{
				success(): NeverDue, job("j", Failed, day, ofCronJob): Superseded,
				job("stated", Failed, day, ofCronJob, forever): NeverDue,
			}},
		{
			name: "sooner than jobs.failedTTL",
			settings: func(s *Settings) {
				on(s)
				s.Lists[Owners], s.TTLs[JobsFailedTTL] = []string{"CronJob.batch"}, TTL(year)
			},
			want: reasons{success(): NeverDue, job("j", Failed, day, ofCronJob): Superseded},
		},
		{name: "other protections still apply", settings: on, want: reasons{
			success(): Owned,
			job("managed", Failed, day, ofCronJob, managed):    Owned,
			job("shared", Failed, day, ofCronJob, workflow):    Owned,
			job("spec", Failed, day, ofCronJob, specTTL(year)): Waiting,
			job("held", Failed, day, ofCronJob):                HeldByPod,
			pod("held-1", Failed, day, of("held"), keep):       Pinned,
		}},
		{name: "a namespace's TTL annotation protects it",
			settings: on, namespace: Metadata{FailedTTL: explicitTTL(year)}, want: reasons{
				success(): Owned, job("j", Failed, day, ofCronJob): Owned,
			}},
	})
}

func headroom(percent int) func(*Settings) {
	return func(s *Settings) {
		s.QuotaHeadroom, s.TTLs[JobsSucceededTTL], s.TTLs[JobsFailedTTL] = percent, TTL(year), TTL(year)
	}
}

func TestQuota(t *testing.T) {
	four := func(oldFailure, oldSuccess, newSuccess Reason) reasons {
		return reasons{
			job("running", unfinished, 0):       Unfinished,
			job("old-failure", Failed, 3*day):   oldFailure,
			job("old-success", Succeeded, day):  oldSuccess,
			job("new-success", Succeeded, hour): newSuccess,
		}
	}
	check(t, []scenario{
		{name: "there is just enough room", quota: 5, settings: headroom(20), want: four(Waiting, Waiting, Waiting)},
		{name: "part of a Job is rounded up", quota: 5, settings: headroom(21), want: four(Waiting, Quota, Waiting)},
		{name: "successful Jobs are deleted first", quota: 4, settings: headroom(50), want: four(Waiting, Quota, Quota)},
		{name: "failed Jobs are deleted last", quota: 4, settings: headroom(75), want: four(Quota, Quota, Quota)},
		{name: "no quota, or one of 0", settings: headroom(75), want: four(Waiting, Waiting, Waiting)},
		{name: "it is off at 0", quota: 1, settings: headroom(0), want: four(Waiting, Waiting, Waiting)},
		{name: "due Jobs free up quota, and Jobs out of scope use it", quota: 4, settings: headroom(50), want: reasons{
			job("expired", Succeeded, day, specTTL(0)): Expired,
			job("theirs", Succeeded, day, unselected):  OutOfScope,
			job("older", Succeeded, day):               Quota,
			job("newer", Succeeded, hour):              Waiting,
			job("abroad", Succeeded, 9*day, in("b")):   Waiting,
		}},
		{name: "only Jobs that wait for a TTL from the settings are deleted",
			quota: 1, settings: headroom(100), want: reasons{
				job("spec", Succeeded, day, specTTL(year)):    Waiting,
				job("annotated", Succeeded, day, ttl(year)):   Waiting,
				job("history", Succeeded, day, ofCronJob):     Owned,
				job("migration", Succeeded, day, deployed):    Deployed,
				job("fresh", Succeeded, 5*minute-time.Second): Waiting,
				job("five-minutes", Succeeded, 5*minute):      Quota,
				job("held", Succeeded, day):                   HeldByPod,
				pod("held-1", Failed, day, of("held"), keep):  Pinned,
			}},
		{name: "a namespace's TTL annotation protects it",
			quota: 1, settings: headroom(100), namespace: Metadata{TTL: explicitTTL(year)},
			want: reasons{
				job("j", Succeeded, day): Waiting,
			}},
	})
}

func threshold(n int) func(*Settings) {
	return func(s *Settings) {
		s.Threshold, s.TTLs[JobsFailedTTL] = n, TTL(year)
		s.TTLs[PodsDisruptedTTL], s.TTLs[PodsSucceededTTL], s.TTLs[PodsFailedTTL] = TTL(year), TTL(year), TTL(year)
	}
}

func TestThreshold(t *testing.T) {
	var scenarios []scenario
	for n := 1; n <= 5; n++ {
		want := reasons{}
		for i, r := range []*Record{
			pod("evicted", Disrupted, 10*minute), pod("old-success", Succeeded, day, in("b")),
			pod("new-success", Succeeded, hour),
			pod("old-failure", Failed, 9*day), pod("new-failure", Failed, 8*day, in("b")),
		} {
			want[r] = Waiting
			if i < 5-n {
				want[r] = Threshold
			}
		}
		scenarios = append(scenarios, scenario{name: "failed pods are deleted last", settings: threshold(n), want: want})
	}
	check(t, append(scenarios,
		scenario{name: "only finished pods in scope that would remain count", settings: threshold(2), want: reasons{
			pod("running", unfinished, 0):          Unfinished,
			pod("theirs", Failed, day, unselected): OutOfScope,
			pod("expired", Failed, day, ttl(0)):    Expired,
			job("j", Failed, day, specTTL(0)):      Expired,
			pod("j-1", Failed, day, of("j")):       WithJob,
			pod("pinned", Failed, day, keep):       Pinned,
			pod("older", Succeeded, day):           Threshold,
			pod("newer", Succeeded, hour):          Waiting,
		}},
		scenario{name: "it deletes the pods of some Jobs and keeps the Jobs", settings: threshold(1), want: reasons{
			job("a", Failed, day):                         Waiting,
			pod("a1", Failed, day, of("a")):               Threshold,
			job("b", Failed, day, ofCronJob):              Owned,
			pod("b1", Failed, day, of("b")):               Threshold,
			job("c", Failed, day, specTTL(year)):          Waiting,
			pod("c1", Failed, day, of("c")):               WithJob,
			job("d", Failed, day, ttl(year)):              Waiting,
			pod("d1", Failed, day, of("d")):               WithJob,
			pod("d2", Disrupted, day, of("d")):            Waiting,
			job("e", unfinished, 0):                       Unfinished,
			pod("e1", Failed, day, of("e")):               JobRunning,
			job("f", Failed, minute):                      Waiting,
			pod("f1", Failed, day, of("f")):               WithJob,
			pod("fresh", Disrupted, 5*minute-time.Second): Waiting,
			pod("newest", Failed, 0):                      Waiting,
		}},
		scenario{name: "a namespace's TTL annotation protects a CronJob's pods", settings: threshold(1),
			namespace: Metadata{FailedTTL: explicitTTL(year)},
			want: reasons{
				job("a", Failed, day, ofCronJob): Owned,
				pod("a1", Failed, day, of("a")):  WithJob,
				pod("failed", Failed, day):       Waiting,
				pod("succeeded", Succeeded, day): Threshold,
			}},
	))
}

func TestTheThresholdDeletesAFailedPodOnlyForNewerFailedPods(t *testing.T) {
	crashesBeside := func(name string, crashes Reason, outcome facts.Outcome, reason Reason, edits ...edit) scenario {
		want := reasons{}
		for i := range 3 {
			want[pod(fmt.Sprint("crash", i), Failed, 10*minute)] = crashes
		}
		for i := range 60 {
			want[pod(fmt.Sprint("other", i), outcome, minute, edits...)] = reason
		}
		return scenario{name: name, settings: threshold(50), want: want}
	}
	check(t, []scenario{
		crashesBeside("pods that the kubelet has just rejected", Waiting, Disrupted, Waiting),
		crashesBeside("a workflow's pods", Waiting, Failed, Owned, workflow),
		crashesBeside("pinned failures", Waiting, Failed, Pinned, keep),
		crashesBeside("failures with their own TTL", Waiting, Failed, Waiting, ttl(day)),
		crashesBeside("newer failures, which it may delete later", Threshold, Failed, Waiting),
		{name: "a protected pod does not count as a newer failure", settings: threshold(1), want: reasons{
			pod("older", Failed, day):                          Waiting,
			pod("driver", Failed, hour):                        Waiting,
			pod("pinned", Failed, hour, under("driver"), keep): Pinned,
		}},
	})
}

func TestEarlyDeletionDeletesNoDependentsExceptAJobsOwnPods(t *testing.T) {
	owning := func(name string, driver Reason, dependent *Record, reason Reason) scenario {
		return scenario{name: name, settings: threshold(1), want: reasons{
			pod("driver", Succeeded, day): driver, dependent: reason, pod("other", Succeeded, 0): Waiting,
		}}
	}
	check(t, []scenario{
		owning("a succeeded pod", Waiting, pod("c", Succeeded, day, under("driver")), Owned),
		owning("a failed pod", Waiting, pod("c", Failed, day, under("driver")), Owned),
		owning("a failed Job", Waiting, job("c", Failed, day, under("driver")), Owned),
		owning("a pod that has just finished", Waiting, pod("c", Succeeded, minute, under("driver")), Owned),
		owning("a pinned pod", HeldByPod, pod("c", Failed, day, under("driver"), keep), Pinned),
		{name: "the quota deletes a Job's failed pods with it", quota: 1, settings: headroom(100), want: reasons{
			job("j", Succeeded, day): Quota, pod("attempt", Failed, day, of("j")): WithJob,
		}},
	})
}

// With the whole namespace in view, an earlier rule might delete these Jobs and leave a later rule nothing to do.
func TestABatchDoesNotCountWhatAnEarlierRuleMightDelete(t *testing.T) {
	for partial, expected := range map[bool][2]Reason{false: {Quota, Threshold}, true: {Waiting, Waiting}} {
		superseding := func(s *Settings) { s.TTLs[JobsSupersededTTL] = 0 }
		check(t, []scenario{
			{name: "superseded, then the quota", partial: partial, quota: 4,
				settings: func(s *Settings) { headroom(50)(s); superseding(s) },
				want: reasons{
					job("a", Failed, day, ofCronJob): Owned, job("b", Failed, day, ofCronJob): Owned,
					job("other", Succeeded, day): expected[0],
				}},
			{name: "superseded, then the threshold", partial: partial,
				settings: func(s *Settings) { threshold(1)(s); superseding(s) },
				want: reasons{
					job("a", Failed, day, ofCronJob): Owned, pod("a1", Failed, day, of("a")): WithJob,
					pod("other", Succeeded, day): expected[1],
				}},
			{name: "the quota, then the threshold", partial: partial, quota: 4,
				settings: func(s *Settings) { threshold(1)(s); headroom(50)(s) },
				want: reasons{
					job("a", Failed, day): Waiting, pod("a1", Failed, day, of("a")): WithJob,
					pod("other", Succeeded, day): expected[1],
				}},
		})
	}
}

func TestAQuotaOrThresholdThatCannotBeMetIsReported(t *testing.T) {
	plan := scenario{quota: 2, settings: func(s *Settings) { headroom(50)(s); s.Threshold = 1 }, want: reasons{
		job("a", unfinished, 0): "", job("b", unfinished, 0): "", job("c", Succeeded, day): "",
		pod("x", Failed, 0): "", pod("y", Failed, 0): "", pod("z", Failed, 0): "",
	}}.decide()
	if want := []Shortfall{{"quotaHeadroom", "ns", 1}, {"pods.threshold", "", 2}}; !slices.Equal(plan.Shortfalls, want) {
		t.Errorf("shortfalls = %v, want %v", plan.Shortfalls, want)
	}
}
