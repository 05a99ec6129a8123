package invocation

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
)

// Invocation is a resolved command line.
type Invocation struct {
	Line    CommandLine
	Cluster Cluster
	Options

	// Config has the merged settings, and for delete the protections. Values has the same settings as text.
	*config.Config
	Values config.Values
	// Release is the release whose settings are in use, or nil.
	Release *Release
	// Old and New are the settings that diff compares.
	Old, New Side
	// HistoryConfigMap is the ConfigMap that the environment names. A run writes to that one only.
	HistoryConfigMap types.NamespacedName

	Selection selection.Selection
	// Where has the namespaces to read.
	Where policy.Scope

	// Notices are sentences that tell the user where the command does more or less than they may expect.
	Notices []string

	env   Environment
	found Releases
	// given has the settings of the environment and the flags.
	given config.Values
	// kindFirst makes explain read its first word as a kind. See Alternative.
	kindFirst, hasAlternative bool
}

// Resolve works out what a command line means. An error means that the command must not run.
func Resolve(line CommandLine, env Environment, found Releases) (*Invocation, error) {
	return (&Invocation{Line: line, env: env, found: found}).resolve()
}

func (inv *Invocation) resolve() (*Invocation, error) {
	if err := inv.parse(); err != nil {
		return nil, err
	}
	var err error
	switch command := inv.Line.Command; {
	case command == Run:
		err = inv.resolveRun()
	case command == Delete:
		err = inv.resolveDelete()
	case command == Diff:
		err = inv.resolveDiff()
	case command == Settings:
		err = inv.resolveSettings()
	case command == Status: // It uses no settings.
	case inv.Output == Values:
		err = inv.resolveValues()
	default:
		err = inv.resolveReadOnly()
	}
	if err != nil {
		return nil, err
	}
	return inv, nil
}

// parse does everything that needs no release, so that a mistake is reported before any request is sent.
func (inv *Invocation) parse() (err error) {
	inv.Cluster = clusterOf(inv.Line, inv.env)
	if inv.Options, err = parseOptions(inv.Line); err != nil {
		return err
	}
	if strings.TrimSpace(inv.env.HistoryConfigMap) != "" {
		if inv.HistoryConfigMap, err = config.ParseName(inv.env.HistoryConfigMap); err != nil {
			return fmt.Errorf("%s: %w", HistoryVariable, err)
		}
	}
	inv.given = inv.env.Settings.Merge(settingsOfFlags(inv.Line))
	if err := inv.parseSelection(); err != nil {
		return err
	}
	if inv.Config, err = inv.given.Parse(); err != nil {
		return err
	}
	if inv.Line.Command == Delete {
		return inv.checkDelete()
	}
	return nil
}

func (inv *Invocation) resolveRun() error {
	if err := inv.useNamedRelease(); err != nil {
		return err
	}
	inv.Where = inv.Scope
	return inv.checkForOverlappingRelease()
}

func (inv *Invocation) resolveDelete() error {
	if err := inv.useNamedRelease(); err != nil {
		return err
	}
	inv.Where = inv.Scope
	if len(inv.Selection.Names) > 0 { // Read even an excluded namespace, to say that the object exists and is kept.
		inv.Where = policy.Scope{Namespaces: inv.Namespaces}
	}
	if !inv.given.Timeout.IsGiven() {
		inv.Timeout = noTimeout
	}
	inv.noteIgnoredSettings()
	return inv.addProtections()
}

// resolveReadOnly is for overview, explain and history.
func (inv *Invocation) resolveReadOnly() error {
	if err := inv.useNamedRelease(); err != nil {
		return err
	}
	// A release that the user has not named changes the decisions, but not which namespaces are read.
	inv.Where = inv.Scope
	if inv.Line.Command == Explain {
		inv.Where = policy.Scope{Namespaces: inv.Selection.Namespaces}
	}
	if inv.Release != nil {
		return nil
	}
	return inv.useOnlyRelease()
}

// resolveValues is for overview -o values. The file applies to all that a release cleans, so its counts must too.
func (inv *Invocation) resolveValues() error {
	const why = "-o values writes settings for everything that a release cleans, so it can't be combined with "
	if inv.Selection.HasFilters() || inv.Selection.Kind != nil || inv.By != "" {
		return errors.New(why + "a kind, a name, a filter or --by")
	}
	if err := inv.resolveReadOnly(); err != nil {
		return err
	}
	flags := settingsOfFlags(inv.Line)
	for _, v := range inv.given.Of(config.Decides).Given() {
		isScopeFlag := v.In(&flags).IsGiven() && (v.AddsUp || v.Key == "namespaces")
		if isScopeFlag || inv.Release != nil {
			return errors.New(why + v.In(&inv.given).Origin)
		}
	}
	inv.Where = inv.Scope
	return nil
}

// resolveSettings is for the command settings. It includes the settings that no other command takes from a release,
// such as dryRun.
func (inv *Invocation) resolveSettings() error {
	inv.Values = inv.given
	named, err := inv.namedRelease()
	if named == nil {
		return err
	}
	values, err := named.values(inv.given)
	inv.Values = values.Merge(inv.given)
	return err
}

func (inv *Invocation) note(sentence string) { inv.Notices = append(inv.Notices, sentence) }

// Introduction is the first line of a command's output. It names the cluster and the source of the settings.
func (inv *Invocation) Introduction() string {
	text := "Using " + inv.Cluster.String() + " and " + inv.Source() + "."
	if inv.Line.Command == Diff {
		text = inv.introduceDiff()
	}
	if inv.Line.Command == Status {
		text = "Using " + inv.Cluster.String() + "."
	}
	if inv.found.Incomplete {
		text += " " + IncompleteSearch
	}
	return text
}

// Source says in words where the settings come from.
func (inv *Invocation) Source() string { return settingsOf(inv.Release) + inv.changes() }

func settingsOf(r *Release) string {
	if r == nil {
		return "the default settings"
	}
	return "the settings of the release " + r.String()
}

// changes names the flags and environment variables that affect a decision.
func (inv *Invocation) changes() string {
	var origins []string
	for _, v := range inv.given.Of(config.Decides).Given() {
		origins = append(origins, v.In(&inv.given).Origin)
	}
	if origins == nil {
		return ""
	}
	return ", changed by " + strings.Join(origins, ", ")
}
