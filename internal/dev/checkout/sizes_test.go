// Package checkout tests the checks that make lint runs on the checkout itself.
package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestLintRefusesAFileOverOneMegabyte(t *testing.T) {
	script, err := filepath.Abs("../scripts/file-sizes")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		then    string
		bytes   int
		refused bool
	}{
		"at the limit": {"git add .", 1_000_000, false},
		"tracked":      {"git add .", 1_000_001, true},
		"not yet":      {"true", 1_000_001, true},
		"ignored":      {"echo 'a file' >.gitignore", 1_000_001, false},
		"deleted":      {"git add . && rm 'a file'", 1_000_001, false},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.WriteFile(filepath.Join(folder, "a file"), make([]byte, c.bytes), 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), "bash", "-ec", "git init --quiet\n"+c.then+"\n\"$0\"", script)
			cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder}
			output, err := cmd.CombinedOutput()
			namesTheFile := strings.Contains(string(output), "a file has 1000001 bytes")
			if (err != nil) != c.refused || namesTheFile != c.refused {
				t.Errorf("it exited with %v: %s", err, output)
			}
		})
	}
}
