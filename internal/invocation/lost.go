package invocation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	operators "k8s.io/apimachinery/pkg/selection"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/selection"
)

// A script can lose part of its command line, usually through an empty shell variable. The checks in this file make
// sure that what is left does not mean "delete everything".

const checkVariables = ". If you used a shell variable, check that it is not empty"

// checkForLostNames refuses the arguments that are left when a shell variable that should hold the names is empty.
func (inv *Invocation) checkForLostNames(parsed selection.Arguments) error {
	line := inv.Line
	var problem string
	switch {
	case line.AfterDash != nil && (*line.AfterDash == 0 || len(parsed.Names) == 0):
		problem = "there is no name after --" + checkVariables
	case line.Command == Delete && parsed.Singular && len(parsed.Names) == 0:
		problem = fmt.Sprintf("there is no name after %.80q", line.Args[0]) + checkVariables
	default:
		return nil
	}
	if line.Command != Delete || len(parsed.Names) > 0 {
		return inv.refuse(problem, Correction{"If no name is missing, run", line})
	}
	return inv.refuseWithoutNames(problem)
}

// checkDeleteSaysWhat makes sure that a command which has lost its names does not mean "everything".
func (inv *Invocation) checkDeleteSaysWhat() error {
	line := inv.Line
	if len(inv.Selection.Names) > 0 {
		if line.All {
			return errors.New("--all selects every name, so it can't be given with a name: give only one")
		}
		return nil
	}
	switch {
	case !inv.hasFilterFlag() && !line.choosesNamespaces() && !line.All && len(line.Args) == 0:
		return errors.New("say what to delete: give a name, a namespace (-n or -A), or a filter such as --cause or -l")
	case !inv.hasFilterFlag() && !line.choosesNamespaces():
		return inv.refuseWithoutNames("with no name and no filter, delete needs -n or -A to say where to delete")
	case line.Yes && !line.All && !inv.hasFilterFlag():
		return inv.refuseWithoutNames("--yes needs a name, a filter or --all, in case the names were lost in a script")
	case line.Yes && *inv.Selection.Kind == facts.Job && !line.choosesNamespaces():
		return inv.refuseWithoutNames("delete jobs --yes needs a name, -n or -A, in case the names were lost in a script")
	}
	return nil
}

func (inv *Invocation) hasFilterFlag() bool {
	return inv.Selection.HasFilters() || hasSelectorFlag(inv.Line)
}

// refuseWithoutNames shows the command that deletes every matching object, in case that was meant.
func (inv *Invocation) refuseWithoutNames(problem string) error {
	kind := *inv.Selection.Kind
	meant := inv.Line
	meant.Args = []string{selection.Plural(kind)}
	meant.All = meant.All || !inv.hasFilterFlag()
	purpose := "To delete every finished " + kind.Noun() + " that matches"
	if meant.choosesNamespaces() {
		return inv.refuse(problem, Correction{purpose + ", run", meant})
	}
	here, everywhere := meant, meant
	here.Namespaces = []string{cmp.Or(strings.Join(inv.Selection.Namespaces, ","), inv.env.Namespace)}
	everywhere.AllNamespaces = true
	return inv.refuse(problem,
		Correction{purpose + " in " + here.Namespaces[0] + ", run", here},
		Correction{purpose + " in all namespaces, run", everywhere})
}

// checkForLostPatterns refuses what is left of "job/$RUN*" or -l "run!=$RUN" if RUN is empty. Without --yes, the
// question shows how much would be deleted, so these are allowed.
func (inv *Invocation) checkForLostPatterns() error {
	const problem = "--yes can't be used with %s, which matches everything" + checkVariables
	s := inv.Selection
	switch {
	case !inv.Line.Yes:
		return nil
	case slices.ContainsFunc(s.Names, matchesEveryName):
		return inv.refuseWithoutNames(fmt.Sprintf(problem, "the name *"))
	case inv.Line.choosesNamespaces() && slices.ContainsFunc(s.Namespaces, matchesEveryName):
		everywhere := inv.Line
		everywhere.Namespaces, everywhere.Settings.Namespaces = nil, config.Value{}
		everywhere.AllNamespaces = true
		return inv.refuse(fmt.Sprintf(problem, "the namespace *"), Correction{"For all namespaces, run", everywhere})
	case slices.ContainsFunc(s.Filter[selection.ByNode], matchesEveryName):
		return fmt.Errorf(problem+". For every node, leave out --node", "the node *")
	case slices.ContainsFunc(s.Filter[selection.ByOwner], matchesEveryOwnerName):
		return fmt.Errorf(problem+". For every owner of a kind, write --owner KIND", "an owner named *")
	case excludesEmptyLabel(s.Labels):
		return fmt.Errorf(
			problem+". To exclude the empty value, use the setting --label-selector instead of -l",
			"a selector of the form KEY!=",
		)
	case excludesEmptyField(s.Fields):
		return fmt.Errorf(
			problem+". To exclude the empty value, use the setting --pod-field-selector instead",
			"a selector of the form KEY!=",
		)
	}
	return nil
}

func matchesEveryName(glob string) bool { return strings.Trim(glob, "*") == "" }

func matchesEveryOwnerName(pattern string) bool {
	_, glob, hasName := strings.Cut(pattern, "/")
	return hasName && matchesEveryName(glob)
}

func excludesEmptyLabel(selector labels.Selector) bool {
	if selector == nil {
		return false
	}
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		excludes := r.Operator() == operators.NotEquals || r.Operator() == operators.NotIn
		return excludes && r.Values().Has("")
	})
}

func excludesEmptyField(selector fields.Selector) bool {
	return selector != nil && slices.ContainsFunc(selector.Requirements(), func(r fields.Requirement) bool {
		return r.Operator == operators.NotEquals && r.Value == ""
	})
}
