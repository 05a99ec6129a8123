package cli

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

const namespacesVariable = config.Prefix + "NAMESPACES"

// format is what -o names.
type format string

const (
	asText  format = "text"
	asJSON  format = "json"
	asNames format = "name"
)

type merge func(base, over config.Values) config.Values

// flags holds the command line, but for kubectl's flags that reach the cluster.
type flags struct {
	common *pflag.FlagSet // those that each command's help lists
	values config.Values
	// over puts flags over variables, and those over a release's settings.
	over merge

	namespaces    []string
	allNamespaces bool
	output        format
	cronJob       string
	installed     bool

	// These belong to some commands only.
	version   bool
	filter    config.Filter
	by        config.Dimension
	olderThan policy.TTL
	yes       bool
	manifests string
}

// setting is the flag of one setting. It only keeps the text, which is then parsed as a variable's is.
type setting struct {
	config.Variable
	values config.Values
}

func (s setting) String() string { return s.values[s.Name].Text }

func (s setting) Type() string {
	switch {
	case s.Variable.Type == reflect.TypeFor[config.Bool]():
		return "bool"
	case s.IsList():
		return addsUp
	}
	return "string"
}

// Set adds to a list, since a second --exclude-namespaces must not undo the first.
func (s setting) Set(text string) error {
	switch earlier := s.String(); {
	case blank(text):
		return config.ErrEmpty
	case earlier != "" && s.IsList():
		text = strings.TrimRight(earlier, ", ") + "," + text
	}
	s.values[s.Name] = config.Value{Text: text, Origin: "--" + s.Flag()}
	return nil
}

func blank(text string) bool { return len(policy.Items(text)) == 0 }

// aliases are kubectl's names for our settings.
var aliases = map[string]string{"selector": "label-selector", "field-selector": "pod-field-selector"}

var shorthands = map[string]string{"label-selector": "l"}

func (a *app) bindFlags(root *cobra.Command) {
	f := &a.flags
	f.values, f.filter, f.over = config.Values{}, config.Filter{}, config.Values.With
	f.common = a.access.Flags()
	f.common.StringArrayVarP(&f.namespaces, "namespace", "n", nil,
		"Only this `namespace`. Except in explain, it takes globs and may be repeated")
	f.common.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "All namespaces")
	f.common.StringVarP((*string)(&f.output), "output", "o", "", "The `format`: text or json, or in explain also name")
	f.common.BoolVar(&f.installed, "installed", false, "Take the settings of the cluster's one release")
	f.common.StringVar(&f.cronJob, "from-cronjob", "",
		"Take the settings of the release with the CronJob `NAMESPACE/NAME`")
	settings := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	settings.SortFlags = false
	for _, v := range config.Variables() {
		flag := settings.VarPF(setting{v, f.values}, v.Flag(), shorthands[v.Flag()], v.Meaning)
		if flag.Value.Type() == "bool" {
			flag.NoOptDefVal = "true"
		}
	}
	root.PersistentFlags().AddFlagSet(f.common)
	root.PersistentFlags().AddFlagSet(settings)
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = strings.ToLower(name)
		return pflag.NormalizedName(cmp.Or(aliases[name], name))
	})
}

// check refuses what is empty or contradicts itself. It takes the command's formats besides text and JSON.
func (f *flags) check(formats ...format) (err error) {
	f.common.VisitAll(func(flag *pflag.Flag) {
		oneIsBlank := flag.Name == "namespace" && slices.ContainsFunc(f.namespaces, blank)
		if flag.Changed && (oneIsBlank || blank(flag.Value.String())) {
			err = fmt.Errorf("--%s: %w", flag.Name, config.ErrEmpty)
		}
	})
	_, named := f.values[namespacesVariable]
	f.output = cmp.Or(format(strings.ToLower(strings.TrimSpace(string(f.output)))), asText)
	switch {
	case f.allNamespaces && (named || len(f.namespaces) > 0):
		return errors.New("-n names some namespaces and -A all of them: give only one")
	case f.installed && f.cronJob != "":
		return errors.New("--installed finds the release and --from-cronjob names it: give only one")
	case !slices.Contains(append(formats, asText, asJSON), f.output):
		return fmt.Errorf("-o %.80q: want text or json, or in explain also name", f.output)
	}
	return err
}

func (f *flags) namesRelease() bool { return f.installed || f.cronJob != "" }

// narrow makes -n and -A the setting namespaces.
func (f *flags) narrow() {
	switch {
	case f.allNamespaces:
		f.values[namespacesVariable] = config.Value{}
	case len(f.namespaces) > 0:
		all := strings.Join(f.namespaces, ",") + "," + f.values[namespacesVariable].Text
		f.values[namespacesVariable] = config.Value{Text: all, Origin: "-n"}
	}
}

// logAsOutput makes -o the setting log.format.
func (f *flags) logAsOutput() {
	if f.common.Changed("output") {
		f.values[config.Prefix+"LOG_FORMAT"] = config.Value{Text: string(f.output)}
	}
}

// given returns the variables, with the flags over them.
func (f *flags) given() (config.Values, error) {
	values, err := config.FromEnvironment()
	return f.over(values, f.values), err
}
