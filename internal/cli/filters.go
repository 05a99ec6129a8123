package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
)

var filterHelp = map[config.Dimension]string{
	config.ByCause: "Only what ended so: a `cause` such as Evicted, or disrupted, failed or succeeded",
	config.ByNode:  "Only the pods of this `node`, or of a glob such as 'spot-*'",
	config.ByOwner: "Only what this `KIND[/NAME]` owns, at any depth. The name may be a glob",
}

func (a *app) addFilters(cmd *cobra.Command) {
	for _, by := range config.Dimensions {
		add := func(text string) error { return a.flags.filter.Add(by, text) }
		cmd.Flags().Var(listFlag(add), string(by), filterHelp[by])
	}
}

func (f *flags) setBy(text string) error {
	f.by = config.Dimension(strings.ToLower(strings.Trim(text, " ,")))
	if !slices.Contains(config.Dimensions, f.by) {
		return errors.New("want node, cause or owner")
	}
	return nil
}

func (f *flags) setAge(text string) (err error) {
	f.age, err = config.ParseAge(text)
	return err
}

func (f *flags) setTop(text string) (err error) {
	f.top, err = config.ParseCount(text)
	return err
}

func (a *app) addTop(cmd *cobra.Command) {
	a.flags.top = 15
	cmd.Flags().Func("top", "Show this many `rows` of each list, or with 0 all (default 15)", a.flags.setTop)
}
