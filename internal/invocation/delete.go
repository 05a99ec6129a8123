package invocation

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// noTimeout is longer than any backlog takes.
const noTimeout = 100 * 365 * 24 * time.Hour

// checkDelete also applies the defaults of delete: no dry run, and an automatic rate.
func (inv *Invocation) checkDelete() error {
	if err := refuseIgnoredFlags(inv.Line.Settings); err != nil {
		return err
	}
	if err := inv.checkDeleteSaysWhat(); err != nil {
		return err
	}
	if err := inv.checkForLostPatterns(); err != nil {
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
