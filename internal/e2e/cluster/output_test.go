//go:build cluster

package cluster

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"pod-cleanup/internal/e2e"
)

const noOutput = "standard output"

// unwritable returns files to which every write fails.
func unwritable(t *testing.T) map[string]*os.File {
	files := map[string]*os.File{}
	for name, flag := range map[string]int{"/dev/full": os.O_WRONLY, os.DevNull: os.O_RDONLY} {
		file, err := os.OpenFile(name, flag, 0)
		if os.IsNotExist(err) {
			continue // only Linux has /dev/full
		}
		e2e.Check(t, err)
		t.Cleanup(func() { file.Close() })
		files[name] = file
	}
	return files
}

func startInto(w *e2e.World, stdout *os.File, args ...string) *e2e.Process {
	p := w.Prepare(nil, args...)
	p.Cmd.Stdout = stdout
	e2e.Check(w.T, p.Cmd.Start())
	return p
}

func TestNothingIsDeletedWithoutARecord(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 3)
	for _, file := range unwritable(t) {
		for _, args := range [][]string{{"--dry-run=false"}, {"--dry-run"}, {"overview"}, {"explain"}, {"--help"}} {
			p := startInto(w, file, append(args, "-n", w.NS)...)
			e2e.Contains(t, p.Exits(1).Stderr.String(), noOutput)
		}
	}
	w.WantNoWrites()
}

func TestAClosedPipeStopsARunAndLosesNoLaterRecord(t *testing.T) {
	const pods = 60
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, pods)
	reader, writer, err := os.Pipe()
	e2e.Check(t, err)
	p := startInto(w, writer, "-n", w.NS, "--dry-run=false", "-o", "json", "--rate", "2", "--burst", "1")
	writer.Close()
	_, err = bufio.NewReader(reader).ReadString('\n') // as head -1 does
	e2e.Check(t, err)
	reader.Close()

	rest := p.Exits(1).Stderr.String()
	e2e.Contains(t, rest, noOutput, "broken pipe")
	gone, recorded := pods-len(w.Left(w.NS)), strings.Count(rest, `"msg":"deleted"`)
	if recorded == 0 || recorded != gone || gone > 16 {
		t.Errorf("%d pods were deleted, and standard error has %d records", gone, recorded)
	}
}
