package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
)

// format is what -o names.
type format string

const (
	asText   format = "text"
	asJSON   format = "json"
	asNames  format = "name"
	asValues format = "values"
)

type merge func(base, over config.Values) config.Values

// flags holds the command line, but for kubectl's flags that reach the cluster.
type flags struct {
	common *pflag.FlagSet // those that each command's help lists
	values config.Values
	// over puts flags over variables, and those over a release's settings.
	over merge

	namespaces          []string
	allNamespaces       bool
	output              format
	cronJob             string
	installed, defaults bool

	// These belong to some commands only.
	version   bool
	filter    config.Filter
	by        config.Dimension
	top       int
	age       facts.TTL // --older-than or --since
	exitCode  bool
	yes       bool
	manifests string
}

// setting is the flag of one setting. It only keeps the text, which is then parsed as a variable's is.
type setting struct {
	variable config.Variable
	value    *config.Value
}

func (s setting) String() string { return s.value.Text }

func (s setting) Type() string {
	if s.variable.IsList() || s.variable.IsSelector() {
		return addsUp
	}
	return strings.ToLower(s.variable.Type)
}

// Set adds to a list, since a second --exclude-namespaces must not undo the first.
func (s setting) Set(text string) error {
	if blank(text) {
		return config.ErrEmpty
	}
	if s.Type() == addsUp {
		text = config.Join(s.value.Text, text)
	}
	*s.value = config.Value{Text: text, Origin: "--" + s.variable.Flag()}
	return nil
}

func blank(text string) bool { return len(config.Items(text)) == 0 }

// aliases are kubectl's names for our settings.
var aliases = map[string]string{"selector": "label-selector", "field-selector": "pod-field-selector"}

var shorthands = map[string]string{"label-selector": "l"}

func (a *app) bindFlags(root *cobra.Command) {
	f := &a.flags
	f.filter, f.over = config.Filter{}, config.Values.With
	f.common = a.access.Flags()
	f.common.StringArrayVarP(&f.namespaces, "namespace", "n", nil,
		"Only this `namespace`. Except in explain, it takes globs and may be repeated")
	f.common.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "All namespaces")
	f.common.StringVarP((*string)(&f.output), "output", "o", "",
		"The `format`: text or json, in explain also name, and in overview values")
	f.common.BoolVar(&f.installed, "installed", false, "Take the settings of the cluster's one release")
	f.common.BoolVar(&f.defaults, "defaults", false, "Ignore any release that is installed")
	f.common.StringVar(&f.cronJob, "from-cronjob", "",
		"Take the settings of the release with the CronJob `NAMESPACE/NAME`")
	root.PersistentFlags().AddFlagSet(f.common)
	for _, v := range config.Variables() {
		flag := root.PersistentFlags().VarPF(setting{v, v.In(&f.values)}, v.Flag(), shorthands[v.Flag()], v.Meaning)
		if v.Type == "Bool" {
			flag.NoOptDefVal = "true"
		}
	}
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = strings.ToLower(name)
		return pflag.NormalizedName(cmp.Or(aliases[name], name))
	})
}

// readFlags refuses what is empty or contradicts itself, and puts the flags over the variables.
// It takes the command's formats besides text and JSON.
func (a *app) readFlags(formats ...format) error {
	f := &a.flags
	variables, err := config.FromEnvironment()
	a.given = f.over(variables, f.values)
	f.common.VisitAll(func(flag *pflag.Flag) {
		oneIsBlank := flag.Name == "namespace" && slices.ContainsFunc(f.namespaces, blank)
		if flag.Changed && (oneIsBlank || blank(flag.Value.String())) {
			err = fmt.Errorf("--%s: %w", flag.Name, config.ErrEmpty)
		}
	})
	f.output = cmp.Or(format(strings.ToLower(strings.TrimSpace(string(f.output)))), asText)
	switch {
	case f.allNamespaces && (f.values.Namespaces.Text != "" || len(f.namespaces) > 0):
		return errors.New("-n names some namespaces and -A all of them: give only one")
	case f.installed && f.cronJob != "", f.defaults && (f.installed || f.cronJob != ""):
		return errors.New("--installed finds the release, --from-cronjob names it, and --defaults ignores it: give only one")
	case !slices.Contains(append(formats, asText, asJSON), f.output):
		return fmt.Errorf("-o %.80q: want text or json, in explain also name, and in overview values", f.output)
	}
	return err
}

// narrow makes -n and -A the setting namespaces.
func (f *flags) narrow() {
	if f.allNamespaces {
		f.values.Namespaces.Origin = "-A"
	}
	if len(f.namespaces) > 0 {
		all := strings.Join(append(f.namespaces, f.values.Namespaces.Text), ",")
		f.values.Namespaces = config.Value{Text: all, Origin: "-n"}
	}
}

// logToOutput is for the commands that delete. It makes -o the setting log.format.
func (a *app) logToOutput() {
	a.logs = a.stdout
	if a.flags.common.Changed("output") {
		a.flags.values.Log.Format = config.Value{Text: string(a.flags.output), Origin: "-o"}
	}
}
