package catalog

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each row begins with its kind, name or containers.
func TestEachRowNamesItsSource(t *testing.T) {
	rowStart := regexp.MustCompile(`\n\t(Kind|Name|Containers): `)
	source := regexp.MustCompile(`// Read in [\w.-]+/[\w.-]+ at \S+: \S+`)
	files, _ := filepath.Glob("*.go")
	rows := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rowStart.Split(string(text), -1)[1:] {
			rows++
			if !source.MatchString(row) {
				t.Errorf("%s: this row has no source: %.60s", file, row)
			}
		}
	}
	if rows < len(DeployTools)+len(Sidecars) {
		t.Errorf("found only %d rows", rows)
	}
}

func TestEachRowIsWhole(t *testing.T) {
	for _, o := range Owners {
		switch {
		case Find(Kind(strings.ToLower(string(o.Kind)))) != o:
			t.Errorf("%s is there twice", o.Kind)
		case o.Class == UntilFinished && o.Finished == nil:
			t.Errorf("%s doesn't say how its end shows", o.Kind)
		case o.Class == RunsAgain && (o.Note == "" || o.Finished != nil):
			t.Errorf("%s must say what to do instead, and have no end", o.Kind)
		case o.Finished != nil && o.Finished.State+o.Finished.Time == "" && o.Finished.Conditions == nil:
			t.Errorf("any %s would count as finished", o.Kind)
		}
	}
}
