package released

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"
)

var (
	freeze = flag.String("freeze", "", "write the facts that this `version` adds")
	binary = flag.String("binary", "", "the program to try, in place of one that is built from the checkout")
)

func frozen(t *testing.T) (facts []fact) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(t, err)
		for line := range strings.Lines(string(text)) {
			f := fact{}
			f.line, line, _ = strings.Cut(line, "\t")
			check(t, json.Unmarshal([]byte(line), &f.values))
			facts = append(facts, f)
		}
	}
	return facts
}

// missing returns the facts that the others don't include.
func missing(facts, others []fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool {
		return len(f.values) == 0 || slices.ContainsFunc(others, func(other fact) bool {
			return f.line == other.line && f.isIn(other)
		})
	})
}

// isBefore compares two versions by their numbers, so that 1.10.0 comes after 1.9.0.
func isBefore(a, b string) bool {
	return version.MustParseSemantic(a).LessThan(version.MustParseSemantic(b))
}

func TestVersionsAreComparedByTheirNumbers(t *testing.T) {
	if !isBefore("1.9.0", "1.10.0") || isBefore("1.10.0", "1.3.0") {
		t.Error("1.10.0 is not the latest of 1.3.0, 1.9.0 and 1.10.0")
	}
}

// upgraded applies the changelog's upgrade steps to a command line of that version.
func upgraded(since, line string) string {
	looks := regexp.MustCompile(`(?i)\b(overview|explain)\b`).MatchString(line)
	isRealRun := strings.Contains(line, "--dry-run=false")
	namesRelease := strings.Contains(line, "--installed") || strings.Contains(line, "--from-cronjob")
	needsDefaults := (isBefore(since, "1.3.0") && looks) || (isBefore(since, "1.4.0") && isRealRun)
	if needsDefaults && !namesRelease {
		line += " --defaults"
	}
	if isBefore(since, "1.4.0") && looks {
		line = selectorsAsSettings.Replace(line)
	}
	return line
}

var selectorsAsSettings = strings.NewReplacer(
	" -l ", " --label-selector ", " --selector ", " --label-selector ", " --field-selector ", " --pod-field-selector ",
)

func TestAllThatAReleaseShowedIsStillThere(t *testing.T) {
	if *binary == "" {
		*binary = filepath.Join(t.TempDir(), "pod-cleanup")
		build := exec.CommandContext(t.Context(), "go", "build", "-race=false", "-o", *binary, "../../..")
		build.Stderr = os.Stderr
		check(t, build.Run())
	}
	shown := names(t, *binary)
	for _, since := range slices.Sorted(maps.Keys(commandLines)) {
		for _, line := range commandLines[since] {
			if *freeze == "" || !isBefore(*freeze, since) {
				facts, _ := run(t, *binary, line, upgraded(since, line))
				shown = append(shown, facts...)
			}
		}
	}
	if *freeze != "" {
		var lines []string
		for _, f := range missing(shown, frozen(t)) {
			lines = append(lines, f.String()+"\n")
		}
		slices.Sort(lines)
		check(t, os.WriteFile("testdata/"+*freeze+".txt", []byte(strings.Join(slices.Compact(lines), "")), 0o644))
		return
	}
	if len(frozen(t)) == 0 {
		t.Fatal("no release is frozen")
	}
	for _, f := range missing(frozen(t), shown) {
		t.Errorf("this is no longer shown: %v", f)
	}
}
