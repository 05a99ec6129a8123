package cli

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pod-cleanup/internal/command"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/kube"
)

// collect lets a shell split a command, and returns the command line that the flags make of it.
func collect(t *testing.T, text string) (line invocation.CommandLine, err error) {
	t.Helper()
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+text).Output()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	a := &app{runner: &command.Runner{Access: &kube.Access{}, Stdout: stream{os.Stdout}, Stderr: stream{os.Stderr}}}
	a.runLine = func(_ context.Context, collected invocation.CommandLine) error {
		line = collected
		return nil
	}
	err = a.execute(t.Context(), strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00"))
	return line, err
}

func TestAPrintedCommandMeansWhatWasTyped(t *testing.T) {
	for _, text := range []string{
		`pod-cleanup`,
		`pod-cleanup --dry-run=none -n 'ci-*' -n db -l '!retain' --log-termination-messages -o json --defaults`,
		`pod-cleanup delete jobs 'a-*' b -A --cause failed --cause Evicted --node '<none>' --owner cj/x --older-than 0 -y`,
		`pod-cleanup delete --all --ignore-not-found --field-selector 'spec.nodeName!=a' --from-cronjob ops/a --dry-run`,
		`pod-cleanup overview --by node --top 3 --installed --exclude-namespaces a --exclude-namespaces b`,
		`pod-cleanup overview --context 'arn:a b/$(x)' --as "o'neil" --as-group a --as-group b --insecure-skip-tls-verify`,
		`pod-cleanup history --since 3d --kubeconfig '~/my config' --user=-u --request-timeout 5s`,
		`pod-cleanup diff -f - --exit-code --overrides '- name: a` + "\n" + `  namespaces: ["b"]'`,
	} {
		line, err := collect(t, text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		again, err := collect(t, line.String())
		if diff := cmp.Diff(line, again); err != nil || diff != "" {
			t.Errorf("%s is printed as %s, which differs (%v):\n%s", text, line, err, diff)
		}
	}
}

func TestMistakesInFlagsAndCommands(t *testing.T) {
	for args, want := range map[string]string{
		`delete -n "" --cause failed`:      "it is empty",
		`delete -n a --owner " , "`:        "it is empty",
		`--context ""`:                     "it is empty",
		`delete -n --yes`:                  "that is the next flag",
		`--context a --context b`:          "already given another",
		`--dry-run --dry-run=false`:        "already given another",
		`--dry-run false`:                  "--dry-run=false",
		`--`:                               "unknown arguments",
		`get pods`:                         "pod-cleanup overview",
		`list`:                             "pod-cleanup overview",
		`overveiw`:                         "did you mean overview?",
		`delte`:                            "pod-cleanup overview",
		`--cause Evicted --dry-run=false`:  "pod-cleanup overview",
		`overview --older-than 1h -n shop`: "unknown flag",
	} {
		_, err := collect(t, "pod-cleanup "+args)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", args, err, want)
		} else if !strings.HasPrefix(args, "delete") && strings.Contains(err.Error(), "delete") {
			t.Errorf("%s suggests delete: %v", args, err)
		}
	}
}
