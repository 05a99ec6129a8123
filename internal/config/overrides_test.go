package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestOverridesMeanTheSameHoweverTheyAreWritten(t *testing.T) {
	read := func(text string) string {
		c, err := load(t, "CLEANUP_OVERRIDES="+text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		return fmt.Sprint(c.Overrides)
	}
	const want = "[{ci {[ci-* no] [] <nil> a=b <nil>} [] {map[jobs.failedTTL:0] map[owners:[]] <nil>}}]"
	for _, text := range []string{
		`[{"name":"ci","namespaces":["ci-*","no"],"labelSelector":"a\u003db","jobs":{"failedTTL":0},"owners":[]}]`,
		"[\n\t{\n\t\t\"name\": \"ci\", \"namespaces\": \"ci-*,no\",\n" +
			"\t\t\"labelSelector\": \"a=b\", \"jobs\": {\"failedTTL\": \"0\"}, \"owners\": []\n\t}\n]",
		"\n  - name: ' ci '\n    namespaces: [CI-*, no, '']\n    labelSelector: a=b,\n" +
			"    jobs:\n      failedTTL: 0\n    owners: []\n    pods:\n    maxTTL: ''\n",
		"---\n- {name: ci, namespaces: 'no, ci-*,', namespaceSelector: , labelSelector: a=b, " +
			"jobs: {failedTTL: 0}, owners: []} # a comment",
	} {
		if got := read(text); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"[]", "null", "# none yet"} {
		if got := read(text); got != "[]" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestNoPartOfTheOverridesIsDroppedSilently(t *testing.T) {
	const entry = "{name: a, namespaces: [a]}"
	for text, want := range map[string]string{
		entry:                                 "one list",
		"[" + entry + ", null]":               "entry 2",
		"ci":                                  "one list",
		"[" + entry + "], [" + entry + "]":    "one list",
		"- " + entry + "\n---\n- " + entry:    "one list",
		"  - " + entry + "\n- " + entry:       "one list",
		"- {name: a, maxTTL: 1d, maxTTL: 2d}": `"maxTTL" already defined`,
		"- name: a\n  namespaces: [a]\n  labelSelector: !retain": "quote it",
		"- name: é\n  labelSelector: ! retain":                   "quote it",
		"- name: a\n  labelSelector: &s ! retain":                "quote it",
		"- name: a\r\n  namespaces:\r\n  - a\r\n  - !prod\r\n":   "quote it",
		"[{name: a, namespaces: [a], labelSelector: !retain}]":   "quotes around",
		"[" + strings.Repeat(" ", 128_000) + "]":                 "at most 128000",
	} {
		if _, err := load(t, "CLEANUP_OVERRIDES="+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gave %v, want %q in it", text, err, want)
		}
	}
}
