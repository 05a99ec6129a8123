package reference

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	quotation = regexp.MustCompile(`(?m)^\s*// > (.*)$`)
	markup    = regexp.MustCompile(`\]\([^)]*\)|[*\[\]]`)
)

func plain(text string) string {
	return strings.Join(strings.Fields(markup.ReplaceAllString(text, "")), " ")
}

func readAll(t *testing.T, pattern string) (text string) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text += string(content)
	}
	return text
}

// A change of the manual's rules must bring the reading with it.
func TestEachQuotationIsInTheManual(t *testing.T) {
	manual := plain(readAll(t, checkout+"/docs/*.md"))
	quotations := quotation.FindAllStringSubmatch(readAll(t, "*_test.go"), -1)
	if len(quotations) == 0 {
		t.Fatal("nothing is quoted")
	}
	for _, match := range quotations {
		if !strings.Contains(manual, plain(match[1])) {
			t.Errorf("the manual doesn't say: %s", match[1])
		}
	}
}
