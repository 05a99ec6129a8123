package policy

import (
	"testing"

	"pod-cleanup/internal/facts"
)

// The laws cover these cases among many others. Here each has a name, and the reason that a user sees.
func TestWhenTwoRulesApply(t *testing.T) {
	const week = TTL(7 * day)
	mpiJob := owned("MPIJob.kubeflow.org", "mpi", true)
	unknownOwner := owned("Thing.example.com", "thing", false)
	awaitsMPI := func(s *Settings) {
		s.Lists[FinishedOwners], s.TTLs[JobsSucceededTTL] = []string{"MPIJob.kubeflow.org"}, week
	}
	awaitsWorkflows := func(s *Settings) { s.Lists[FinishedOwners] = []string{"Workflow.argoproj.io"} }
	runningWorkflow := map[string]facts.OwnerStatus{"flow": {State: facts.OwnerNotFinished}}
	launcher := func() reasons {
		return reasons{job("j", Succeeded, day, mpiJob): Owned, pod("p", Succeeded, day, of("j")): WithJob}
	}
	check(t, []scenario{
		{name: "an owner that can't be read", settings: awaitsMPI, want: launcher(),
			owners: map[string]facts.OwnerStatus{"mpi": {State: facts.Unreadable}}},
		{name: "an owner that there was no time to read", settings: awaitsMPI, want: launcher()},
		{
			name: "a never that maxTTL shortens, and two owners in either order", owners: runningWorkflow,
			settings: func(s *Settings) { awaitsWorkflows(s); s.TTLs[MaxTTL] = week },
			want: reasons{
				pod("a", Failed, year, forever, unknownOwner, workflow): Owned,
				pod("b", Failed, year, forever, workflow, unknownOwner): Owned,
			},
		},
		{
			name: "a Job's never that maxTTL shortens", settings: func(s *Settings) { s.TTLs[MaxTTL] = week },
			want: reasons{job("j", Failed, year, forever): NeverDue, pod("p", Failed, year, forever): Expired},
		},
		{
			name: "a namespace's never that maxTTL shortens", namespace: Metadata{TTL: explicitTTL(Never.Duration())},
			settings: func(s *Settings) { s.TTLs[MaxTTL] = week },
			want:     reasons{job("j", Failed, year): NeverDue, pod("p", Failed, year): Expired},
		},
		{
			name: "the threshold, and a Job's pod that a running workflow owns too", owners: runningWorkflow,
			settings: func(s *Settings) { awaitsWorkflows(s); s.Threshold, s.TTLs[JobsSucceededTTL] = 1, week },
			want: reasons{
				job("j", Succeeded, hour): Waiting, pod("p", Succeeded, hour, of("j"), workflow): WithJob,
				pod("other", Failed, hour): Waiting,
			},
		},
		{
			name:     "the threshold, and a failed attempt under its Job's failed-ttl",
			settings: func(s *Settings) { s.Threshold, s.TTLs[JobsSucceededTTL] = 1, week },
			want: reasons{
				job("j", Succeeded, 2*hour, failedTTL(30*day)): Waiting, pod("attempt", Failed, 2*hour, of("j")): WithJob,
				pod("newer", Failed, hour): Waiting,
			},
		},
		{
			name:     "a pendingTTL, and a Job whose pod Kueue manages",
			settings: func(s *Settings) { s.TTLs[JobsPendingTTL] = TTL(hour) },
			want: reasons{
				job("j", unfinished, 0, unstarted(day)):                   HeldByPod,
				pod("p", unfinished, 0, unstarted(day), of("j"), managed): WithJob,
			},
		},
		{
			name:     "CronJob.batch in owners, with a TTL only for failed Jobs",
			settings: func(s *Settings) { s.Lists[Owners], s.TTLs[JobsFailedTTL] = []string{"CronJob.batch"}, week },
			want:     reasons{job("j", Succeeded, day, ofCronJob): NeverDue, pod("p", Succeeded, day, of("j")): WithJob},
		},
		{
			name:     "a pendingTTL, and a pod that waits for its gang",
			settings: func(s *Settings) { s.TTLs[PodsPendingTTL] = TTL(hour) },
			want: reasons{
				pod("gang", unfinished, 0, unstarted(day), func(r *Record) { r.Unstarted.Queue = facts.InGang }): Unfinished,
				pod("alone", unfinished, 0, unstarted(day)):                                                      NeverStarted,
			},
		},
	})
}

func TestWhatTheCatalogDecides(t *testing.T) {
	const restoreKind = "Restore.k8s.mariadb.com"
	restore, gang := owned(restoreKind, "restore", true), owned("PodGroup.scheduling.k8s.io", "gang", false)
	complete := map[string]facts.OwnerStatus{"restore": finishedAgo(year)}
	check(t, []scenario{
		{
			name: "an owner that runs its Job again after it has finished", owners: complete,
			settings: func(s *Settings) { deleteJobsAtOnce(s); s.Lists[FinishedOwners] = []string{restoreKind} },
			want:     reasons{job("j", Succeeded, year, restore): Owned},
		},
		{
			name: "also where it is in both lists", owners: complete,
			settings: func(s *Settings) {
				deleteJobsAtOnce(s)
				s.Lists[Owners], s.Lists[FinishedOwners] = []string{restoreKind}, []string{restoreKind}
			},
			want: reasons{job("j", Succeeded, year, restore): Owned},
		},
		{
			name:     "the Job is deleted if the kind is only in owners",
			settings: func(s *Settings) { deleteJobsAtOnce(s); s.Lists[Owners] = []string{restoreKind} },
			want:     reasons{job("j", Succeeded, year, restore): Expired},
		},
		{name: "a PodGroup does not protect a pod that another owner controls", want: reasons{
			job("j", Succeeded, year): NeverDue, pod("p", Succeeded, year, gang, of("j")): Expired,
			pod("only", Succeeded, year, gang):                                                 Owned,
			pod("uncontrolled", Succeeded, year, gang, owned("ReplicaSet.apps", "web", false)): Owned,
		}},
	})
}
