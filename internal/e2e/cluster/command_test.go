//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestBadSettingsAndArgumentsSendNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	for want, p := range map[string]*e2e.Process{
		"CLEANUP_EXCLUDE_NAMESPACES":               w.Run("EXCLUDE_NAMESPACE=prod"),
		`CLEANUP_PODS_FAILED_TTL="3600": expected`: w.Run("PODS_FAILED_TTL=3600"),
		`--pods-failed-ttl="3600": expected`:       w.Start(nil, "--pods-failed-ttl", "3600"),
		`unknown arguments "false"`:                w.Start(nil, "--dry-run", "false"),
		`unknown arguments "pods"`:                 w.Start(nil, "pods", "-A"),
		"POD_CLEANUP_HISTORY":                      w.StartWith([]string{"POD_CLEANUP_HISTORY=no-namespace"}),
		"mean overview":                            w.Start(nil, "overveiw"),
		"unknown flag: --exclude":                  w.Start(nil, "--exclude", "prod"),
		`--namespace" flag: it is empty`:           w.Start(nil, "-n", w.NS, "-n", ""),
		`flag: it is empty`:                        w.Start(nil, "-l", " "),
		`"--context" flag: it is empty`:            w.Start(nil, "--context="),
		`context "other" does not exist`:           w.Start(nil, "--context", "other"),
		`"--exclude-namespaces" flag: it is empty`: w.Start(nil, "--exclude-namespaces", " ,"),
		`unknown arguments "--"`:                   w.Start(nil, "--"),
		`unknown arguments "nothing"`:              w.Start(nil, "help", "nothing"),
		"give only one":                            w.Start(nil, "overview", "-n", w.NS, "-A"),
		"text, json or name":                       w.Start(nil, "explain", w.NS, "-o", "yaml"),
		"expected NAMESPACE/NAME":                  w.Start(nil, "--from-cronjob", "pod-cleanup"),
		"name a shell":                             w.Start(nil, "completion", "csh"),
		`unknown arguments ""`:                     w.Start(nil, ""),
	} {
		e2e.Contains(t, p.Exits(2).Stderr.String(), want)
		if p.Stdout.Len() > 0 {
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
	e2e.Contains(t, w.Run().Exits(2).Stderr.String(), "no cluster", "KUBECONFIG")
	// As with go install, nothing has set the version.
	e2e.Contains(t, w.Start([]string{"RATE=bad"}, "--version").Exits(0).Stdout.String(), "pod-cleanup 1.")
	e2e.Contains(t, w.Start([]string{"RATE=bad"}, "--help").Exits(0).Stdout.String(), "help settings")
}

func TestFlagsOverrideEnvironmentVariablesAndListsAddUp(t *testing.T) {
	w := e2e.NewWorld(t)
	b, c := w.Namespace("b"), w.Namespace("c")
	for _, namespace := range []string{w.NS, b, c} {
		w.Have(e2e.DuePod(namespace, "p", f.Labelled("world", w.NS), f.Labelled("in", namespace)))
	}
	for flags, deleted := range map[string]int{
		"":                                      3,
		"-n " + b:                               1,
		"-n " + b + " --namespace=" + c + ",":   2,
		"--pods-failed-ttl 3d":                  0,
		"-l in!=" + b + " --selector in!=" + c:  1,
		"--field-selector status.phase!=Failed": 0,
		"--exclude-namespaces " + b + " --exclude-namespaces " + c: 1,
	} {
		t.Log(flags)
		args := strings.Fields(flags + " --dry-run -o JSON")
		w.Start([]string{"PODS_FAILED_TTL=1d", "LOG_FORMAT=text"}, args...).Ends(0, e2e.Counts{Deleted: deleted})
	}
	w.Start([]string{"NAMESPACES=" + b}, "-A", "-l", "world="+w.NS, "--dry-run").Ends(0, e2e.Counts{Deleted: 3})
	w.WantNoWrites()
	w.Start([]string{"DRY_RUN=true"}, "--dry-run=false").Ends(0, e2e.Counts{Deleted: 3})
	w.WantLeft(b)
}

func TestKubectlsWaysToNameACluster(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(e2e.DuePod(w.NS, "p"))
	file, err := clientcmd.LoadFromFile(w.User.Kubeconfig)
	e2e.Check(t, err)
	file.Contexts["good"], file.CurrentContext = file.Contexts[file.CurrentContext], "none"
	path := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Check(t, clientcmd.WriteToFile(*file, path))
	w.User.Kubeconfig = filepath.Join(t.TempDir(), "absent")

	flags := []string{"--kubeconfig", path, "--context", "good", "-n", w.NS}
	e2e.Contains(t, w.StartWith(nil, append(flags, "overview")...).Exits(0).Stderr.String(),
		"context good", "default settings", " -n")
	denied := w.Start(nil, append(flags, "--as", "nobody")...).Ends(1, e2e.Counts{})
	e2e.Contains(t, denied.Errors(), `User "nobody" cannot`)

	plugin := filepath.Join(t.TempDir(), "kubectl-pod_cleanup")
	e2e.Check(t, os.Symlink(w.Binary, plugin))
	script := fmt.Sprintf("PATH=%q %q pod-cleanup overview --help", filepath.Dir(plugin), e2e.Need(t, "kubectl"))
	help := e2e.Shell{T: t, Kubeconfig: path}.Do("sh", "-c", script)
	examples, usage, _ := strings.Cut(help, "Usage:")
	e2e.Contains(t, examples, "\n  kubectl pod-cleanup overview")
	e2e.Contains(t, usage, "\n  kubectl pod-cleanup overview")
}

func TestOnATerminalADryRunEndsBySayingHowToDelete(t *testing.T) {
	w := e2e.NewWorld(t)
	for flag, hints := range map[string]int{"--dry-run": 1, "--dry-run=false": 0} {
		screen := onTerminal(w, nil, "-n", w.NS, flag)
		_, last, _ := strings.Cut(screen, "summary")
		if strings.Count(last, "pod-cleanup -n "+w.NS+" --dry-run=false") != hints {
			t.Errorf("with %q the screen has:\n%s", flag, screen)
		}
	}
	if p := w.StartWith(nil, "-n", w.NS).Exits(0); p.Stderr.Len() > 0 {
		t.Errorf("in a pipe it said %s", &p.Stderr)
	}
}

func TestTheTextLogIsPlainInAPipeAndAlwaysHasItsSummary(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(e2e.DuePod(w.NS, "p"), f.Pod(w.NS, "recent", f.Crashed, f.Ago(time.Minute)))
	log := w.Run("LOG_FORMAT=", "LOG_LEVEL=error", "NAMESPACES="+w.NS).Exits(0).Stdout.String()
	e2e.Contains(t, log,
		" INF summary dryRun=false deleted=1 withOwner=0 skipped=0 failed=0 remaining=0 unjudged=0 kept.waiting=1 duration=")
	hasDate := regexp.MustCompile(`^\d{4}-\d\d-\d\dT`).MatchString(log)
	if strings.Count(log, "\n") != 1 || strings.Contains(log, "\x1b") || !hasDate {
		t.Errorf("log = %q", log)
	}
}

func TestATerminationMessageIsLoggedOnlyOnRequest(t *testing.T) {
	w := e2e.NewWorld(t)
	const secret = "postgres://app:secret@db"
	crashed := f.Pod(w.NS, "crashed", f.Crashed, f.Ago(2*f.Day))
	crashed.Status.ContainerStatuses[0].State.Terminated.Message = secret
	w.Have(crashed, f.Pod(w.NS, "evicted", f.Evicted, f.Ago(f.Day)))

	for command, shows := range map[string]bool{
		"--dry-run --log-level=debug":          false,
		"delete -n " + w.NS + " --dry-run":     false,
		"--dry-run --log-termination-messages": true,
		"explain " + w.NS:                      true,
	} {
		output := typed(w, command).Exits(0).Stdout.String()
		if strings.Contains(output, secret) != shows || !strings.Contains(output, "low on memory") {
			t.Errorf("%s:\n%s", command, output)
		}
	}
}
