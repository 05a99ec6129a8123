package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/config"
)

// repeatable is the Type of a flag that may be given several times. It is pflag's own name for that.
const repeatable = "stringArray"

var flagSyntax = regexp.MustCompile(`^(--?[A-Za-z]|--$)`)

// guarded refuses the mistakes that pflag would turn into another command than the one that was meant.
type guarded struct {
	pflag.Value
	args []string
	// given has each value so far.
	given []string
}

func (g *guarded) Set(text string) error {
	isDifferent := func(earlier string) bool { return strings.TrimSpace(earlier) != strings.TrimSpace(text) }
	switch {
	case len(config.Items(text)) == 0:
		return config.ErrEmpty
	case flagSyntax.MatchString(text) && slices.Contains(g.args, text): // It did not follow an equals sign.
		return errors.New("that is the next flag, so this one has no value, as when a shell variable is empty")
	case g.Type() != repeatable && slices.ContainsFunc(g.given, isDifferent):
		return errors.New("it takes one value, and was already given another: give only one")
	}
	g.given = append(g.given, text)
	return g.Value.Set(text)
}

// guardFlags covers every flag of a command and its subcommands.
func guardFlags(cmd *cobra.Command, args []string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Value = &guarded{Value: flag.Value, args: args} })
	for _, sub := range cmd.Commands() {
		guardFlags(sub, args)
	}
}
