package main

import (
	"encoding"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kelseyhightower/envconfig"
)

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	const checkout = "../../.."
	files, err := generate(checkout)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		got, err := os.ReadFile(filepath.Join(checkout, path))
		if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
			t.Errorf("%s is stale, so run make generate (-want +got): %v\n%.2000s", path, err, diff)
		}
	}
}

// pieces are joined at random into values that are often nearly right. They are separated by bars.
var pieces = map[string]string{
	"Bool":           "true|FALSE|t|F|0|1|y| ",
	"Format":         "text|JSON| |x",
	"Level":          "debug|INFO|warn|ing|error|+|-|2| ",
	"Count":          "0|1|9|+|-|214748364|7|8| |.",
	"Positive":       "0|1|9|+|-|214748364|7|8| |.",
	"Percent":        "0|1|9|10|+|-|%| ",
	"Rate":           "0|5|.|e1|E-2|+|-| ",
	"TTL":            "0|15251w|16000w|106752d|7d|1|30|m|M|H|s| |Never|-",
	"PendingTTL":     "0|4m|5m|59s|299s|300s|h|1| |Never",
	"FinishingKinds": "Job|Node|.|.batch|.k8s|-|9|,| |/",
	"Globs":          "a|Z|9|-|*|?|[|]|[a-c]|[z-a]|[z-ab]|[^a]|[a-]|,| |.|" + strings.Repeat("x", 31),
	"OwnerKinds":     "Job|Node|.|.batch|.k8s|-|9|,| |/",
	"LabelSelector":  "a|B|a.io/|A.io/|-|_|=|!|>|<|7| in | notin |in|(|)|(a, b)|,| |" + strings.Repeat("x", 32),
	"FieldSelector":  "status.phase|Spec.NodeName|status.phase=Failed|=|!|failed|x|*|,| ",
	"URL":            "http://|http://|HTTPS://a|a|:|9|@|/|%|%2f|?|.| ",
}

// Helm matches patterns with Go's regexp too, and the chart tests put a table of values through Helm itself.
func TestEachSyntaxTakesWhatItsParserTakes(t *testing.T) {
	for typ, s := range syntaxes {
		if typ.Kind() == reflect.String && typ.PkgPath() == "" || s.narrows {
			continue // plain text has no parser, and Included is Globs with one more rule
		}
		t.Run(typ.Name(), func(t *testing.T) {
			pattern, except := regexp.MustCompile(s.anchored()), `[^\s\S]`
			for _, e := range s.except {
				except += "|(?:" + e.pattern + ")"
			}
			wrong := regexp.MustCompile(except)
			random, choices, seen := rand.New(rand.NewPCG(1, 1)), strings.Split(pieces[typ.Name()], "|"), map[bool]int{}
			for range 10_000 {
				var text string
				for range 1 + random.IntN(5) {
					text += choices[random.IntN(len(choices))]
				}
				if strings.TrimSpace(text) == "" {
					continue
				}
				err := parse(typ, strings.TrimSpace(text))
				if installs := pattern.MatchString(text) && !wrong.MatchString(text); installs != (err == nil) && (!s.loose || !installs) {
					t.Fatalf("%q: the schema takes it: %t, and the parser says: %v", text, installs, err)
				}
				seen[err == nil]++
			}
			if seen[true] < 20 || seen[false] < 20 {
				t.Errorf("too few good or bad values were tried: %v", seen)
			}
		})
	}
}

func parse(typ reflect.Type, text string) error {
	value := reflect.New(typ).Interface()
	if decoder, ok := value.(envconfig.Decoder); ok {
		return decoder.Decode(text)
	}
	return value.(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
}
