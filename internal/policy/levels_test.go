package policy

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

func TestTheOwnerOfAJobWaitsForThatJobsTTL(t *testing.T) {
	keepJobsFor := func(d time.Duration) func(*Settings) {
		return func(s *Settings) { s.TTLs[JobsFailedTTL] = TTL(d) }
	}
	check(t, []scenario{
		{name: "a Job with no TTL", want: reasons{
			pod("launcher", Succeeded, day): HeldByPod, job("j", Failed, day, under("launcher")): Owned}},
		{name: "a second before its TTL", settings: keepJobsFor(day + time.Second), want: reasons{
			pod("launcher", Succeeded, day): HeldByPod, job("j", Failed, day, under("launcher")): Owned}},
		{name: "at its TTL", settings: keepJobsFor(day), want: reasons{
			pod("launcher", Succeeded, day): Expired, job("j", Failed, day, under("launcher")): WithOwner}},
		{name: "through another pod", want: reasons{
			pod("top", Succeeded, day):                    HeldByPod,
			pod("launcher", Succeeded, day, under("top")): Owned,
			job("j", Failed, day, under("launcher")):      Owned,
		}},
		{name: "the owner's own TTL overrides that", want: reasons{
			pod("launcher", Succeeded, day, ttl(hour)): Expired, job("j", Failed, day, under("launcher")): WithOwner}},
		{name: "an owner that orphans the Job does not wait", want: reasons{
			pod("launcher", Succeeded, day, orphaning): Expired, job("j", Failed, day, under("launcher")): Owned}},
	})
}

func TestAShortenedTTLOverridesOnlyTheHistory(t *testing.T) {
	check(t, []scenario{{
		name:     "maxTTL is 30 days",
		settings: func(s *Settings) { s.TTLs[MaxTTL] = TTL(30 * day) },
		want: reasons{
			job("applied", Succeeded, 31*day, specTTL(year), deployed):     Deployed,
			job("a year on", Succeeded, year, specTTL(year), deployed):     Expired,
			job("not shortened", Succeeded, 30*day, ttl(30*day), deployed): Expired,
			job("history", Succeeded, 31*day, specTTL(year), ofCronJob):    Expired,
			job("nobody's", Succeeded, 31*day, specTTL(year)):              Expired,
		},
	}})
}

func TestAnOwnerWaitsForTheTTLThatAnOverrideSetsForItsPod(t *testing.T) {
	selector, _ := labels.Parse("marked")
	withOverride := func(pairs ...string) func(*Settings) {
		return func(s *Settings) {
			s.TTLs[JobsFailedTTL] = TTL(day)
			s.Overrides = []Override{{Name: "o", Scope: Scope{LabelSelector: selector}, Retention: retentionOf(pairs...)}}
		}
	}
	week, label := withOverride("pods.failedTTL", "7d"), labelled("marked")
	check(t, []scenario{
		{name: "within that TTL", settings: week, want: reasons{
			job("j", Failed, 7*day-time.Second): Waiting, pod("p", Failed, 8*day, of("j"), label): WithJob}},
		{name: "at that TTL", settings: week, want: reasons{
			job("j", Failed, 7*day): Expired, pod("p", Failed, 8*day, of("j"), label): WithJob}},
		{name: "never", settings: withOverride("pods.failedTTL", "never"), want: reasons{
			job("j", Failed, year): NeverDue, pod("p", Failed, year, of("j"), label): WithJob}},
		{name: "the entry sets another outcome's TTL", settings: withOverride("pods.succeededTTL", "7d"), want: reasons{
			job("j", Failed, 2*day): Expired, pod("p", Failed, 2*day, of("j"), label): WithJob}},
		{name: "the entry applies to the Job, and does not set its TTL", settings: week, want: reasons{
			job("j", Failed, 2*day, label): Waiting, pod("p", Failed, 2*day, of("j"), label): WithJob}},
		{name: "the entry sets both", settings: withOverride("pods.failedTTL", "7d", "jobs.failedTTL", "1h"), want: reasons{
			job("j", Failed, 2*day, label): Expired, pod("p", Failed, 2*day, of("j"), label): WithJob,
			job("other", Failed, 2*day): Waiting, pod("q", Failed, 2*day, of("other"), label): WithJob}},
		{name: "the Job sets its own TTL", settings: week, want: reasons{
			job("j", Failed, 2*day, specTTL(hour)): Expired, pod("p", Failed, 2*day, of("j"), label): WithJob}},
		{name: "a pod and its Job wait for the pod's pod", settings: week, want: reasons{
			job("j", Failed, 8*day):                                            Waiting,
			pod("driver", Failed, 8*day, of("j")):                              WithJob,
			pod("executor", Failed, 7*day-time.Second, under("driver"), label): Owned,
			pod("lone", Failed, 8*day):                                         Waiting,
			pod("worker", Failed, 2*day, under("lone"), label):                 Owned,
		}},
		{name: "until that TTL has passed", settings: week, want: reasons{
			pod("driver", Failed, 8*day): Expired, pod("executor", Failed, 7*day, under("driver"), label): WithOwner}},
	})
}

func TestPodsThatDoNotStayWithTheirJob(t *testing.T) {
	leave := func(s *Settings) { s.StayWithJob = new(false) }
	check(t, []scenario{
		{name: "the pod TTLs apply", settings: leave, want: reasons{
			job("cron", Failed, 2*day, ofCronJob): Owned, pod("a", Failed, 2*day, of("cron")): Expired,
			job("long", Failed, 2*day, specTTL(year)): Waiting, pod("b", Failed, 2*day, of("long")): Expired,
			job("new", Failed, hour, specTTL(year)): Waiting, pod("c", Failed, 2*day, of("new")): Waiting,
		}},
		{name: "pins, annotations, selectors and running Jobs still protect", settings: leave, want: reasons{
			job("pinned", Failed, 2*day, keep): Pinned, pod("a", Failed, 2*day, of("pinned")): Pinned,
			job("annotated", Failed, 2*day, ttl(year)): Waiting, pod("b", Failed, 2*day, of("annotated")): Waiting,
			job("left out", Failed, 2*day, unselected): OutOfScope, pod("c", Failed, 2*day, of("left out")): WithJob,
			job("running", unfinished, 0): Unfinished, pod("d", Failed, 2*day, of("running")): JobRunning,
		}},
		{name: "the override of the pod decides", settings: func(s *Settings) {
			selector, _ := labels.Parse("marked")
			s.Overrides = []Override{
				{Name: "o", Scope: Scope{LabelSelector: selector}, Retention: Retention{StayWithJob: new(false)}},
			}
		}, want: reasons{
			job("j", Failed, 2*day, ofCronJob, labelled("marked")):    Owned,
			pod("marked", Failed, 2*day, of("j"), labelled("marked")): Expired,
			pod("plain", Failed, 2*day, of("j")):                      WithJob,
		}},
	})
}

func TestHooksInDeployTools(t *testing.T) {
	byTools := func(hookOf ...string) edit {
		return withMetadata(func(m *Metadata) { m.DeployTools, m.HookOf = []string{"flux", "helm"}, hookOf })
	}
	check(t, []scenario{{
		name:     "every tool must have run it as a hook",
		settings: func(s *Settings) { s.Lists[DeployTools] = []string{catalog.Hooks} },
		want: reasons{
			pod("hook", Succeeded, day, byTools("flux", "helm")): Expired,
			pod("kustomized", Succeeded, day, byTools("helm")):   Deployed,
			pod("ordinary", Succeeded, day, byTools()):           Deployed,
		},
	}})
}

func TestABasicPodGroupIsNotAGang(t *testing.T) {
	inGroup := func(r *Record) { r.Unstarted.Queue = facts.InPodGroup }
	basic := func(r *Record) { r.BasicPodGroup = true }
	check(t, []scenario{{
		name:     "with both pending TTLs",
		settings: func(s *Settings) { s.TTLs[JobsPendingTTL], s.TTLs[PodsPendingTTL] = TTL(hour), TTL(hour) },
		want: reasons{
			job("basic", unfinished, 0, unstarted(day), basic):            NeverStarted,
			pod("a", unfinished, 0, unstarted(day), inGroup, of("basic")): WithJob,
			job("gang", unfinished, 0, unstarted(day)):                    Unfinished,
			pod("b", unfinished, 0, unstarted(day), inGroup, of("gang")):  Unfinished,
			pod("alone", unfinished, 0, unstarted(day), inGroup):          Unfinished,
		},
	}})
}

func TestThePodsOfAJobWaitForTheJobsOwner(t *testing.T) {
	flow := func(name string) edit { return owned("Workflow.argoproj.io", name, true) }
	owners := map[string]facts.OwnerStatus{
		"running": {State: facts.OwnerNotFinished}, "done": finishedAgo(day), "recent": finishedAgo(day - time.Second),
	}
	everyPod := &Request{Chosen: func(r *Record) bool { return r.Kind == facts.Pod }}
	check(t, []scenario{
		{name: "the TTL begins when the owner finishes", settings: awaitWorkflows, owners: owners, want: reasons{
			job("a", Failed, year, flow("running")): Owned, pod("a-1", Failed, year, of("a")): WithJob,
			job("b", Failed, year, flow("unread")): Owned, pod("b-1", Failed, year, of("b")): WithJob,
			job("c", Failed, year, flow("done")): NeverDue, pod("c-1", Failed, year, of("c")): Expired,
			job("d", Failed, year, flow("recent")): NeverDue, pod("d-1", Failed, year, of("d")): Waiting,
			pod("evicted", Disrupted, year, of("a")): Expired,
		}},
		{name: "also without pods.stayWithJob", owners: owners,
			settings: func(s *Settings) { awaitWorkflows(s); s.StayWithJob = new(false) },
			want:     reasons{job("a", Failed, year, flow("running")): Owned, pod("a-1", Failed, year, of("a")): WithJob}},
		{name: "also in delete", settings: awaitWorkflows, owners: owners, request: everyPod,
			want: reasons{job("a", Failed, year, flow("running")): Owned, pod("a-1", Failed, year, of("a")): WithJob}},
	})
}
