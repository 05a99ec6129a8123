//go:build cluster

package cluster

import (
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

const workers = 16

func TestASignalLetsDeletesInFlightFinish(t *testing.T) {
	t.Parallel()
	// Under nohup, what we start would inherit an ignored SIGHUP, unless we have a handler for it.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(hangups) })
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) { checkSignal(t, signal) })
	}
}

func checkSignal(t *testing.T, signal syscall.Signal) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 40)
	var inFlight atomic.Int32
	release := make(chan struct{})
	proxy(w, onDeletes(func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		inFlight.Add(1)
		<-release
		server.ServeHTTP(rw, r)
	}))
	p := w.Run("NAMESPACES=" + w.NS)
	e2e.Await(t, "every worker has a DELETE in flight", func() bool { return inFlight.Load() == workers })
	e2e.Check(t, p.Cmd.Process.Signal(signal))
	time.Sleep(time.Second) // nothing shows from outside that the signal has arrived
	close(release)

	log := p.Ends(1, e2e.Counts{Deleted: 16, Remaining: 24})
	e2e.Contains(t, log.With("interrupted").Errors(), signal.String())
	left := w.Left(w.NS)
	deleted := log.With("deleted")
	isLeft := func(r e2e.Record) bool { return slices.Contains(left, "Pod/"+r.Name) }
	if len(left) != 24 || len(deleted) != 16 || slices.ContainsFunc(deleted, isLeft) {
		t.Errorf("%v are left after %v", left, deleted.Decisions())
	}
}

// addMixture adds 41 objects that are due, and returns what is to stay.
func addMixture(w *e2e.World) (stays []string) {
	e2e.NeedControllers(w.T)
	expired := f.Job(w.NS, "expired", f.WithTTL(f.GaveUp, 0), f.Ago(f.Day))
	running := f.Job(w.NS, "running", f.Retrying, f.Ago(f.Day))
	w.Have(expired, running)
	w.Have(e2e.DuePod(w.NS, "attempt", f.OwnedBy(running)),
		e2e.DuePod(w.NS, "pinned", f.Labelled("pod-cleanup/keep", "true")),
		f.Pod(w.NS, "with-job", f.Crashed, f.Ago(time.Minute), f.OwnedBy(expired)))
	w.AddDuePods(w.NS, 40)
	return []string{"Job/running", "Pod/attempt", "Pod/pinned"}
}

func TestAfterSIGKILLTheNextRunFinishes(t *testing.T) {
	w := e2e.NewWorld(t)
	stays := addMixture(w)
	var countdown atomic.Int32
	kill := make(chan struct{}, 1)
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		switch left := countdown.Add(-1); {
		case left == 0:
			server.ServeHTTP(rw, r)
			kill <- struct{}{}
		case left < 0 && left > -100:
			hang(rw, r, server)
		default:
			server.ServeHTTP(rw, r)
		}
	})
	// Three requests are the read.
	for _, moment := range []int32{1, 2, 3, 4, 5, 9, 20} {
		countdown.Store(moment)
		p := w.Run("NAMESPACES=" + w.NS)
		<-kill
		e2e.Check(t, p.Cmd.Process.Kill())
		p.Exits(-1)
		time.Sleep(200 * time.Millisecond) // for what it had sent to reach the proxy
	}
	countdown.Store(1000)
	if _, summary := w.Run().Exits(0).Log(); summary.Deleted == 0 || summary.Deleted == 41 {
		t.Errorf("the killed runs did all or nothing: %+v", summary.Counts)
	}
	e2e.Await(t, "the end state is reached", func() bool { return slices.Equal(w.Left(w.NS), stays) })
}

func TestTwoRunsAtOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	stays := addMixture(w)
	var lists atomic.Int32
	bothHaveRead := make(chan struct{})
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodDelete {
			<-bothHaveRead
		}
		server.ServeHTTP(rw, r)
		if strings.HasSuffix(r.URL.Path, "/jobs") && lists.Add(1) == 2 {
			close(bothHaveRead)
		}
	})
	first, second := w.Run("NAMESPACES="+w.NS), w.Run("NAMESPACES="+w.NS)
	_, a := first.Exits(0).Log()
	_, b := second.Exits(0).Log()
	// The server can answer 200 to both of two DELETEs that meet.
	if a.Deleted+a.Skipped != 41 || b.Deleted+b.Skipped != 41 || a.Deleted+b.Deleted < 41 {
		t.Errorf("summaries: %+v and %+v", a.Counts, b.Counts)
	}
	e2e.Await(t, "the end state is reached", func() bool { return slices.Equal(w.Left(w.NS), stays) })
}

func TestMaxDeletionsIsExactAndFair(t *testing.T) {
	w := e2e.NewWorld(t)
	small := w.Namespace("small")
	w.AddDuePods(w.NS, 6)
	w.Have(e2e.DuePod(small, "x"), e2e.DuePod(small, "y"))
	dry := w.Run("MAX_DELETIONS=5", "DRY_RUN=true").Ends(0, e2e.Counts{Deleted: 5, Remaining: 3})
	wet := w.Run("MAX_DELETIONS=5").Ends(0, e2e.Counts{Deleted: 5, Remaining: 3})
	e2e.SameNames(t, "the real run against the dry one",
		wet.With("deleted").Decisions(), dry.With("would delete").Decisions()...)
	w.WantLeft(w.NS, "Pod/p003", "Pod/p004", "Pod/p005")
	w.WantLeft(small)
	warnings := wet.With("work remains")
	if len(warnings) != 1 || warnings[0].Limit != "maxDeletions" || warnings[0].Level != "WARN" {
		t.Errorf("warnings = %+v", warnings)
	}
}

// internal/fairqueue and internal/sweep check the turns of namespaces and the progress records, on a fake clock.
func TestTheTimeoutEndsALongRunWithTrueCounts(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 50)
	log, summary := w.Run("TIMEOUT=6s", "RATE=5", "BURST=1", "NAMESPACES="+w.NS).Exits(0).Log()
	left := len(w.Left(w.NS))
	addsUp := summary.Counts == e2e.Counts{Deleted: 50 - left, Remaining: left}
	if !addsUp || summary.Deleted == 0 || summary.Deleted > 30 {
		t.Errorf("%d are left after %+v", left, summary.Counts)
	}
	if warnings := log.With("work remains"); len(warnings) != 1 || warnings[0].Limit != "timeout" {
		t.Errorf("warnings = %+v", warnings)
	}
}

// internal/sweep has the 15 seconds, on a fake clock.
func TestAPinOnANamespaceIsAnEmergencyStop(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 120)
	p := w.Run("RATE=5", "BURST=1", "NAMESPACES="+w.NS)
	e2e.Await(t, "it has begun", func() bool { return len(w.Left(w.NS)) < 120 })
	e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}.Do("kubectl", "annotate", "namespace", w.NS, "pod-cleanup/keep=true")

	log, summary := p.Exits(0).Log()
	if left := len(w.Left(w.NS)); left == 0 || summary.Skipped != left || len(log.With("changed during the run")) != 1 {
		t.Errorf("%d are left after %+v", left, summary.Counts)
	}
}
