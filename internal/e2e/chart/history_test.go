//go:build cluster

package chart

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// historyAnswer is what history -o json prints.
type historyAnswer struct {
	Context string
	Total   int
	Runs    []struct {
		Success bool
		Deleted int
	}
	Objects []e2e.Record
}

func (h historyAnswer) names() (names []string) {
	for _, o := range h.Objects {
		names = append(names, o.Kind+"/"+o.Name)
	}
	return names
}

// asAdmin runs a command on the release, whatever user the world has become.
func asAdmin(w *e2e.World, release string, args ...string) *e2e.Process {
	return w.StartWith(nil, append(args, "--from-cronjob", w.NS+"/"+release, "--kubeconfig", w.Kubeconfig)...)
}

func remembered(w *e2e.World, release string, args ...string) historyAnswer {
	w.T.Helper()
	p := asAdmin(w, release, append([]string{"history", "-o", "json"}, args...)...)
	return e2e.ParseJSON[historyAnswer](w.T, p.Exits(0).Stdout.String())
}

func TestFridaysFailureIsKnownOnMonday(t *testing.T) {
	t.Parallel()
	for _, namespaced := range []string{"false", "true"} {
		t.Run("namespaced="+namespaced, func(t *testing.T) {
			w := e2e.NewWorld(t)
			release, data, friday := w.Prefix+"pod-cleanup", w.Namespace("data"), f.Ago(3*f.Day)
			chartIn(w, "namespaces: ["+data+"]\nrbac: {namespaced: "+namespaced+"}", "install")
			runAs(w, w.NS, release).Ends(0, e2e.Counts{})
			e2e.Contains(t, asAdmin(w, release, "history").Exits(0).Stdout.String(), "last run")

			stays, expired := f.Job(data, "import", f.GaveUp, friday), f.Job(data, "export", f.WithTTL(f.Complete, 0), friday)
			w.HaveSince(friday.Add(-time.Hour), stays, expired)
			failed := f.Pod(data, "import-p9d", f.OOMKilled, friday, f.OwnedBy(stays))
			failed.Status.ContainerStatuses[0].State.Terminated.Message = "secret"
			w.Have(failed, f.Pod(data, "export-x4k", f.Completed, friday, f.OwnedBy(expired)))
			log, summary := runAs(w, w.NS, release).Exits(0).Log()

			h := remembered(w, release, "*")
			e2e.SameNames(t, "the history", h.names(), "Pod/import-p9d", "Job/export", "Pod/export-x4k")
			if len(h.Runs) != 2 || h.Total != summary.Deleted+summary.WithOwner || h.Context == "" {
				t.Errorf("the history is %+v after %+v", h, summary)
			}
			for _, r := range append(log.With("deleted"), remembered(w, release, "pod/import-*").Objects...) {
				want := map[string]string{"export": "0 spec.ttlSecondsAfterFinished 1", "import-p9d": "1d pods.failedTTL 0"}
				if got := fmt.Sprint(r.TTL, " ", r.TTLFrom, " ", r.Pods); got != want[r.Name] || r.Version == "" ||
					r.Message != "" {
					t.Errorf("a record is %+v", r)
				}
			}
			for name, code := range map[string]int{"pod/import-p9d": 1, "job/import": 0} {
				answer := asAdmin(w, release, "explain", name, "-n", data).Exits(code).Stdout.String()
				e2e.Contains(t, strings.Join(strings.Fields(answer), " "), "It is gone", "OOMKilled, exit code 137")
			}
		})
	}
}

func TestTwoRunsAtOnceAndASignalLoseNoRecord(t *testing.T) {
	w := e2e.NewWorld(t)
	release, other := w.Prefix+"pod-cleanup", w.Namespace("b")
	chartIn(w, "namespaces: ["+w.NS+", "+other+"]", "install")
	w.AddDuePods(w.NS, 10)
	w.AddDuePods(other, 10)
	for _, p := range []*e2e.Process{runAs(w, w.NS, release, "-n", w.NS), runAs(w, w.NS, release, "-n", other)} {
		p.Ends(0, e2e.Counts{Deleted: 10})
	}

	w.AddDuePods(w.NS, 50)
	p := runAs(w, w.NS, release, "--rate=2", "--burst=1")
	e2e.Await(t, "it has begun", func() bool { return len(w.Left(w.NS)) < 50 })
	e2e.Check(t, p.Cmd.Process.Signal(syscall.SIGTERM))
	p.Exits(1)

	h, deleted := remembered(w, release), 70-len(w.Left(w.NS))
	if len(h.Objects) != deleted || deleted == 70 || len(h.Runs) != 3 || h.Runs[2].Success {
		t.Errorf("%d were deleted, and the history has %d and the runs %+v", deleted, len(h.Objects), h.Runs)
	}
}

func TestTheHistoryOutlastsAnUpgradeAndARollback(t *testing.T) {
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	i := installation{w, h, w.Prefix + "pod-cleanup"}
	i.helm("install", e2e.Chart, "--set=namespaces={"+w.NS+"}")
	w.Have(e2e.DuePod(w.NS, "p"))
	runAs(w, w.NS, i.name).Ends(0, e2e.Counts{Deleted: 1})

	i.helm("upgrade", e2e.Chart, "--reuse-values", "--set=dryRun=true,commonLabels.team=ops")
	w.Have(e2e.DuePod(w.NS, "only-named"))
	runAs(w, w.NS, i.name).Ends(0, e2e.Counts{Deleted: 1})
	i.helm("rollback", "1")

	e2e.SameNames(t, "the history", remembered(w, i.name).names(), "Pod/p")
	i.helm("upgrade", e2e.Chart, "--reuse-values", "--set=history.enabled=false")
	e2e.Contains(t, asAdmin(w, i.name, "history").Exits(1).Stderr.String(), "history.enabled")
	runAs(w, w.NS, i.name).Ends(0, e2e.Counts{Deleted: 1})
}

func TestADamagedHistoryStopsNoDeletionAndIsLeftAsItIs(t *testing.T) {
	w := e2e.NewWorld(t)
	release := w.Prefix + "pod-cleanup"
	chartIn(w, "namespaces: ["+w.NS+"]", "install")
	key, stored := client.ObjectKey{Namespace: w.NS, Name: release + "-history"}, &corev1.ConfigMap{}
	e2e.Check(t, w.Get(t.Context(), key, stored))
	stored.BinaryData = map[string][]byte{"history.jsonl.gz": []byte("oops")}
	e2e.Check(t, w.Update(t.Context(), stored))
	w.Have(e2e.DuePod(w.NS, "p"))

	log := runAs(w, w.NS, release).Ends(1, e2e.Counts{Deleted: 1})

	e2e.Contains(t, log.With("history failed").Errors(), "damaged")
	e2e.Contains(t, asAdmin(w, release, "history").Exits(1).Stderr.String(), "damaged")
	asAdmin(w, release, "overview").Exits(0)
	e2e.Check(t, w.Get(t.Context(), key, stored))
	e2e.SameNames(t, "what is stored", []string{string(stored.BinaryData["history.jsonl.gz"])}, "oops")
}

func TestAReleasedHistoryOpensWholeAndTheReleaseReadsOurs(t *testing.T) {
	e2e.WithEachRelease(t, "1.3.0", func(t *testing.T, released e2e.Release) {
		h := newHelm(t)
		w := e2e.WorldIn(t, e2e.Shared)
		i, ours, theirs := installation{w, h, w.Prefix + "pod-cleanup"}, w.Binary, released.Binary(t)
		var want []string
		deleteOne := func(name, binary string) {
			w.Binary, want = binary, append(want, "Pod/"+name)
			w.Have(e2e.DuePod(w.NS, name))
			runAs(w, w.NS, i.name).Ends(0, e2e.Counts{Deleted: 1})
			for _, w.Binary = range []string{theirs, ours} {
				e2e.SameNames(t, "the history after "+name, remembered(w, i.name, "*").names(), want...)
			}
		}
		i.helm("install", released.Chart(t), "--set=namespaces={"+w.NS+"}")
		deleteOne("before", theirs)
		i.helm("upgrade", e2e.Chart, "--reuse-values")
		deleteOne("upgraded", ours)
		i.helm("rollback", "1")
		deleteOne("rolled-back", theirs)
	})
}

func TestAMissingHistorySaysHowToCreateIt(t *testing.T) {
	w := e2e.NewWorld(t)
	release, sh := w.Prefix+"pod-cleanup", e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	chartIn(w, "namespaces: ["+w.NS+"]", "install")
	sh.Do("kubectl", "delete", "configmap", release+"-history", "-n", w.NS)

	_, command, _ := strings.Cut(asAdmin(w, release, "history").Exits(1).Stderr.String(), "run: kubectl ")

	sh.Do("kubectl", strings.Fields(command)...)
	runAs(w, w.NS, release).Ends(0, e2e.Counts{})
}
