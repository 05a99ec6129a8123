package invocation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/selection"
)

// typed reads a command line whose words have no spaces. A word such as NAMESPACES=a is an environment variable
// without its prefix. The context is staging, and its namespace is home.
func typed(text string) (CommandLine, Environment) {
	line := CommandLine{Program: "pod-cleanup", Filters: map[selection.Dimension][]string{}}
	env := Environment{Context: "staging", Namespace: "home", Server: "api.example.com:6443", CanAsk: true}
	switches := map[string]*bool{
		"-A": &line.AllNamespaces, "--all": &line.All, "--yes": &line.Yes, "--installed": &line.Installed,
		"--defaults": &line.Defaults, "IN_POD": &env.InPod,
	}
	texts := map[string]*string{"--from-cronjob": &line.FromCronJob, "-o": &line.Output, "--top": &line.Top}
	lists := map[string]*[]string{"-n": &line.Namespaces, "-l": &line.Selectors, "--field-selector": &line.FieldSelectors}
	commands := []Command{Delete, Overview, Explain, History, Diff, Settings}
	for rest := strings.Fields(text); len(rest) > 0; rest = rest[1:] {
		word, name := rest[0], strings.TrimPrefix(rest[0], "--")
		switch {
		case line.AfterDash != nil:
			line.Args = append(line.Args, word)
			*line.AfterDash++
		case word == "--":
			line.AfterDash = new(0)
		case switches[word] != nil:
			*switches[word] = true
		case texts[word] != nil:
			rest = rest[1:]
			*texts[word] = rest[0]
		case lists[word] != nil:
			rest = rest[1:]
			*lists[word] = append(*lists[word], rest[0])
		case name != word && slices.Contains(selection.Dimensions, selection.Dimension(name)):
			rest = rest[1:]
			line.Filters[selection.Dimension(name)] = []string{rest[0]}
		case name != word:
			addFlag(&line, name)
		case strings.Contains(word, "="):
			env.Settings = env.Settings.With(variables(word))
		case line.Command == Run && slices.Contains(commands, Command(word)):
			line.Command = Command(word)
		default:
			line.Args = append(line.Args, word)
		}
	}
	return line, env
}

// addFlag accepts name=value, for a setting or for one of kubectl's flags.
func addFlag(line *CommandLine, text string) {
	name, value, _ := strings.Cut(text, "=")
	for _, v := range config.Variables() {
		if v.Flag() == name {
			*v.In(&line.Settings) = config.Value{Text: value, Origin: "--" + name}
			return
		}
	}
	line.Access = append(line.Access, Flag{name, value})
}

func variables(assignments ...string) (values config.Values) {
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		v, err := config.Lookup(config.Prefix + name)
		if err != nil {
			panic(err)
		}
		*v.In(&values) = config.Value{Text: text, Origin: v.Name}
	}
	return values
}

// installed makes a release that deletes, unless one of its settings says otherwise.
func installed(name string, settings ...string) *Release {
	namespace, name, _ := strings.Cut(name, "/")
	return &Release{
		NamespacedName: types.NamespacedName{Namespace: namespace, Name: name},
		Settings:       variables(append([]string{"DRY_RUN=false"}, settings...)...),
	}
}

// resolve finds the releases that a real search would.
func resolve(text string, releases ...*Release) (*Invocation, error) {
	line, env := typed(text)
	search, err := SearchFor(line, env)
	if err != nil {
		return nil, err
	}
	var found Releases
	for _, r := range releases {
		if search.List {
			found.Listed = append(found.Listed, r)
		}
		if r.NamespacedName == search.Get {
			found.Named = new(*r)
		}
	}
	return Resolve(line, env, found)
}

func mustResolve(t *testing.T, text string, releases ...*Release) *Invocation {
	t.Helper()
	inv, err := resolve(text, releases...)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return inv
}

func corrections(err error) (commands []string) {
	if refusal, isRefusal := errors.AsType[*Refusal](err); isRefusal {
		for _, c := range refusal.Corrections {
			commands = append(commands, strings.TrimPrefix(c.Line.String(), "pod-cleanup "))
		}
	}
	return commands
}

// describe writes a selection as "[namespaces] kind [names]".
func describe(s selection.Selection) string {
	return fmt.Sprint(s.Namespaces, " ", s.Noun(), " ", s.Names)
}

// inScope returns the namespaces, out of some, in which the settings and the protections leave a pod in scope.
func inScope(inv *Invocation, podLabels labels.Set) string {
	var names []string
	pod := &facts.Record{Version: facts.Version{Kind: facts.Pod}, Metadata: facts.Metadata{Labels: podLabels}}
	for _, name := range []string{"ci", "db", "prod", "tmp"} {
		ns := &facts.Namespace{Name: name}
		settings := inv.LeavesOut(ns, pod)
		for _, scope := range inv.ReleaseScopes {
			settings = append(settings, scope.LeavesOut(ns, pod)...)
		}
		if settings == nil {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}
