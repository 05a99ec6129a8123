package policy

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

func overridden(entries ...Override) func(*Settings) {
	return func(s *Settings) { s.Overrides = entries }
}

var (
	hastyOnes, _ = labels.Parse("hasty")
	isHasty      = labelled("hasty")

	payments = Override{Scope: Scope{Namespaces: Globs{"pay-*"}}, Retention: retentionOf("pods.failedTTL", "7d")}
	hasty    = Override{
		Scope:     Scope{LabelSelector: hastyOnes},
		Retention: retentionOf("pods.failedTTL", "0", "jobs.succeededTTL", "10m", "owners", ""),
	}
)

func TestOverrides(t *testing.T) {
	check(t, []scenario{
		{name: "the first entry that matches applies, and inherits the rest from the top level",
			settings: overridden(payments, hasty), want: reasons{
				pod("week", Failed, 2*day, in("pay-eu"), isHasty):      Waiting,
				pod("inherits", Succeeded, hour, in("pay-eu")):         Expired,
				job("shielded", Succeeded, day, in("pay-eu"), isHasty): NeverDue,
				pod("at-once", Failed, minute, isHasty):                Expired,
				job("soon", Succeeded, 10*minute, isHasty):             Expired,
				pod("plain", Failed, minute):                           Waiting,
			}},
		{name: "every matcher of an entry must match", settings: overridden(
			Override{Scope: Scope{NamespaceSelector: hastyOnes}, Retention: hasty.Retention},
			Override{Scope: Scope{Namespaces: Globs{"ns"}, LabelSelector: hastyOnes}, Retention: hasty.Retention},
		), want: reasons{
			pod("all", Failed, minute, isHasty):                Expired,
			pod("no-label", Failed, minute):                    Waiting,
			pod("elsewhere", Failed, minute, isHasty, in("b")): Waiting,
		}},
		{name: "a list replaces the top level's",
			settings: func(s *Settings) { s.Overrides, s.Lists[Owners] = []Override{hasty}, []string{"Workflow.argoproj.io"} },
			want: reasons{
				pod("a", Failed, year, workflow): Expired, pod("b", Failed, year, workflow, isHasty): Owned,
			}},
		{name: "it does not widen the scope, and annotations take precedence",
			settings: func(s *Settings) { s.Overrides, s.ExcludeNamespaces = []Override{hasty}, Globs{"b"} },
			want: reasons{
				pod("a", Failed, year, isHasty, in("b")):     OutOfScope,
				pod("b", Failed, minute, isHasty, ttl(hour)): Waiting,
			}},
		{name: "the quota treats its TTL as a TTL from the settings", quota: 1,
			settings: func(s *Settings) { s.Overrides, s.QuotaHeadroom = []Override{hasty}, 100 },
			want: reasons{
				job("a", Succeeded, 6*minute, isHasty): Quota, job("b", Succeeded, year): NeverDue,
			}},
		{name: "it can set supersededTTL when the top level does not",
			settings: overridden(Override{Scope: hasty.Scope, Retention: retentionOf("jobs.supersededTTL", "1h")}),
			want: reasons{
				job("a", Failed, day, ofCronJob, isHasty): Superseded,
				job("b", Failed, day, ofCronJob):          Owned,
				job("c", Succeeded, hour, ofCronJob):      Owned,
			}},
	})
}

func TestMaxTTL(t *testing.T) {
	const week = 7 * day
	capped := func(s *Settings) { s.TTLs[MaxTTL] = TTL(week) }
	check(t, []scenario{
		{name: "it shortens a TTL that an object sets", settings: capped, want: reasons{
			job("year", Succeeded, week, specTTL(year)): Expired, pod("never", Failed, week, forever): Expired,
			pod("almost", Failed, week-time.Second, forever): Waiting, pod("shorter", Failed, hour, ttl(hour)): Expired,
		}},
		{name: "it shortens a TTL that a namespace sets", namespace: Metadata{TTL: explicitTTL(Never.Duration())},
			settings: capped,
			want:     reasons{pod("p", Failed, week): Expired}},
		{name: "it does not affect a pin or a TTL from the settings",
			settings: func(s *Settings) { s.TTLs[MaxTTL], s.TTLs[PodsFailedTTL] = TTL(week), Never },
			want: reasons{
				pod("pinned", Failed, year, keep, forever): Pinned,
				pod("p", Failed, year):                     NeverDue,
				job("j", Failed, year):                     NeverDue,
			}},
		{name: "a shortened TTL does not override an owner or a deploy tool", settings: capped, want: reasons{
			job("migration", Succeeded, year, forever, deployed):        Deployed,
			pod("worker", Succeeded, year, forever, workflow):           Owned,
			job("history", Succeeded, year, forever, ofCronJob):         Owned,
			job("operator's", Succeeded, week, specTTL(year), workflow): Owned,
		}},
		{name: "a pod protects its Job until its shortened TTL has passed", settings: capped, want: reasons{
			job("j", Failed, day, ttl(0)): HeldByPod, pod("p", Failed, day, of("j"), forever): WithJob,
		}},
		{name: "an override can turn it off", settings: func(s *Settings) {
			capped(s)
			s.Overrides = []Override{{Scope: hasty.Scope, Retention: retentionOf("maxTTL", "never")}}
		}, want: reasons{pod("p", Failed, year, forever, isHasty): NeverDue}},
	})
}
