package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addsUp is the Type of a flag of ours that may be repeated. kubectl's have the same.
const addsUp = "stringArray"

var flagSyntax = regexp.MustCompile(`^(--?[A-Za-z]|--$)`)

// guarded refuses the two slips that pflag would turn into another command than was meant.
type guarded struct {
	pflag.Value
	args    []string
	earlier *string
}

func (g *guarded) Set(text string) error {
	trimmed := strings.TrimSpace(text)
	switch {
	case flagSyntax.MatchString(text) && slices.Contains(g.args, text): // and not after an equals sign
		return errors.New("that is the next flag, so this one has no value, as when a shell variable is empty")
	case g.earlier != nil && *g.earlier != trimmed && g.Type() != addsUp:
		return errors.New("it takes one value, and was already given another: give only one")
	}
	g.earlier = &trimmed
	return g.Value.Set(text)
}

// guardFlags covers every flag of a command and its subcommands.
func guardFlags(cmd *cobra.Command, args []string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Value = &guarded{Value: flag.Value, args: args} })
	for _, sub := range cmd.Commands() {
		guardFlags(sub, args)
	}
}

// listFlag is a flag that may be repeated, and hands each value to a function.
type listFlag func(string) error

func (l listFlag) Set(text string) error { return l(text) }
func (l listFlag) String() string        { return "" }
func (l listFlag) Type() string          { return addsUp }
