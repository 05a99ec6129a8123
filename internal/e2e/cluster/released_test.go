//go:build cluster

package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// refill gives the namespace an object for each reason, with the same names and times whenever it is called.
func refill(w *e2e.World, now time.Time) {
	background := client.PropagationPolicy(metav1.DeletePropagationBackground)
	e2e.Check(w.T, w.DeleteAllOf(w.T.Context(), &batchv1.Job{}, client.InNamespace(w.NS), background))
	e2e.Check(w.T, w.DeleteAllOf(w.T.Context(), &corev1.Pod{}, client.InNamespace(w.NS)))
	old, recent, cron := now.Add(-2*f.Day), now.Add(-20*time.Minute), f.CronJob(w.NS, "cron")
	cron.UID = "cron"
	expired, held := f.Job(w.NS, "expired", f.WithTTL(f.GaveUp, time.Hour), old), f.Job(w.NS, "held", f.WithTTL(f.GaveUp, time.Hour), old)
	retrying, history := f.Job(w.NS, "retrying", f.Retrying, old), f.Job(w.NS, "history", f.Complete, recent, f.OwnedBy(cron))
	w.Have(expired, held, retrying, history)
	w.Have(
		f.Job(w.NS, "stale", f.GaveUp, old, f.OwnedBy(cron)),
		f.Job(w.NS, "no-ttl", f.Complete, old),
		f.Job(w.NS, "flux", f.Complete, old, f.Labelled("kustomize.toolkit.fluxcd.io/name", "app")),
		f.Pod(w.NS, "expired-1", f.OOMKilled, old, f.OwnedBy(expired)),
		f.Pod(w.NS, "held-1", f.Crashed, old, f.OwnedBy(held), f.Labelled("pod-cleanup/keep", "true")),
		f.Pod(w.NS, "retrying-1", f.Crashed, old, f.OwnedBy(retrying)),
		f.Pod(w.NS, "history-1", f.Completed, recent, f.OwnedBy(history)),
		f.Pod(w.NS, "evicted", f.Evicted, old),
		f.Pod(w.NS, "noise", f.Completed, recent),
		f.Pod(w.NS, "theirs", f.Crashed, old, f.Labelled("team", "other")),
		f.Pod(w.NS, "patient", f.Crashed, old, f.Annotated("pod-cleanup/ttl", "1h"), f.Annotated("pod-cleanup/failed-ttl", "1w")),
		f.Pod(w.NS, "typo", f.Crashed, old, f.Annotated("pod-cleanup/ttl", "3600")),
	)
}

// shown is what one run showed its user.
type shown struct {
	exit    int
	records []map[string]json.RawMessage
	metrics []string
}

// These differ from run to run, or are sentences for people, so only the key has to be there.
var freeKeys = []string{"time", "duration", "uid", "error", "hint"}

// includes reports whether a record has every key of the released one, with the same value.
func includes(record, released map[string]json.RawMessage) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(released)), func(key string) bool {
		return record[key] == nil || (!slices.Contains(freeKeys, key) && string(record[key]) != string(released[key]))
	})
}

func TestAllThatTheReleasedBinaryShowsIsStillThere(t *testing.T) {
	t.Parallel()
	released := filepath.Join(e2e.ReleasedSource(t), "pod-cleanup")
	if output, err := exec.Command("go", "build", "-C", filepath.Dir(released), "-o", released).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	// With no garbage collector, the pods of a deleted Job can't change under the next run.
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	gateway, scrape := w.StartPushgateway()
	now, admin, elsewhere := f.Ago(0), w.User, w.Namespace("elsewhere")
	w.AddQuota("jobs", "7")
	leaving := e2e.DeadPod(elsewhere, "leaving", f.Finalized("example.com/hold"))
	w.Have(leaving)
	e2e.Check(t, w.Delete(t.Context(), leaving))
	w.Become("reader")
	grant(w, w.NS, "get namespaces", "list pods", "list jobs")
	reader := w.User

	observe := func(program string, settings []string) (s shown) {
		refill(w, now)
		w.Binary = program
		job := fmt.Sprint(time.Now().UnixNano()) // so that no run is shown the metrics of another
		p := w.Run(append([]string{"LOG_LEVEL=debug", "LABEL_SELECTOR=team!=other", "PUSHGATEWAY_URL=" + gateway.String(), "PUSHGATEWAY_JOB=" + job}, settings...)...)
		_ = p.Cmd.Wait()
		s.exit = p.Cmd.ProcessState.ExitCode()
		for line := range strings.Lines(p.Stdout.String()) {
			s.records = append(s.records, nil)
			e2e.Check(t, json.Unmarshal([]byte(line), &s.records[len(s.records)-1]))
		}
		for _, series := range regexp.MustCompile(`(?m)^pod_cleanup_.*job="`+job+`".*`).FindAllString(scrape(), -1) {
			s.metrics = append(s.metrics, regexp.MustCompile(job+`|(_seconds).*`).ReplaceAllString(series, "$1"))
		}
		return s
	}

	seen, today := map[string]bool{}, w.Binary
	for name, c := range map[string]struct {
		user     testcluster.User
		settings []string
	}{
		"a dry run":            {admin, []string{"DRY_RUN=true"}},
		"a real run":           {admin, []string{"NAMESPACES=" + w.NS + ",absent"}},
		"a cap":                {admin, []string{"MAX_DELETIONS=1"}},
		"every extra":          {admin, []string{"JOBS_SUCCEEDED_TTL=1w", "JOBS_SUPERSEDED_TTL=1h", "QUOTA_HEADROOM=50", "PODS_THRESHOLD=1"}},
		"nothing covered":      {admin, []string{"NAMESPACE_SELECTOR=team=nobody"}},
		"a push that fails":    {admin, []string{"PUSHGATEWAY_URL=" + gateway.String() + "/absent"}},
		"a bad setting":        {admin, []string{"PODS_FAILED_TTL=3600"}},
		"no right to delete":   {reader, []string{"NAMESPACES=" + w.NS, "POD_FIELD_SELECTOR=metadata.name=none", "JOBS_SUCCEEDED_TTL=0"}},
		"no right to the list": {reader, nil},
	} {
		w.User = c.user
		before, after := observe(released, c.settings), observe(today, c.settings)
		if seen[fmt.Sprint("exit ", before.exit)] = true; before.exit != after.exit {
			t.Errorf("%s: exit %d was %d", name, after.exit, before.exit)
		}
		for _, want := range before.records {
			seen[strings.Trim(string(want["msg"]), `"`)], seen[strings.Trim(string(want["reason"]), `"`)] = true, true
			if !slices.ContainsFunc(after.records, func(got map[string]json.RawMessage) bool { return includes(got, want) }) {
				t.Errorf("%s: this record is gone:\n%s\nfrom\n%s", name, want, after.records)
			}
		}
		for _, want := range before.metrics {
			if seen[regexp.MustCompile(`^\w+`).FindString(want)] = true; !slices.Contains(after.metrics, want) {
				t.Errorf("%s: %s is gone from %q", name, want, after.metrics)
			}
		}
	}
	for want := range strings.SplitSeq("exit 0,exit 1,exit 2,started,deleted,would delete,kept,delete failed,read failed,push failed,"+
		"too little can go,namespace not found,no namespace is covered,work remains,summary,out-of-scope,unfinished,terminating,pinned,"+
		"bad-annotation,job-running,with-job,owner,deploy-tool,waiting,never,held-by-pod,expired,superseded,quota,threshold,"+
		"pod_cleanup_last_run_deleted,pod_cleanup_last_run_kept,pod_cleanup_last_run_success", ",") {
		if !seen[want] {
			t.Errorf("the released binary never showed %q, so that was not compared", want)
		}
	}

	w.User = admin
	refill(w, now)
	for _, args := range [][]string{
		{"help"}, {"--help"}, {"-h"}, {"explain", "--help"}, {"version"}, {"--version"}, {"frobnicate"}, {"--"}, {"-n", "--help"}, {"help", "x"}, {"explain"}, {"explain", "a/b/c"},
		{"explain", w.NS}, {"EXPLAIN", w.NS + "/"}, {"explain", w.NS + "/pod/noise"}, {"explain", w.NS + "/", "noise"},
		{"explain", w.NS + "/absent"}, {"explain", "absent"},
	} {
		w.Binary = released
		before := w.Start(nil, args...)
		_ = before.Cmd.Wait()
		w.Binary = today
		after := w.Start(nil, args...).Exits(before.Cmd.ProcessState.ExitCode()).Stdout.String()
		e2e.SameNames(t, fmt.Sprint(args), e2e.Rows(after), e2e.Rows(before.Stdout.String())...)
		e2e.Contains(t, after, regexp.MustCompile(`CLEANUP_\w+`).FindAllString(before.Stdout.String(), -1)...)
	}
}
