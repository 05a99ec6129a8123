package policy

import (
	"testing"
	"time"
)

func pendingAnHour(s *Settings) {
	s.TTLs[PodsPendingTTL], s.TTLs[JobsPendingTTL] = TTL(hour), TTL(hour)
}

func pending(name string, d time.Duration, edits ...edit) *Record {
	return pod(name, unfinished, 0, append([]edit{unstarted(d)}, edits...)...)
}

func blocked(edits ...edit) *Record {
	return job("j", unfinished, 0, append([]edit{unstarted(day)}, edits...)...)
}

func TestObjectsThatHaveNeverStarted(t *testing.T) {
	twoActive := edit(func(r *Record) { r.Unstarted.Active = 2 })
	forgets := edit(func(r *Record) { r.Unstarted.MayHaveLostPod = true })
	awaitedByAirflow := withMetadata(func(m *Metadata) { m.AirflowAwaits = true })
	scenarios := []scenario{
		{name: "a pod uses its own timer", want: reasons{
			pending("due", hour):                 NeverStarted,
			pending("not-yet", hour-time.Second): Waiting,
			pod("started", unfinished, 0):        Unfinished,
		}},
		{name: "the protections apply", want: reasons{
			pending("a", day, unselected):  OutOfScope,
			pending("b", day, otherFields): OutOfScope,
			pending("c", day, finalizing):  Terminating,
			pending("d", day, keep):        Pinned,
			pending("e", day, unreadable):  BadAnnotation,
			pending("f", day, workflow):    Owned,
			pending("g", day, managed):     Owned,
			pending("h", day, deployed):    Deployed,
		}},
		{name: "a TTL annotation does not delete it sooner", namespace: Metadata{TTL: explicitTTL(0)}, want: reasons{
			pending("a", minute, ttl(0)):        Waiting,
			pending("b", day, ttl(0), deployed): Deployed,
		}},
		{name: "its own TTL annotation keeps it longer", want: reasons{
			pending("never", year, forever):               NeverDue,
			pending("not-yet", day-time.Second, ttl(day)): Waiting,
			pending("due", day, ttl(day)):                 NeverStarted,
			pending("not-failed", day, failedTTL(year)):   NeverStarted,
		}},
		{name: "its namespace's TTL annotation keeps it longer",
			namespace: Metadata{TTL: explicitTTL(2 * day)}, want: reasons{
				pending("not-yet", day):    Waiting,
				pending("due", 2*day):      NeverStarted,
				blocked():                  Waiting,
				pending("p", day, of("j")): WithJob,
			}},
		{name: "a TTL annotation on its pod keeps a Job", want: reasons{
			blocked(): HeldByPod, pending("p", day, of("j"), forever): WithJob,
		}},
		{name: "ttlSecondsAfterFinished does not apply", want: reasons{
			blocked(specTTL(year)): NeverStarted, pending("p", day, of("j")): WithJob,
		}},
		{name: "Airflow waits a day for its pod", want: reasons{
			pending("not-yet", day-time.Second, awaitedByAirflow): Owned,
			pending("due", day, awaitedByAirflow):                 NeverStarted,
		}},
		{name: "a Job is deleted with its pods, even if a CronJob owns it", want: reasons{
			blocked(ofCronJob):          NeverStarted,
			pending("p", hour, of("j")): WithJob,
		}},
		{name: "a Job uses the timer of its newest pod", want: reasons{
			blocked(twoActive):            Waiting,
			pending("p", day, of("j")):    WithJob,
			pending("q", minute, of("j")): WithJob,
		}},
		{name: "a pin on its pod protects a Job",
			want: reasons{blocked(): HeldByPod, pending("p", day, of("j"), keep): Pinned}},
		{name: "a pod that a controller needs protects its Job", want: reasons{
			blocked(): HeldByPod, pending("p", day, of("j"), workflow): WithJob,
		}},
		{name: "a deploy tool's Job is kept",
			want: reasons{blocked(deployed): Deployed, pending("p", day, of("j")): WithJob}},
		{name: "a Job with no pod is kept", want: reasons{blocked(func(r *Record) { r.Unstarted.Active = 0 }): Unfinished}},
		{name: "a Job with a running pod is kept", want: reasons{
			blocked(twoActive):               Unfinished,
			pending("p", day, of("j")):       Unfinished,
			pod("q", unfinished, 0, of("j")): Unfinished,
		}},
		{name: "also where that pod is not listed", want: reasons{
			blocked(twoActive):         Unfinished,
			pending("p", day, of("j")): Unfinished,
		}},
		{name: "a Job with a finished pod is kept", want: reasons{
			blocked():                      Unfinished,
			pending("p", day, of("j")):     Unfinished,
			pod("q", Failed, day, of("j")): JobRunning,
		}},
		{name: "a Job that may have lost a pod is deleted if it has only its first pods", want: reasons{
			blocked(forgets):           NeverStarted,
			pending("p", day, of("j")): WithJob,
		}},
		{name: "such a Job is kept if it has later pods", want: reasons{
			blocked(forgets):              Unfinished,
			pending("p", day, of("j")):    Unfinished,
			pending("q", 2*hour, of("j")): Unfinished,
		}},
		{name: "a Job's pod is never deleted without its Job", want: reasons{pending("p", day, of("gone")): Unfinished}},
		{name: "a pod is protected by its dependents", want: reasons{
			pending("p", day):                       HeldByPod,
			pod("q", Failed, day, under("p"), keep): Pinned,
		}},
	}
	for i := range scenarios {
		scenarios[i].settings = pendingAnHour
	}
	check(t, append(scenarios,
		scenario{name: "it is off by default", want: reasons{
			pending("a", year):          Unfinished,
			blocked():                   Unfinished,
			pending("p", year, of("j")): Unfinished,
		}},
		scenario{name: "pods.pendingTTL deletes no Job",
			settings: func(s *Settings) { s.TTLs[PodsPendingTTL] = TTL(hour) },
			want: reasons{
				blocked(): Unfinished, pending("p", year, of("j")): Unfinished,
			}},
		scenario{name: "the threshold neither counts nor deletes them",
			settings: func(s *Settings) { pendingAnHour(s); s.Threshold = 1 },
			want: reasons{
				pending("a", 30*minute): Waiting, pending("b", 30*minute): Waiting, pod("c", Succeeded, 30*minute): Waiting,
			}},
	))
}

func TestAJobThatMayHaveLostAPodIsDeletedOnlyWithItsFirstPods(t *testing.T) {
	forgets := edit(func(r *Record) { r.Unstarted.MayHaveLostPod = true })
	check(t, []scenario{{name: "a minute after the Job",
		settings: func(s *Settings) { s.TTLs[JobsPendingTTL] = TTL(hour) }, want: reasons{
			job("first", unfinished, 0, unstarted(day), forgets):              NeverStarted,
			pod("at", unfinished, 0, unstarted(day-minute), of("first")):      WithJob,
			job("second", unfinished, 0, unstarted(day), forgets):             Unfinished,
			pod("past", unfinished, 0, unstarted(day-minute-1), of("second")): Unfinished,
		}}})
}

func TestTheOwnerOfAPodThatNeverStartedIsRead(t *testing.T) {
	s := defaults()
	s.Retention = s.With(retentionOf("finishedOwners", "Workflow.argoproj.io", "pods.pendingTTL", "1h"))
	if owners := ownersToRead(s, pod("p", unfinished, 0, unstarted(day), workflow)); len(owners) != 1 {
		t.Errorf("it reads %v", owners)
	}
}
