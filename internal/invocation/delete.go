package invocation

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
)

// noTimeout is longer than any backlog takes.
const noTimeout = 100 * 365 * 24 * time.Hour

// checkForLostNames refuses the arguments that are left when a shell variable that should hold the names is empty.
func (inv *Invocation) checkForLostNames(parsed selection.Arguments) error {
	line := inv.Line
	var problem string
	switch {
	case line.AfterDash != nil && (*line.AfterDash == 0 || len(parsed.Names) == 0):
		problem = "there is no name after --, as when a shell variable is empty"
	case line.Command == Delete && parsed.Singular && len(parsed.Names) == 0:
		problem = fmt.Sprintf("there is no name after %.80q, as when a shell variable is empty", line.Args[0])
	default:
		return nil
	}
	if line.Command != Delete || len(parsed.Names) > 0 {
		return inv.refuse(problem, Correction{"If no name is missing, run", line})
	}
	return inv.refuseWithoutNames(problem)
}

// checkDelete also applies the defaults of delete: no dry run, and an automatic rate.
func (inv *Invocation) checkDelete() error {
	if err := refuseIgnoredFlags(inv.Line.Settings); err != nil {
		return err
	}
	if err := inv.checkDeleteSaysWhat(); err != nil {
		return err
	}
	if !inv.given.DryRun.IsGiven() {
		inv.given.DryRun = config.Value{Text: "false", Origin: "delete"}
		inv.DryRun = false
	}
	if !inv.given.Rate.IsGiven() { // A person is waiting. This also replaces the rate of a release.
		inv.given.Rate = config.Value{Text: config.AutoRate, Origin: "delete"}
	}
	if !inv.DryRun && !inv.Line.Yes && !inv.env.CanAsk {
		return errors.New("there is no terminal to ask on: add --yes to delete, or --dry-run to see what would be deleted")
	}
	return nil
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
		return errors.New("say what to delete, with a name, -n, -A or a filter such as --cause, --node, --owner or -l")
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

// onlyForRuns reports whether delete ignores a setting.
func onlyForRuns(setting policy.Key) bool {
	group, _, _ := strings.Cut(string(setting), ".")
	return group == "pods" || group == "jobs" || group == "quotaHeadroom"
}

// refuseIgnoredFlags refuses flags that ask to keep objects which delete would delete anyway. 0 asks to keep nothing.
func refuseIgnoredFlags(flags config.Values) error {
	const problem = "%s has no effect on delete, which uses no TTL or limit from the settings. " +
		"To keep recent objects, use --older-than"
	for _, v := range flags.Given() {
		if onlyForRuns(v.Key) && v.Text(flags) != "0" {
			return fmt.Errorf(problem, "--"+v.Flag())
		}
	}
	entries, _ := config.Entries(flags.Overrides.Text) // Any error is reported with the other settings.
	for _, entry := range entries {
		for _, key := range entry.Keys() {
			if onlyForRuns(key) && entry[key] != "0" {
				return fmt.Errorf(problem, string(key)+" in --overrides")
			}
		}
	}
	return nil
}

func (inv *Invocation) noteIgnoredSettings() {
	for _, v := range inv.given.Given() {
		if onlyForRuns(v.Key) {
			inv.note(v.In(&inv.given).Origin + " has no effect on delete. To keep recent objects, use --older-than.")
		}
	}
	for _, name := range inv.Namespaces {
		if inv.ExcludeNamespaces.Match(name) {
			inv.note("The setting excludeNamespaces leaves out " + name + ", so nothing is deleted there.")
		}
	}
}
