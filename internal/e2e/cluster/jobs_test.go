//go:build cluster

package cluster

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// This file tests delete jobs, with the real garbage collector.

func TestOverviewNamesTheCommandThatFreesAQuota(t *testing.T) {
	e2e.NeedControllers(t)
	w := e2e.NewWorld(t)
	for i := range 8 {
		job := f.Job(w.NS, fmt.Sprint("done-", i), f.Complete, f.Ago(time.Hour))
		w.Have(job)
		w.Have(f.Pod(w.NS, job.Name+"-a", f.Completed, f.Ago(time.Hour), f.OwnedBy(job)))
	}
	w.Have(f.Job(w.NS, "busy", f.Active, f.Ago(time.Hour)))
	w.Have(f.Job(w.NS, "patient", f.WithTTL(f.Complete, f.Day), f.Ago(time.Hour)))
	w.AddQuota("jobs", "10")
	w.AddQuota("roomy", "13")
	type quota struct {
		Namespace, Name, Resource string
		Used, Hard, Finished      int
	}
	var quotas []quota
	e2e.Await(t, "the quota is counted", func() bool {
		quotas = e2e.ParseJSON[struct{ Quotas []quota }](t, typed(w, "overview -o json").Exits(0).Stdout.String()).Quotas
		return len(quotas) > 0
	})
	if want := (quota{w.NS, "jobs", "count/jobs.batch", 10, 10, 9}); len(quotas) != 1 || quotas[0] != want {
		t.Errorf("the quotas are %+v", quotas)
	}

	overview := typed(w, "overview").Exits(0).Stdout.String()
	command := regexp.MustCompile(`pod-cleanup (delete jobs .*)`).FindStringSubmatch(overview)[1]
	e2e.Contains(t, overview, "deletes 8 Jobs")
	p := typed(w, command+" --yes -o json")

	if _, summary := p.Exits(0).Log(); summary.Deleted != 8 || summary.WithOwner != 8 {
		t.Errorf("the summary is %+v", summary)
	}
	e2e.Contains(t, sentences(&p.Stderr), "1 kept:", "--max-ttl 0")
	awaitLeft(w, "Job/busy", "Job/patient")
	e2e.Await(t, "the quota accepts a Job", func() bool {
		return w.Create(t.Context(), f.Job(w.NS, "new", f.New, time.Time{}), client.DryRunAll) == nil
	})
	e2e.Contains(t, typed(w, "delete --all --yes -n "+w.NS).Exits(0).Stderr.String(), "delete jobs")
	typed(w, command+" --yes -o json --max-ttl 0").Ends(0, e2e.Counts{Deleted: 1})
}

func TestTwoSourcesOfFailedJobsAreFoundAndCleared(t *testing.T) {
	w := e2e.NewWorld(t)
	cronJob, finished := f.CronJob(w.NS, "sync"), f.Ago(3*time.Hour)
	w.Have(cronJob)
	for i := range 12 {
		w.Have(f.Job(w.NS, fmt.Sprint("sync-2931", i), f.GaveUp, finished, f.OwnedBy(cronJob)))
		w.Have(f.Job(w.NS, fmt.Sprintf("report-%dx-eu", i), f.GaveUp, finished))
	}
	others := []string{"Job/migrate", "Job/reporting", "Job/backfill-2"}
	for _, name := range others {
		w.Have(f.Job(w.NS, strings.TrimPrefix(name, "Job/"), f.GaveUp, finished))
	}

	table := strings.Split(typed(w, "overview --by owner --top 2").Exits(0).Stdout.String(), "\n")
	first, second := strings.Fields(table[1])[0], strings.Fields(table[2])[0]
	e2e.SameNames(t, "the sources", []string{first, second}, "CronJob/sync", "Job/report-*")
	e2e.Contains(t, table[3], "3 more")
	typed(w, "delete jobs --yes -o json -n "+w.NS+" --owner "+first+","+second).Ends(0, e2e.Counts{Deleted: 24})
	w.WantLeft(w.NS, others...)

	typed(w, "delete Job/MIGRATE job/back* --yes -o json -n "+w.NS).Ends(0, e2e.Counts{Deleted: 2})
	w.WantLeft(w.NS, "Job/reporting")
}

// A pin on a pod doesn't change its Job's version.
func TestAPodThatIsPinnedWhileTheQuestionWaitsKeepsItsJob(t *testing.T) {
	e2e.NeedControllers(t)
	w := e2e.NewWorld(t)
	for _, name := range []string{"deleted", "stays"} {
		job := f.Job(w.NS, name, f.GaveUp, f.Ago(f.Day))
		w.Have(job)
		w.Have(e2e.DuePod(w.NS, name+"-a", f.OwnedBy(job)), e2e.DuePod(w.NS, name+"-b", f.OwnedBy(job)))
	}
	p := askedToDelete(w, "jobs", "-n", w.NS)
	admin := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	admin.Do("kubectl", "annotate", "-n", w.NS, "pod/stays-a", "pod-cleanup/keep=true")

	e2e.Contains(t, p.types("y\n").exits(0), "2 Jobs", "2 that failed", "4 pods",
		"deleted=1 withOwner=2 skipped=1")
	awaitLeft(w, "Job/stays", "Pod/stays-a", "Pod/stays-b")
}
