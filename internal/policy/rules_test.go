package policy

import (
	"fmt"
	"testing"
	"time"

	"pod-cleanup/internal/facts"
)

func TestEachRule(t *testing.T) {
	check(t, []scenario{
		{name: "selectors leave objects out", want: reasons{
			pod("label", Failed, year, unselected):           OutOfScope,
			pod("field", Failed, year, otherFields):          OutOfScope,
			job("job", Failed, year, specTTL(0), unselected): OutOfScope,
		}},
		{
			name:     "exclusion wins over inclusion",
			settings: func(s *Settings) { s.Namespaces, s.ExcludeNamespaces = Globs{"ci-*", "dev"}, Globs{"ci-gold*"} },
			want: reasons{
				pod("glob", Failed, year, in("ci-1")):          Expired,
				pod("name", Failed, year, in("dev")):           Expired,
				pod("prefix", Failed, year, in("dev-2")):       OutOfScope,
				pod("excluded", Failed, year, in("ci-golden")): OutOfScope,
			},
		},
		{name: "unfinished objects are kept", settings: deleteJobsAtOnce, want: reasons{
			pod("pod", unfinished, 0): Unfinished,
			job("job", unfinished, 0): Unfinished,
			pod("timeless", Failed, 0, func(r *Record) { r.FinishedAt = time.Time{} }): Unfinished,
		}},
		{name: "a Job's pin applies to its pods", want: reasons{
			job("j", Failed, year, keep, specTTL(0)):   Pinned,
			pod("p", Disrupted, year, of("j"), ttl(0)): Pinned,
		}},
		{name: "a namespace's pin applies to every object in it", namespace: Metadata{Keep: true}, want: reasons{
			job("j", Failed, year, specTTL(0)): Pinned,
			pod("p", Failed, year, ttl(0)):     Pinned,
		}},
		{name: "a Job's bad annotation applies to its pods", want: reasons{
			job("j", Failed, year, unreadable): BadAnnotation,
			pod("p", Disrupted, year, of("j")): BadAnnotation,
		}},
		{name: "a namespace's bad annotation applies to every object in it", namespace: Metadata{Mistake: "?"}, want: reasons{
			job("j", Failed, year, specTTL(0)): BadAnnotation,
			pod("p", Failed, year, ttl(0)):     BadAnnotation,
		}},
		{name: "an annotation wins over the spec", want: reasons{
			job("longer", Succeeded, hour, specTTL(0), ttl(day)):  Waiting,
			job("shorter", Succeeded, hour, specTTL(day), ttl(0)): Expired,
			job("never", Succeeded, year, specTTL(0), forever):    NeverDue,
		}},
		{name: "failed-ttl uses the phase, and takes precedence over ttl", want: reasons{
			pod("failed", Failed, hour, ttl(0), failedTTL(day)):                  Waiting,
			pod("evicted", Disrupted, hour, phaseFailed, ttl(0), failedTTL(day)): Waiting,
			pod("drained", Disrupted, hour, ttl(0), failedTTL(day)):              Expired,
			pod("succeeded", Succeeded, 2*hour, failedTTL(day)):                  Expired,
			job("job", Failed, hour, specTTL(0), failedTTL(day)):                 Waiting,
			job("complete", Succeeded, hour, specTTL(0), failedTTL(day)):         Expired,
		}},
		{name: "a retrying Job keeps its attempts but not its disrupted pods", want: reasons{
			job("j", unfinished, 0):                  Unfinished,
			pod("failed", Failed, year, of("j")):     JobRunning,
			pod("done", Succeeded, year, of("j")):    JobRunning,
			pod("evicted", Disrupted, year, of("j")): Expired,
		}},
		{name: "a Job outside the selector still keeps its pods", want: reasons{
			job("a", unfinished, 0, unselected): OutOfScope,
			pod("a1", Failed, year, of("a")):    JobRunning,
			job("b", Failed, year, unselected):  OutOfScope,
			pod("b1", Failed, year, of("b")):    WithJob,
		}},
		{name: "pods are kept with a Job that will be deleted later, or whose TTL is never", want: reasons{
			job("a", Failed, 2*day, specTTL(year)): Waiting,
			pod("a1", Failed, 2*day, of("a")):      WithJob,
			pod("a2", Disrupted, 2*day, of("a")):   Expired,
			job("b", Failed, year, ofCronJob):      Owned,
			pod("b1", Failed, year, of("b")):       WithJob,
			job("c", Failed, year, forever):        NeverDue,
			pod("c1", Failed, year, of("c")):       WithJob,
		}},
		{name: "pods don't wait for a Job that nothing will delete", want: reasons{
			job("a", Failed, year, workflow): Owned,
			pod("a1", Failed, year, of("a")): Expired,
			job("b", Failed, year, deployed): Deployed,
			pod("b1", Failed, year, of("b")): Expired,
			job("c", Failed, year):           NeverDue,
			pod("c1", Failed, year, of("c")): Expired,
			job("d", Failed, year, managed):  Owned,
			pod("d1", Failed, year, of("d")): Expired,
		}},
		{name: "a pod is matched to its Job by UID, in its own namespace", want: reasons{
			job("j", unfinished, 0, func(r *Record) { r.UID = "new" }):      Unfinished,
			pod("orphan", Failed, year, of("j")):                            Expired,
			pod("abroad", Failed, year, of("new"), in("other")):             Expired,
			pod("loose", Failed, year, owned(facts.JobOwner, "new", false)): JobRunning,
		}},
		{name: "only built-in owners are safe", settings: deleteJobsAtOnce, want: reasons{
			pod("rs", Failed, year, owned("ReplicaSet.apps", "o", true)):            Expired,
			pod("rc", Failed, year, owned("ReplicationController", "o", true)):      Expired,
			pod("sts", Failed, year, owned("StatefulSet.apps", "o", true)):          Owned,
			pod("mirror", Failed, year, owned("Node", "o", true)):                   Owned,
			pod("volcano", Failed, year, owned("Job.batch.volcano.sh", "o", true)):  Owned,
			pod("two", Failed, year, owned("ReplicaSet.apps", "o", true), workflow): Owned,
			pod("kueue", Failed, year, managed):                                     Owned,
			job("k3s", Failed, year, owned("HelmChart.helm.cattle.io", "o", false)): Owned,
			job("history", Failed, year, ofCronJob):                                 Owned,
			job("by-hand", Failed, year, owned(facts.CronJobOwner, "cron", false)):  Expired,
		}},
		{
			name: "owners adds kinds, in any case",
			settings: func(s *Settings) {
				s.Lists[Owners], s.TTLs[JobsFailedTTL] = []string{"cronjob.batch", "workflow.argoproj.io"}, 0
			},
			want: reasons{
				job("history", Failed, year, ofCronJob):          Expired,
				job("managed", Failed, year, ofCronJob, managed): Owned,
				pod("step", Failed, year, workflow):              Expired,
			},
		},
		{name: "a deploy tool keeps what it has applied", settings: deleteJobsAtOnce, want: reasons{
			job("migration", Succeeded, year, deployed): Deployed,
			pod("hook", Succeeded, year, deployed):      Deployed,
		}},
		{name: "Jobs have no TTL by default", want: reasons{
			job("complete", Succeeded, year): NeverDue,
			job("failed", Failed, year):      NeverDue,
		}},
		{name: "a namespace's TTL takes precedence over the settings, and overrides no protection",
			namespace: Metadata{TTL: explicitTTL(0), FailedTTL: explicitTTL(year)},
			want: reasons{
				job("job", Succeeded, 0):                    Expired,
				pod("pod", Succeeded, 0):                    Expired,
				pod("failed", Failed, 30*day):               Waiting,
				pod("own", Succeeded, 0, ttl(hour)):         Waiting,
				job("history", Succeeded, year, ofCronJob):  Owned,
				job("migration", Succeeded, year, deployed): Deployed,
			}},
	})
}

// Each record matches two rules at once, and the earlier rule must decide.
func TestTheEarlierRuleWins(t *testing.T) {
	running, waiting := job("running", unfinished, 0), job("waiting", Failed, 0, specTTL(day))
	table := []struct {
		reason Reason
		fit    edit
	}{
		{OutOfScope, unselected},
		{Unfinished, func(r *Record) { r.Outcome = unfinished }},
		{Terminating, finalizing},
		{Pinned, keep},
		{BadAnnotation, unreadable},
		{Expired, ttl(0)},
		{JobRunning, of("running")},
		{WithJob, owned(facts.JobOwner, "waiting", false)},
		{Owned, managed},
		{Deployed, deployed},
		{Waiting, func(*Record) {}},
	}
	var scenarios []scenario
	for i, first := range table {
		for j, second := range table[i:] {
			scenarios = append(scenarios, scenario{name: fmt.Sprintf("%d before %d", i+1, i+j+1), want: reasons{
				running: Unfinished, waiting: Waiting, pod("p", Failed, hour, first.fit, second.fit): first.reason,
			}})
		}
	}
	check(t, scenarios)
}

func TestEveryTimerExpiresAtTheExactSecond(t *testing.T) {
	var scenarios []scenario
	for d, want := range map[time.Duration]Reason{-time.Second: Waiting, 0: Expired, time.Second: Expired} {
		scenarios = append(scenarios,
			scenario{
				name:     fmt.Sprint("settings and own TTLs at ", d),
				settings: func(s *Settings) { s.TTLs[JobsSucceededTTL], s.TTLs[JobsFailedTTL] = TTL(2*hour), TTL(3*hour) },
				want: reasons{
					pod("disrupted", Disrupted, 15*minute+d):           want,
					pod("succeeded", Succeeded, hour+d):                want,
					pod("failed", Failed, day+d):                       want,
					job("complete", Succeeded, 2*hour+d):               want,
					job("gave-up", Failed, 3*hour+d):                   want,
					pod("ttl", Failed, minute+d, ttl(minute)):          want,
					pod("failed-ttl", Failed, hour+d, failedTTL(hour)): want,
					job("spec", Failed, d, specTTL(0)):                 want,
				},
			},
			scenario{name: fmt.Sprint("a namespace's TTL at ", d), namespace: Metadata{TTL: explicitTTL(2 * day)}, want: reasons{
				pod("pod", Disrupted, 2*day+d): want,
				job("job", Succeeded, 2*day+d): want,
			}},
			scenario{name: fmt.Sprint("a failed pod's timer starts when its Job finishes, at ", d), want: reasons{
				job("j", Succeeded, day+d):                      NeverDue,
				pod("attempt", Failed, year, of("j")):           want,
				job("k", Succeeded, 0):                          NeverDue,
				pod("evicted", Disrupted, 15*minute+d, of("k")): want,
				pod("own", Failed, hour+d, of("k"), ttl(hour)):  want,
			}},
		)
	}
	check(t, scenarios)
}

func TestAJobsCountOfLivePodsIsBelievedForTenMinutes(t *testing.T) {
	counting := func(r *Record) { r.CountsLivePods = true }
	check(t, []scenario{{name: "to the second", settings: deleteJobsAtOnce, want: reasons{
		job("before", Failed, 10*minute-time.Second, counting): Unfinished,
		pod("attempt", Failed, day, of("before")):              JobRunning,
		job("at", Failed, 10*minute, counting):                 Expired,
	}}})
}
