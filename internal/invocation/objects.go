package invocation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
)

// parseSelection reads the arguments, the filters, -n and -A.
func (inv *Invocation) parseSelection() error {
	if err := inv.parseNamespaces(); err != nil {
		return err
	}
	if !inv.Line.Command.selects() {
		return nil
	}
	if err := inv.parseFilters(); err != nil {
		return err
	}
	if inv.Line.Command == Explain && inv.parseNamespaceArgument() {
		return nil
	}
	if err := inv.parseArguments(); err != nil {
		if inv.Line.Command == Explain {
			return fmt.Errorf("%w. explain also accepts NAMESPACE and NAMESPACE/NAME, such as shop/web-2mv", err)
		}
		return err
	}
	return inv.defaultNamespace()
}

func (inv *Invocation) parseNamespaces() error {
	for _, text := range inv.Line.Namespaces {
		if _, err := config.ParseIncluded(text); err != nil {
			return fmt.Errorf("-n=%.200q: %w", text, err)
		}
	}
	namespaces := inv.given.Namespaces
	if inv.Line.Command == Diff { // It compares all namespaces, unless -n is given.
		namespaces = config.Value{}
	}
	if inv.Line.Command == Explain || inv.Line.Command == Diff {
		namespaces = cmp.Or(namespacesOfFlags(CommandLine{
			Namespaces: inv.Line.Namespaces, AllNamespaces: inv.Line.AllNamespaces,
		}), namespaces)
	}
	parsed, err := config.Values{Namespaces: namespaces}.Parse()
	inv.Selection.Namespaces = parsed.Namespaces
	return err
}

func (inv *Invocation) parseFilters() (err error) {
	line, s := inv.Line, &inv.Selection
	if line.Command == History && hasSelectorFlag(line) {
		return errors.New("the history records no labels or fields, so it can't be filtered by a selector: " +
			"use a name, --cause, --node or --owner")
	}
	s.Filter = selection.Filter{}
	for _, by := range selection.Dimensions {
		for _, text := range line.Filters[by] {
			if err := s.Filter.Add(by, text); err != nil {
				return fmt.Errorf("--%s=%.200q: %w", by, text, err)
			}
		}
	}
	selectors, err := config.Values{
		LabelSelector:    valueOf("-l", line.Selectors),
		PodFieldSelector: valueOf("--field-selector", line.FieldSelectors),
	}.Parse()
	s.Labels, s.Fields = selectors.LabelSelector, selectors.PodFieldSelector
	return err
}

func hasSelectorFlag(line CommandLine) bool {
	return len(line.Selectors) > 0 || line.Settings.LabelSelector.IsGiven() || hasFieldSelectorFlag(line)
}

func hasFieldSelectorFlag(line CommandLine) bool {
	return len(line.FieldSelectors) > 0 || line.Settings.PodFieldSelector.IsGiven()
}

// parseNamespaceArgument reads explain's own forms, NAMESPACE and NAMESPACE/[KIND/]NAME.
// It reports whether the arguments have one of those forms.
func (inv *Invocation) parseNamespaceArgument() bool {
	first, rest, hasSlash := strings.Cut(strings.Join(inv.Line.Args, " "), "/")
	namespace := strings.ToLower(strings.TrimSpace(first))
	if inv.kindFirst || inv.Line.AllNamespaces || len(validation.IsDNS1123Label(namespace)) > 0 {
		return false
	}
	hasFlag := len(inv.Line.Namespaces) > 0
	repeatsFlag := hasSlash && slices.Equal(inv.Selection.Namespaces, policy.Globs{namespace})
	if hasFlag && (!repeatsFlag || selection.IsKind(namespace)) {
		return false
	}
	var args []string
	if strings.TrimSpace(rest) != "" {
		args = []string{rest}
	}
	parsed, err := selection.ParseArguments(args)
	if err != nil {
		return false
	}
	if len(args) > 0 && len(parsed.Names) == 0 { // In shop/jobs, the last word is the name of an object.
		parsed = selection.Arguments{Names: config.Items(rest)}
	}
	inv.Selection.Namespaces = policy.Globs{namespace}
	inv.Selection.Kind, inv.Selection.Names = parsed.Kind, parsed.Names
	inv.hasAlternative = selection.IsKind(namespace) && parsed.Kind == nil
	return true
}

// Alternative returns the other meaning of explain jobs or explain pod/web, or nil if there is none. Without -n, the
// first word is a namespace if such a namespace has what was asked for, and otherwise it is a kind.
func (inv *Invocation) Alternative() (*Invocation, error) {
	if !inv.hasAlternative {
		return nil, nil
	}
	return (&Invocation{Line: inv.Line, env: inv.env, found: inv.found, kindFirst: true}).resolve()
}

func (inv *Invocation) parseArguments() error {
	line := inv.Line
	parsed, err := selection.ParseArguments(line.Args)
	if errors.Is(err, selection.ErrMixedForms) {
		return inv.refuseMixedForms(err)
	}
	if err != nil {
		return err
	}
	takesBareNames := line.Command == History || (line.Command == Explain && len(line.Namespaces) > 0)
	if parsed.Kind == nil && len(parsed.Names) > 0 && !takesBareNames {
		const problem = "%.200q: expected pods or jobs before any name, -n before a namespace, " +
			"or = before a value, as in --dry-run=false"
		return fmt.Errorf(problem, line.Args[0])
	}
	inv.Selection.Kind, inv.Selection.Names = parsed.Kind, parsed.Names
	if line.Command == Delete {
		inv.Selection.Kind = cmp.Or(parsed.Kind, new(facts.Pod))
	}
	if parsed.Kind != nil && *parsed.Kind == facts.Job && hasFieldSelectorFlag(line) {
		return errors.New("--field-selector selects only pods, so it would not narrow the Jobs: leave it out")
	}
	return inv.checkForLostNames(parsed)
}

// refuseMixedForms shows the command that was probably meant, if there is one.
func (inv *Invocation) refuseMixedForms(problem error) error {
	meant := inv.Line
	first := meant.Args[0]
	word, _, _ := strings.Cut(first, "/")
	if selection.IsKind(word) {
		meant.Args = nil
		for i, arg := range inv.Line.Args {
			if strings.Contains(arg, "/") {
				meant.Args = append(meant.Args, arg)
			} else if i > 0 {
				meant.Args = append(meant.Args, word+"/"+arg)
			}
		}
		return inv.refuse(problem.Error(), Correction{"If every argument is a name, run", meant})
	}
	// explain -o name prints a namespace and then KIND/NAME.
	meant.AllNamespaces = false
	if meant.choosesNamespaces() && !slices.Equal(meant.Namespaces, []string{first}) {
		return problem
	}
	meant.Args, meant.Namespaces = meant.Args[1:], []string{first}
	if _, err := selection.ParseArguments(meant.Args); err != nil || !strings.Contains(meant.Args[0], "/") {
		return problem
	}
	return inv.refuse(problem.Error(), Correction{"If the first argument is a namespace, run", meant})
}

// defaultNamespace decides where a name is, if no flag says so. As in kubectl, that is the context's namespace.
func (inv *Invocation) defaultNamespace() error {
	line, s := inv.Line, &inv.Selection
	needsOne := line.Command == Explain || (len(s.Names) > 0 && line.Command != History)
	if !needsOne || line.choosesNamespaces() {
		return nil
	}
	variable := inv.env.Settings.Namespaces
	if !variable.IsGiven() {
		s.Namespaces = policy.Globs{inv.env.Namespace}
		if line.Command != Explain {
			inv.given.Namespaces = config.Value{Text: inv.env.Namespace, Origin: "the context's namespace"}
		}
		return nil
	}
	if len(s.Names) > 0 && !s.Namespaces.IsOneName() {
		everywhere := line
		everywhere.Namespaces = []string{strings.Join(s.Namespaces, ",")}
		problem := fmt.Sprintf("%s=%.200q is not one namespace, so it does not say where a name is: add -n NAMESPACE",
			variable.Origin, variable.Text)
		return inv.refuse(problem, Correction{"For that name in every one of those namespaces, run", everywhere})
	}
	return nil
}
