package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/selection"
)

// Every flag only stores its text in the command line. The package invocation parses that.

// bindFlags adds the flags that all commands have.
func (a *app) bindFlags(root *cobra.Command) {
	line := &a.line
	a.accessFlags = a.runner.Access.Flags()
	common := pflag.NewFlagSet("", pflag.ContinueOnError)
	common.AddFlagSet(a.accessFlags)
	common.StringArrayVarP(&line.Namespaces, "namespace", "n", nil,
		"Only this `namespace`. It can be a glob, and can be repeated")
	common.BoolVarP(&line.AllNamespaces, "all-namespaces", "A", false, "All namespaces")
	common.StringArrayVarP(&line.Selectors, "selector", "l", nil, "Only objects that match this label `selector`")
	common.StringArrayVar(&line.FieldSelectors, "field-selector", nil, "Only pods that match this field `selector`")
	common.StringVarP(&line.Output, "output", "o", "", "The output `format`")
	common.BoolVar(&line.Installed, "installed", false,
		"Use the settings of the installed pod-cleanup release. If there are several, use --from-cronjob")
	common.BoolVar(&line.Defaults, "defaults", false,
		"Ignore the settings of any installed pod-cleanup release, such as its excluded namespaces. Pins still apply")
	common.StringVar(&line.FromCronJob, "from-cronjob", "",
		"Use the settings of the release with the CronJob `NAMESPACE/NAME`")
	a.commonFlags = common
	root.PersistentFlags().AddFlagSet(common)
	for _, v := range config.Variables() {
		flag := root.PersistentFlags().VarPF(setting{v, v.In(&line.Settings)}, v.Flag(), "", v.Meaning)
		if v.IsBool() {
			flag.NoOptDefVal = "true"
		}
	}
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ToLower(name))
	})
}

// setting is the value of a flag that sets one setting.
type setting struct {
	variable config.Variable
	value    *config.Value
}

func (s setting) String() string { return s.value.Text }

func (s setting) Type() string {
	if s.variable.IsList() || s.variable.IsSelector() {
		return repeatable
	}
	return strings.ToLower(s.variable.Type)
}

// Set replaces the value or, for a list or a selector, appends to it: a second --exclude-namespaces must
// not undo the first.
func (s setting) Set(text string) error {
	if s.Type() == repeatable {
		text = config.Join(s.value.Text, text)
	}
	*s.value = config.Value{Text: text, Origin: "--" + s.variable.Flag()}
	return nil
}

var filterHelp = map[selection.Dimension]string{
	selection.ByCause: "Only objects with this `cause`, such as Evicted, OOMKilled, disrupted, failed or succeeded",
	selection.ByNode:  "Only the pods of this `node`, or of a glob such as 'spot-*'",
	selection.ByOwner: "Only objects that this `KIND[/NAME]` owns, directly or not. The name may be a glob",
}

func (a *app) addFilters(cmd *cobra.Command) {
	for _, by := range selection.Dimensions {
		cmd.Flags().Var(filter{by, a.line.Filters}, string(by), filterHelp[by])
	}
}

// filter is the value of a flag that selects objects by one property, such as --owner.
type filter struct {
	by      selection.Dimension
	filters map[selection.Dimension][]string
}

func (f filter) String() string { return "" }
func (f filter) Type() string   { return repeatable }

func (f filter) Set(text string) error {
	f.filters[f.by] = append(f.filters[f.by], text)
	return nil
}

func (a *app) addTop(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.line.Top, "top", "", "The most `rows` in each list. Use 0 to show all (default 15)")
}

// commandLine returns the command line that the flags have stored, with the remaining fields filled in.
func (a *app) commandLine(command invocation.Command, cmd *cobra.Command, args []string) invocation.CommandLine {
	line := a.line
	line.Command, line.Args = command, args
	if before := cmd.ArgsLenAtDash(); before >= 0 {
		line.AfterDash = new(len(args) - before)
	}
	a.accessFlags.VisitAll(func(flag *pflag.Flag) {
		for _, value := range flag.Value.(*checkedFlag).given {
			line.Access = append(line.Access, invocation.Flag{Name: flag.Name, Value: value})
		}
	})
	return line
}
