//go:build cluster

package cluster

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

const (
	controlC = "\x03"
	controlD = "\x04"
)

// A person is at a terminal on which pod-cleanup delete runs.
type person struct {
	t        *testing.T
	cmd      *exec.Cmd
	terminal *os.File
	reading  sync.WaitGroup

	mu     sync.Mutex
	screen strings.Builder
}

func askedToDelete(w *e2e.World, flags ...string) *person {
	return atATerminal(w, w.Binary, append([]string{"delete"}, flags...)...).isAsked()
}

func atATerminal(w *e2e.World, program string, args ...string) *person {
	p := &person{t: w.T}
	p.cmd = testcluster.Command(w.T.Context(), w.User.Kubeconfig, []string{"NO_COLOR=1"}, program, args...)
	var err error
	p.terminal, err = pty.StartWithSize(p.cmd, &pty.Winsize{Rows: 40, Cols: 80})
	e2e.Check(w.T, err)
	w.T.Cleanup(func() { p.terminal.Close() })
	p.reading.Go(func() { _, _ = io.Copy(p, p.terminal) }) // Linux ends it with an error, once the process has gone
	return p
}

// isAsked returns once the question is on the screen.
func (p *person) isAsked() *person {
	e2e.Await(p.t, "it asks", func() bool { return strings.Contains(p.sees(), "[y/N]") })
	return p
}

func (p *person) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.screen.Write(text)
}

func (p *person) sees() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.screen.String()
}

func (p *person) types(keys string) *person {
	_, err := p.terminal.WriteString(keys)
	e2e.Check(p.t, err)
	return p
}

// exits returns the screen.
func (p *person) exits(code int) string {
	p.t.Helper()
	p.reading.Wait()
	_ = p.cmd.Wait()
	if p.cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, want exit %d:\n%s", p.cmd.ProcessState, code, p.sees())
	}
	return p.sees()
}

func TestOnlyYesDeletes(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 3)
	for _, keys := range []string{"n\n", "\n", "yeah\n", "y n\n", controlD, "y" + controlD + controlD, controlC} {
		screen := askedToDelete(w, "-n", w.NS).types(keys).exits(1)
		lines := strings.Split(strings.TrimSpace(screen), "\n")
		if keys != controlC && !strings.Contains(lines[len(lines)-1], "Nothing") {
			t.Errorf("after %q, the last line does not say that nothing was deleted:\n%s", keys, screen)
		}
	}
	w.WantNoWrites()

	screen := askedToDelete(w, "-n", w.NS).types(" YES \n").exits(0)

	e2e.Contains(t, screen, "NAMESPACE", "3 pods", "context ", "(3/3)", "deleted=3")
	if strings.Contains(screen, "name=p000") {
		t.Errorf("the bar should stand in for the records:\n%s", screen)
	}
	w.WantLeft(w.NS)
}

func TestOnlyWhatIsTypedAfterTheQuestionAnswersIt(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 1)
	for _, early := range []string{"y", "y\n"} {
		// The shell takes the first line, so the rest has been typed before the command starts.
		p := atATerminal(w, "sh", "-c", `read -r line && exec "$0" delete -n "$1"`, w.Binary, w.NS)
		p.types("\n" + early).isAsked().types("\n").exits(1)
	}
	unseen := atATerminal(w, "sh", "-c", `exec "$0" delete -n "$1" 2>/dev/null`, w.Binary, w.NS)
	unseen.exits(2)
	w.WantNoWrites()
}

func TestOnlyTheVersionsThatWereShownAreDeleted(t *testing.T) {
	w := e2e.NewWorld(t)
	other, job := w.Namespace("b"), f.Job(w.NS, "job", f.GaveUp, f.Ago(f.Day))
	w.Have(job, e2e.DuePod(w.NS, "same"), e2e.DuePod(w.NS, "pinned"), e2e.DuePod(w.NS, "replaced"))
	w.Have(e2e.DuePod(w.NS, "of-job", f.OwnedBy(job)), e2e.DuePod(other, "p"))
	longer := f.Job(w.NS, "longer", f.GaveUp, f.Ago(f.Day), f.Annotated("pod-cleanup/ttl", "1h"))
	passed := f.Job(w.NS, "passed", f.GaveUp, f.Ago(f.Day), f.Annotated("pod-cleanup/ttl", "1h"))
	w.Have(longer, passed)
	w.Have(e2e.DuePod(w.NS, "of-longer", f.OwnedBy(longer)), e2e.DuePod(w.NS, "of-passed", f.OwnedBy(passed)))
	const timeout = 8 * time.Second
	p := askedToDelete(w, "-n", w.NS, "-n", other, "--timeout", timeout.String())
	asked := time.Now()

	admin := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	admin.Do("kubectl", "annotate", "-n", w.NS, "pod/pinned", "job/job", "namespace/"+other, "pod-cleanup/keep=true")
	admin.Do("kubectl", "annotate", "-n", w.NS, "job/longer", "--overwrite", "pod-cleanup/ttl=30d")
	admin.Do("kubectl", "delete", "-n", w.NS, "pod/replaced")
	w.Have(e2e.DuePod(w.NS, "replaced"), e2e.DuePod(w.NS, "added"))
	time.Sleep(timeout - time.Since(asked)) // the time at the question is free

	e2e.Contains(t, p.types("y\n").exits(0), "Delete 7 pods", "deleted=2 withOwner=0 skipped=5",
		"changed since the question")
	w.WantLeft(w.NS, "Pod/pinned", "Pod/replaced", "Pod/added", "Pod/of-job", "Pod/of-longer",
		"Job/job", "Job/longer", "Job/passed")
	w.WantLeft(other, "Pod/p")
}

func TestControlCInTheMiddleStopsWithTrueCounts(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 100)
	p := askedToDelete(w, "-n", w.NS, "--rate", "2", "--burst", "1").types("y\n")
	e2e.Await(t, "it has begun", func() bool { return len(w.Left(w.NS)) < 100 })

	screen := p.types(controlC).exits(1)

	e2e.Contains(t, screen, "50s", "--rate 2", "interrupted")
	left := len(w.Left(w.NS))
	counts := regexp.MustCompile(`deleted=\d+ .* remaining=\d+`).FindString(screen)
	if want := fmt.Sprintf("deleted=%d withOwner=0 skipped=0 failed=0 remaining=%d", 100-left, left); counts != want {
		t.Errorf("%q, want %q", counts, want)
	}
	if left == 0 {
		t.Error("it went on to the end")
	}
}
