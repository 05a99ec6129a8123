//go:build cluster && monitoring

package cluster

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestARealRunPushesItsSummary(t *testing.T) {
	w := e2e.NewWorld(t)
	gateway, scrape := w.StartPushgateway()
	w.AddDuePods(w.NS, 3)
	w.Have(f.Job(w.NS, "j", f.Complete, f.Ago(f.Day)))
	run := func(settings ...string) *e2e.Process {
		return w.Run(append([]string{"NAMESPACES=" + w.NS, "PUSHGATEWAY_URL=" + gateway.String() + "/"}, settings...)...)
	}
	ours := func() (series []string) {
		for _, m := range regexp.MustCompile(`(?m)^pod_cleanup_last_run_(.*)`).FindAllStringSubmatch(scrape(), -1) {
			withoutJob := strings.NewReplacer(`instance="",job="pod-cleanup",`, "", `{instance="",job="pod-cleanup"}`, "")
			line := withoutJob.Replace(m[1])
			series = append(series, regexp.MustCompile(`(_seconds) (0\.\d|[1-9]).*`).ReplaceAllString(line, "$1 above 0"))
		}
		return series
	}
	always := []string{"duration_seconds above 0", "timestamp_seconds above 0", "failed 0", "unjudged 0"}

	run("DRY_RUN=true").Exits(0)
	e2e.SameNames(t, "after a dry run", ours())
	run("MAX_DELETIONS=2").Exits(0)
	e2e.SameNames(t, "after a real run", ours(), append(always, "success 1", "remaining 1", `left{namespace="`+w.NS+`"} 2`,
		`deleted{kind="Pod",namespace="`+w.NS+`",outcome="failed"} 2`, `kept{kind="Job",reason="never"} 1`)...)
	run("TIMEOUT=1s", "RATE=0.1", "BURST=1").Exits(1)
	e2e.SameNames(t, "after a failed run", ours(), append(always, "success 0", "remaining 0")...)

	run(`PUSHGATEWAY_JOB=a/b "c"`).Exits(0)
	e2e.Contains(t, scrape(), `pod_cleanup_last_run_success{instance="",job="a/b \"c\""} 1`)
}

func TestAFailedPushUndoesNothingAndLogsNoPassword(t *testing.T) {
	w := e2e.NewWorld(t)
	gateway, _ := w.StartPushgateway()
	var pushes atomic.Int32
	door := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "secret-user" || password != "secret/right" {
			http.Error(rw, "who are you?", http.StatusUnauthorized)
		} else if pushes.Add(1) == 1 {
			http.Error(rw, "try again", http.StatusServiceUnavailable)
		} else {
			httputil.NewSingleHostReverseProxy(gateway).ServeHTTP(rw, r)
		}
	}))
	defer door.Close()
	for address, want := range map[string]string{
		"secret-user:secret%2Fright@" + door.Listener.Addr().String(): "",
		"secret-user:secret-wrong@" + door.Listener.Addr().String():   "401",
		"secret-user:secret-wrong@127.0.0.1:1":                        "connection refused",
	} {
		w.Have(f.Pod(w.NS, "p", f.Evicted, f.Ago(time.Hour)))
		p := w.Run("LOG_LEVEL=debug", "NAMESPACES="+w.NS, "PUSHGATEWAY_URL=http://"+address)
		failures := p.Ends(min(len(want), 1), e2e.Counts{Deleted: 1}).With("push failed")
		if len(failures) != min(len(want), 1) || !strings.Contains(failures.Errors(), want) {
			t.Errorf("want the push to end with %q: %+v", want, failures)
		}
		w.WantLeft(w.NS)
		if strings.Contains(p.Stdout.String()+p.Stderr.String(), "secret") {
			t.Errorf("it logged:\n%s%s", &p.Stdout, &p.Stderr)
		}
	}
}

func TestARunWhoseSummaryIsLostPushesAFailure(t *testing.T) {
	w := e2e.NewWorld(t)
	gateway, scrape := w.StartPushgateway()
	for _, level := range []string{"info", "warn"} {
		args := []string{"-n", w.NS, "--dry-run=false", "--log-level", level, "--pushgateway-url", gateway.String()}
		w.StartWith(nil, args...).Exits(0)
		startInto(w, unwritable(t)[os.DevNull], args...).Exits(1)
		e2e.Contains(t, scrape(), `pod_cleanup_last_run_success{instance="",job="pod-cleanup"} 0`)
	}
}
