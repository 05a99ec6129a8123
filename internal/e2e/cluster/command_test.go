//go:build cluster

package cluster

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pod-cleanup/internal/config"
	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestBadSettingsAndArgumentsSendNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	for want, p := range map[string]*e2e.Process{
		"did you mean CLEANUP_EXCLUDE_NAMESPACES?": w.Run("EXCLUDE_NAMESPACE=prod"),
		`CLEANUP_PODS_FAILED_TTL="3600": want`:     w.Run("PODS_FAILED_TTL=3600"),
		`unknown arguments "--dry-run"`:            w.Start(nil, "--dry-run"),
		`unknown arguments "delete pods -A"`:       w.Start(nil, "delete", "pods", "-A"),
		`unknown arguments ""`:                     w.Start(nil, ""),
	} {
		if e2e.Contains(t, p.Exits(2).Stderr.String(), want); p.Stdout.Len() > 0 {
			t.Errorf("it logged %s", p.Stdout.String())
		}
	}
	if requests := w.Sent(); len(requests) > 0 {
		t.Errorf("it sent %v", requests)
	}
}

func TestWithNoCluster(t *testing.T) {
	w := e2e.NewWorld(t)
	w.User.Kubeconfig = filepath.Join(t.TempDir(), "absent")
	e2e.Contains(t, w.Run().Exits(2).Stderr.String(), "no cluster is configured", "KUBECONFIG")
	e2e.Contains(t, w.Start([]string{"RATE=bad"}, "--version").Exits(0).Stdout.String(), "pod-cleanup dev\n")
	help := w.Start([]string{"RATE=bad"}, "--help").Exits(0).Stdout.String()
	for _, v := range config.Variables() {
		e2e.Contains(t, help, v.Name)
	}
}

func TestTheTextLogIsPlainInAPipeAndAlwaysHasItsSummary(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(e2e.DeadPod(w.NS, "p"), f.Pod(w.NS, "recent", f.Crashed, f.Ago(time.Minute)))
	log := w.Run("LOG_FORMAT=", "LOG_LEVEL=error", "NAMESPACES="+w.NS).Exits(0).Stdout.String()
	e2e.Contains(t, log, " INF summary dryRun=false deleted=1 skipped=0 failed=0 remaining=0 unjudged=0 kept.waiting=1 duration=")
	if strings.Count(log, "\n") != 1 || strings.Contains(log, "\x1b") {
		t.Errorf("log = %q", log)
	}
}
