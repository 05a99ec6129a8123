//go:build cluster

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"pod-cleanup/internal/dev/testcluster"
)

// Process is one run of the binary.
type Process struct {
	T              *testing.T
	Cmd            *exec.Cmd
	Stdout, Stderr strings.Builder
}

// Start begins a real run on the world's namespaces. Settings are written without their prefix.
func (w *World) Start(settings []string, args ...string) *Process {
	var env []string
	defaults := []string{"DRY_RUN=false", "LOG_FORMAT=json", "NAMESPACES=" + w.Prefix + "*"}
	for _, setting := range slices.Concat(defaults, settings) {
		env = append(env, "CLEANUP_"+setting)
	}
	return w.StartWith(env, args...)
}

// StartWith starts the binary with only these environment variables.
func (w *World) StartWith(env []string, args ...string) *Process {
	p := w.Prepare(env, args...)
	Check(w.T, p.Cmd.Start())
	return p
}

// Prepare is StartWith, but leaves it to the test to start the command.
func (w *World) Prepare(env []string, args ...string) *Process {
	env = append(slices.Clone(env), "GORACE=halt_on_error=1 atexit_sleep_ms=0") // a race changes the exit code
	p := &Process{T: w.T, Cmd: testcluster.Command(w.T.Context(), w.User.Kubeconfig, env, w.Binary, args...)}
	p.Cmd.Stdout, p.Cmd.Stderr = &p.Stdout, &p.Stderr
	return p
}

// Run is Start with no arguments.
func (w *World) Run(settings ...string) *Process { return w.Start(settings) }

// Exits waits for the process, and checks its exit code.
func (p *Process) Exits(code int) *Process {
	p.T.Helper()
	_ = p.Cmd.Wait()
	if p.Cmd.ProcessState.ExitCode() != code {
		p.T.Fatalf("%v, want exit %d:\n%.9000s\n%s", p.Cmd.ProcessState, code, p.Stdout.String(), p.Stderr.String())
	}
	return p
}

// Log returns the records of a process that has ended, and checks that the summary is the last.
func (p *Process) Log() (all Records, summary Record) {
	p.T.Helper()
	all = ParseLog(p.T, p.Stdout.String())
	if len(all.With("summary")) != 1 || all[len(all)-1].Msg != "summary" {
		p.T.Fatalf("the log doesn't end with its one summary:\n%s", p.Stdout.String())
	}
	return all, all[len(all)-1]
}

// Ends checks the exit code and the summary, and returns the log.
func (p *Process) Ends(code int, want Counts) Records {
	p.T.Helper()
	all, summary := p.Exits(code).Log()
	if summary.Counts != want {
		p.T.Fatalf("summary = %+v, want %+v:\n%.9000s", summary.Counts, want, p.Stdout.String())
	}
	return all
}

// UseKubeconfig makes later runs use another server or other credentials.
func (w *World) UseKubeconfig(cluster *api.Cluster, user *api.AuthInfo) {
	w.User.Kubeconfig = filepath.Join(w.T.TempDir(), "kubeconfig")
	Check(w.T, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"test": cluster},
		AuthInfos:      map[string]*api.AuthInfo{"test": user},
		Contexts:       map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, w.User.Kubeconfig))
}

// Rows lists a table's rows as "Kind/name decision reason".
func Rows(table string) (list []string) {
	for _, m := range regexp.MustCompile(`(?m)^([pj])(\w+/\S+) +\w+ +(\w+) +(\S+)`).FindAllStringSubmatch(table, -1) {
		list = append(list, strings.ToUpper(m[1])+m[2]+" "+m[3]+" "+m[4])
	}
	return list
}
