package policy

import (
	"testing"
	"time"

	"pod-cleanup/internal/facts"
)

// unchosen is the reason for an object that the request does not select, and that has no protection.
const unchosen Reason = ""

func caused(cause string) edit { return func(r *Record) { r.Evidence.Causes = []string{cause} } }

func TestARequest(t *testing.T) {
	notOOM := &Request{Chosen: func(r *Record) bool {
		return r.Kind == facts.Pod && !r.HasCause("oomkilled")
	}, OlderThan: TTL(5 * minute)}
	check(t, []scenario{
		{name: "only chosen pods that have finished, whatever the settings' TTL", request: notOOM, want: reasons{
			pod("old-enough", Failed, 5*minute):            Requested,
			pod("recent", Failed, 5*minute-time.Second):    Waiting,
			pod("other", Failed, day, caused("OOMKilled")): unchosen,
			pod("runs", unfinished, 0):                     Unfinished,
			pod("unselected", Failed, day, unselected):     OutOfScope,
			job("job", Failed, year, specTTL(0)):           unchosen,
			pod("of-job", Failed, year, of("job")):         Requested,
		}},
		{name: "every protection applies, even if the pod's own TTL has passed", request: notOOM, want: reasons{
			pod("pinned", Failed, day, keep):              Pinned,
			pod("misspelt", Failed, day, unreadable):      BadAnnotation,
			pod("going", Failed, day, finalizing):         Terminating,
			pod("step", Failed, day, workflow, ttl(0)):    Owned,
			pod("applied", Failed, day, deployed):         Deployed,
			job("retries", unfinished, 0):                 Unfinished,
			pod("attempt", Failed, day, of("retries")):    JobRunning,
			pod("driver", Failed, day):                    HeldByPod,
			pod("worker", unfinished, 0, under("driver")): Unfinished,
		}},
		{name: "a Job that a selector leaves out keeps its pods, unless they were disrupted", request: notOOM,
			want: reasons{
				job("retained", Failed, day, unselected):       OutOfScope,
				pod("logs", Failed, day, of("retained")):       WithJob,
				pod("evicted", Disrupted, day, of("retained")): Requested,
			}},
		{name: "each annotation must have passed", request: notOOM,
			namespace: Metadata{FailedTTL: explicitTTL(day)}, want: reasons{
				pod("passed", Failed, day, ttl(hour)):              Requested,
				pod("own", Succeeded, hour, ttl(day)):              Waiting,
				pod("namespace", Failed, hour, ttl(0)):             Waiting,
				job("kept", Succeeded, hour, forever):              NeverDue,
				pod("of-kept", Succeeded, hour, of("kept")):        NeverDue,
				job("failed", Failed, hour):                        Waiting,
				pod("of-failed", Succeeded, 2*day, of("failed")):   Waiting,
				job("retried", Succeeded, 2*day, failedTTL(3*day)): HeldByPod,
				pod("first-try", Failed, 4*day, of("retried")):     Waiting,
			}},
		{name: "maxTTL shortens a TTL annotation, but does not override a pin", request: notOOM,
			settings: func(s *Settings) { s.TTLs[MaxTTL] = 0 }, want: reasons{
				pod("for-ever", Failed, hour, forever): Requested,
				pod("pinned", Failed, hour, keep):      Pinned,
			}},
	})
}

func TestAnOverrideByCause(t *testing.T) {
	longer := Override{Causes: []string{"oomkilled"}, Retention: retentionOf("pods.failedTTL", "7d")}
	sooner := Override{Causes: []string{"succeeded", "unknown"},
		Retention: retentionOf("pods.succeededTTL", "0", "pods.failedTTL", "0")}
	check(t, []scenario{{name: "by the cause or the outcome", settings: overridden(longer, sooner), want: reasons{
		pod("oom", Failed, 2*day, caused("OOMKilled")):    Waiting,
		pod("crashed", Failed, 2*day, caused("Error")):    Expired,
		pod("new-crash", Failed, minute, caused("Error")): Waiting,
		pod("done", Succeeded, minute):                    Expired,
		pod("no-cause", Failed, minute):                   Expired,
	}}})
}
