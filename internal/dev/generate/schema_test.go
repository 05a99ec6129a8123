package main

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pod-cleanup/internal/config"
)

// pieces are joined at random into values that are often nearly valid. They are separated by bars.
var pieces = map[string]string{
	"string":         "a|7|{| ",
	"Bool":           "true|FALSE|t|F|0|1|y| ",
	"Format":         "text|JSON| |x",
	"Level":          "debug|INFO|warn|ing|error|+|-|2| ",
	"Count":          "0|1|9|+|-|214748364|7|8| |.",
	"Positive":       "0|1|9|+|-|214748364|7|8| |.",
	"Percent":        "0|1|9|10|+|-|%| ",
	"Rate":           "0|5|.|e1|E-2|+|-|_|0x1p2|Auto| ",
	"Size":           "0|512|1.5|+2000000|0Mi|512Mi|2Gi|600M|9000k|1e9|5m|x| ",
	"TTL":            "0|15251w|16000w|106752d|7d|1|30|m|M|H|s| |Never|-",
	"PendingTTL":     "0|4m|5m|59s|299s|300s|h|1| |Never",
	"Included":       "a|Z|9|-|*|[a-c]|,| |.",
	"Globs":          "a|Z|9|-|*|?|[|]|[a-c]|[z-a]|[z-ab]|[^a]|[!a]|[a-]|,| |.|" + strings.Repeat("x", 31),
	"FinishingKinds": "Job|Node|.|.batch|.k8s|-|9|,| |/",
	"OwnerKinds":     "Job|.|.batch|.k8s|-|9|,| |/|" + strings.Join(config.CoreKinds, "|"),
	"Tools":          "helm|Flux|argo|cd|-|,| |x",
	"LabelSelector":  "a|a.io/|=|!|>|7| in |(a, b)|,| ",
	"FieldSelector":  "status.phase=Failed|Spec.NodeName|=|!|x|,| ",
	"URL":            "http://|http://|HTTPS://a|a|:|9|@|/|%|%2f|?|.| ",
}

// Helm matches patterns with Go's regexp too, and the chart tests put a table of values through Helm itself.
func TestTheSchemaAcceptsWhatTheBinaryAccepts(t *testing.T) {
	var schema struct{ Definitions definitions }
	if err := json.Unmarshal(base, &schema); err != nil {
		t.Fatal(err)
	}
	tried := map[string]bool{}
	for _, v := range config.Variables() {
		typeName := v.Type
		hasDefinition := chartValue(v) != "" && !v.IsYAML()
		if !hasDefinition || tried[typeName] {
			continue
		}
		tried[typeName] = true
		t.Run(typeName, func(t *testing.T) {
			good := 0
			for _, text := range randomValues(strings.Split(pieces[typeName], "|")) {
				// A blank list of namespaces is an unset shell variable to the chart, and an unset setting to the binary.
				blankList := strings.TrimSpace(text) == "" && strings.HasSuffix(v.Name, "NAMESPACES")
				if blankList || !binaryAccepts(v, text) {
					continue
				}
				good++
				if !schema.Definitions.allow(schema.Definitions[typeName], text) {
					t.Fatalf("the binary accepts %q, and the schema doesn't", text)
				}
			}
			if good < 20 {
				t.Errorf("only %d good values were tried: add to the pieces of this type", good)
			}
		})
	}
}

func randomValues(choices []string) []string {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]string, 4000)
	for i := range values {
		for range 1 + random.IntN(5) {
			values[i] += choices[random.IntN(len(choices))]
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func binaryAccepts(v config.Variable, text string) bool {
	// quotaHeadroom needs a TTL for Jobs.
	var values config.Values
	values.Jobs.FailedTTL.Text = "1d"
	*v.In(&values) = config.Value{Text: text}
	_, err := values.Load()
	return err == nil
}

// rule is the subset of JSON Schema that the definitions use to validate text.
type rule struct {
	Ref            string `json:"$ref"`
	Type           json.RawMessage
	Const          json.RawMessage
	Pattern        *regexp.Regexp
	AnyOf          []*rule
	If, Then, Else *rule
}

type definitions map[string]*rule

func (d definitions) allow(r *rule, text string) bool {
	switch {
	case r == nil:
		return true
	case r.Ref != "":
		return d.allow(d[strings.TrimPrefix(r.Ref, "#/definitions/")], text)
	case r.Const != nil: // a message, or a number
		return false
	case r.AnyOf != nil:
		return slices.ContainsFunc(r.AnyOf, func(choice *rule) bool { return d.allow(choice, text) })
	case r.If != nil && d.allow(r.If, text):
		return d.allow(r.Then, text)
	case r.If != nil:
		return d.allow(r.Else, text)
	case r.Type != nil && !strings.Contains(string(r.Type), `"string"`):
		return false
	}
	return r.Pattern == nil || r.Pattern.MatchString(text)
}
