//go:build cluster

package cluster

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// onTerminal runs the binary on a pseudo-terminal of 80 columns, and returns all that it wrote there.
func onTerminal(w *e2e.World, env []string, args ...string) string {
	w.T.Helper()
	cmd := testcluster.Command(w.T.Context(), w.User.Kubeconfig, env, w.Binary, args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 80})
	e2e.Check(w.T, err)
	defer terminal.Close()

	screen, _ := io.ReadAll(terminal) // Linux ends the read with an error, once the process has gone
	if err := cmd.Wait(); err != nil {
		w.T.Fatalf("%v:\n%s", err, screen)
	}
	return string(screen)
}

func TestAnEscapeInLettersStaysLettersOnATerminal(t *testing.T) {
	const letters = `see \x1b[1m here`
	w := e2e.NewWorld(t)
	crashed := f.Pod(w.NS, "crashed", f.Crashed, f.Ago(2*f.Day))
	crashed.Status.ContainerStatuses[0].State.Terminated.Message = letters
	w.Have(crashed, e2e.DuePod(w.NS, "annotated", f.Annotated("pod-cleanup/ttl", letters)))

	screen := onTerminal(w, nil, "--dry-run", "--log-termination-messages", "-n", w.NS)

	if strings.Contains(screen, "\x1b[1m") {
		t.Errorf("the letters became an escape: %q", screen)
	}
	// The error has quoted the annotation once already.
	e2e.Contains(t, screen, "\x1b[0m", `"see \\x1b[1m here"`, `see \\\\x1b[1m here`)
}

func TestNoColorTurnsColourOff(t *testing.T) {
	w := e2e.NewWorld(t)
	for variable, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "NO_COLOR=false": false} {
		screen := onTerminal(w, []string{variable}, "--dry-run", "-n", w.NS)
		if coloured := strings.Contains(screen, "\x1b"); coloured != want {
			t.Errorf("%s gave %q", variable, screen)
		}
	}
}
