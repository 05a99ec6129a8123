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

// checkedFlag wraps a flag's value. It rejects mistakes that pflag would accept, and that would run a different command
// from the one that the user meant.
type checkedFlag struct {
	pflag.Value
	args []string
	// given lists the values that the flag has been given so far.
	given []string
}

func (c *checkedFlag) Set(text string) error {
	isDifferent := func(earlier string) bool { return strings.TrimSpace(earlier) != strings.TrimSpace(text) }
	switch {
	case len(config.Items(text)) == 0:
		return config.ErrEmpty
	case flagSyntax.MatchString(text) && slices.Contains(c.args, text): // It did not follow an equals sign.
		return errors.New("that is the next flag, so this one has no value: check for an empty shell variable")
	case c.Type() != repeatable && slices.ContainsFunc(c.given, isDifferent):
		return errors.New("it takes one value, and was already given another: give only one")
	}
	c.given = append(c.given, text)
	return c.Value.Set(text)
}

// checkFlagValues wraps every flag of a command and of its subcommands in a checkedFlag.
func checkFlagValues(cmd *cobra.Command, args []string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Value = &checkedFlag{Value: flag.Value, args: args} })
	for _, sub := range cmd.Commands() {
		checkFlagValues(sub, args)
	}
}
