package invocation

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatTheArgumentsSelect(t *testing.T) {
	for text, want := range map[string]string{
		"delete -n batch":                            "[batch] pod []",
		"delete --cause Evicted --yes":               "[] pod []",
		"delete jobs --all -n batch --yes":           "[batch] Job []",
		"delete jobs --all --cause failed -A --yes":  "[] Job []",
		"delete --field-selector spec.nodeName=a":    "[] pod []",
		"delete Job.batch A b, -n Batch":             "[batch] Job [a b]",
		"delete job/a jobs/b-* --yes":                "[home] Job [a b-*]",
		"delete job/* -n * -l run!=":                 "[*] Job [*]",
		"delete --owner deploy -l run=,b!=c --yes":   "[] pod []",
		"delete job/a -A":                            "[] Job [a]",
		"delete jobs -n batch -- a":                  "[batch] Job [a]",
		"NAMESPACES=batch delete job/migrate":        "[batch] Job [migrate]",
		"NAMESPACES=a,b delete job/migrate -n batch": "[batch] Job [migrate]",
		"NAMESPACES=a,b delete --cause failed":       "[a b] pod []",

		"overview":                       "[] pod or Job []",
		"overview jobs":                  "[] Job []",
		"overview job/report-*":          "[home] Job [report-*]",
		"history import":                 "[] pod or Job [import]",
		"history job import -n data":     "[data] Job [import]",
		"NAMESPACES=a,b history pod/web": "[a b] pod [web]",

		"explain":                       "[home] pod or Job []",
		"explain -A":                    "[] pod or Job []",
		"explain Shop/":                 "[shop] pod or Job []",
		"explain shop/ web":             "[shop] pod or Job [web]",
		"explain shop/pod/web":          "[shop] pod [web]",
		"explain shop/jobs":             "[shop] pod or Job [jobs]",
		"explain shop/web -n shop":      "[shop] pod or Job [web]",
		"explain web -n shop":           "[shop] pod or Job [web]",
		"explain pods -n shop -n ci":    "[ci shop] pod []",
		"explain job/a job/b":           "[home] Job [a b]",
		"explain job report-* -A":       "[] Job [report-*]",
		"NAMESPACES=batch explain po a": "[batch] pod [a]",
		"NAMESPACES=a,b explain shop":   "[shop] pod or Job []",
	} {
		if got := describe(mustResolve(t, text).Selection); got != want {
			t.Errorf("%s selects %s, want %s", text, got, want)
		}
	}
}

func TestExplainTriesANamespaceBeforeAKind(t *testing.T) {
	for text, want := range map[string][]string{
		"explain jobs":            {"[jobs] pod or Job []", "[home] Job []"},
		"explain pod/web":         {"[pod] pod or Job [web]", "[home] pod [web]"},
		"explain jobs/pod/web":    {"[jobs] pod [web]"},
		"explain shop/web":        {"[shop] pod or Job [web]"},
		"explain pod/web -n shop": {"[shop] pod [web]"},
	} {
		var got []string
		for inv := mustResolve(t, text); inv != nil; inv, _ = inv.Alternative() {
			got = append(got, describe(inv.Selection))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s tries %q, want %q", text, got, want)
		}
	}
}

func TestRefusedCommandLinesAndTheirCorrections(t *testing.T) {
	for _, c := range []struct {
		text, problem string
		corrections   []string
	}{
		{"delete job -n batch --yes", `no name after "job"`, []string{"delete jobs --all -n batch --yes"}},
		{"delete job --cause failed --yes", "no name",
			[]string{"delete jobs -n home --cause failed --yes", "delete jobs -A --cause failed --yes"}},
		{"delete pod -l app=web -n shop", "no name", []string{"delete pods -n shop -l app=web"}},
		{"delete -n batch --yes", "--yes needs", []string{"delete pods --all -n batch --yes"}},
		{"delete -A --yes --dry-run=true", "--yes needs", []string{"delete pods --all -A --dry-run=true --yes"}},
		{"delete jobs --cause failed --yes", "-n or -A",
			[]string{"delete jobs -n home --cause failed --yes", "delete jobs -A --cause failed --yes"}},
		{"NAMESPACES=ci delete jobs --all", "-n or -A", []string{"delete jobs --all -n ci", "delete jobs --all -A"}},
		{"delete jobs --yes", "-n or -A", []string{"delete jobs --all -n home --yes", "delete jobs --all -A --yes"}},
		{"DRY_RUN=true LABEL_SELECTOR=!retain RATE=5 delete -n db --yes", "--yes needs", []string{
			"CLEANUP_DRY_RUN=true CLEANUP_LABEL_SELECTOR='!retain' pod-cleanup delete pods --all -n db --yes"}},
		{"delete job/* -n batch --yes", "the name *", []string{"delete jobs --all -n batch --yes"}},
		{"delete pods a ** --cause failed --yes", "the name *",
			[]string{"delete pods -n home --cause failed --yes", "delete pods -A --cause failed --yes"}},
		{"delete jobs --all -n * --yes", "the namespace *", []string{"delete jobs --all -A --yes"}},
		{"delete job/a --namespaces=ci,* --yes", "the namespace *", []string{"delete job/a -A --yes"}},
		{"delete --node * --yes", "the node *", nil},
		{"delete -n shop --owner deploy/* --yes", "--owner KIND", nil},
		{"delete jobs --all -n ci -l app=a,run!= --yes", "--label-selector", nil},
		{"delete -n ci --field-selector metadata.name!= --yes", "--pod-field-selector", nil},
		{"delete batch job/migrate -A", "can't be mixed", []string{"delete job/migrate -n batch"}},
		{"delete jobs -n batch --cause failed --", "after --", []string{"delete jobs -n batch --cause failed"}},
		{"delete -n batch --yes -- jobs", "after --", []string{"delete jobs --all -n batch --yes"}},
		{"delete jobs a -n batch --", "after --", []string{"delete jobs a -n batch"}},
		{"history --", "after --", []string{"history"}},
		{"delete batch job/migrate", "can't be mixed", []string{"delete job/migrate -n batch"}},
		{"explain batch job/migrate", "can't be mixed", []string{"explain job/migrate -n batch"}},
		{"delete job/a b --yes", "can't be mixed", []string{"delete job/a job/b --yes"}},
		{"delete jobs job/a", "can't be mixed", []string{"delete job/a"}},
		{"delete batch job/a ci job/b", "can't be mixed", nil},
		{"delete batch job/a -n ci", "can't be mixed", nil},
		{"NAMESPACES=a,b delete job/x", "not one namespace", []string{"delete job/x -n a,b"}},
		{"NAMESPACES=ci-* delete job/x", "not one namespace", []string{"delete job/x -n 'ci-*'"}},

		{"delete", "say what to delete", nil},
		{"NAMESPACES=ci delete", "say what to delete", nil},
		{"delete migrate -n batch", "pods or jobs before any name", nil},
		{"overview shop", "-n before a namespace", nil},
		{"explain shop -A", "pods or jobs before any name", nil},
		{"explain a/b/c", "expected pod/NAME", nil},
		{"delete job/a pod/b", "either pods or Jobs", nil},
		{"delete job/", "it is empty", nil},
		{"delete job/a --all", "--all", nil},
		{"delete job -- a --dry-run", "can't begin with a dash", nil},
		{"delete -n , --cause failed", "no names", nil},
		{"delete -n a -A", "give only one", nil},
		{"delete jobs -A --field-selector status.phase=Failed", "only pods", nil},
		{"delete -A --pods-failed-ttl=1d", "no effect on delete", nil},
		{"history -l app=web", "no labels or fields", nil},
		{"history --field-selector spec.nodeName=a", "no labels or fields", nil},
		{"overview -o name", "supports text, json or values", nil},
		{"--dry-run=server", "--dry-run", nil},
	} {
		_, err := resolve(c.text)
		if err == nil || !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s gives %v, want %q", c.text, err, c.problem)
		}
		if got := corrections(err); !slices.Equal(got, c.corrections) {
			t.Errorf("%s is corrected to %q, want %q", c.text, got, c.corrections)
		}
	}
}
