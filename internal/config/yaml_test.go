package config

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// doubling has anchors that each contain the one before twice, in the given format.
func doubling(first, format string, levels int) string {
	text := "- &a0 " + first + "\n"
	for i := range levels {
		text += fmt.Sprintf("- &a%d "+format+"\n", i+1, i, i)
	}
	return text
}

func TestOverridesThatExpandPastTheLimitAreRefusedAtOnce(t *testing.T) {
	long := strings.Repeat("x", 60_000)
	aliases := strings.Repeat("*a,", 2000)
	deep := func(inner string) string { return strings.Repeat("[", 9000) + inner + strings.Repeat("]", 9000) }
	const tooLarge = "with its aliases expanded it is too large: expected at most 128000 bytes"
	for name, c := range map[string]struct{ text, want string }{
		"a long value":      {"- {name: a, namespaces: [&a " + long + "," + aliases + "]}", tooLarge},
		"a long key":        {"- &a {? " + long + " : b}\n- {<<: [" + aliases + "]}", tooLarge},
		"a second document": {"[]\n---\n- &a {? " + long + " : b}\n- {<<: [" + aliases + "]}", "one list"},
		"nested aliases":    {doubling("[]", "[*a%d, *a%d]", 80), tooLarge},
		"nested merges":     {doubling("{}", "{<<: [*a%d, *a%d]}", 80), tooLarge},
		"a cycle":           {"&a [*a]", "an alias is inside its own anchor"},
		"a cycle of merges": {"- &a {<<: *a}", "an alias is inside its own anchor"},
		"deep aliases":      {"- &a " + deep("") + "\n- &b " + deep("*a") + "\n- " + deep("*b"), "levels"},
		"a long tag":        {"%TAG !e! " + long + "\n---\n[" + strings.Repeat("!e!a b,", 2000) + "]", "%TAG"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := parseOverrides(c.text)
			runtime.ReadMemStats(&after)

			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %.200v, want %q in it", err, c.want)
			}
			if mebibytes := (after.TotalAlloc - before.TotalAlloc) >> 20; mebibytes > 30 {
				t.Errorf("it used %d MiB", mebibytes)
			}
		})
	}
}

func TestTheLimitIsOnTheExpandedSize(t *testing.T) {
	twice := func(length int) string {
		return "- {name: a, namespaces: [&a '" + strings.Repeat(" ", length) + "ci', *a]}"
	}
	if _, err := parseOverrides(twice(63_950)); err != nil {
		t.Errorf("just under the limit: %.200v", err)
	}
	if _, err := parseOverrides(twice(64_000)); err == nil {
		t.Error("just over the limit, it was accepted")
	}
}

func TestAliasesAndMergeKeysMeanWhatTheyStandFor(t *testing.T) {
	const short = `
- {name: a, namespaces: &where [no, 010], <<: &base {maxTTL: 7d, pods: {failedTTL: 0}}}
- {name: b, namespaces: *where, <<: *base}`
	const full = `
- {name: a, namespaces: [no, 010], maxTTL: 7d, pods: {failedTTL: 0}}
- {name: b, namespaces: [no, 010], maxTTL: 7d, pods: {failedTTL: 0}}`
	got, err := parseOverrides(short)
	if want, _ := parseOverrides(full); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}
