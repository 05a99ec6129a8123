package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/report"
)

const helpWidth = 80

const exitCodes = `
Exit codes:
  0  done, even if a cap or the timeout left work for the next run
  1  a request, the push or the output failed, the read did not finish, a signal
     came, there is no such object or release, or the answer was not yes
  2  bad settings or arguments, or no cluster; nothing was deleted
  3  with diff --exit-code: more would go, or there is a new warning
`

// help leads with examples.
func (a *app) help(cmd *cobra.Command, _ []string) {
	w := cmd.OutOrStdout()
	switch {
	case cmd.Long != "": // cobra's own text for a shell
		fmt.Fprintln(w, cmd.Long)
		return
	case cmd.Name() == string(invocation.Settings):
		listSettings(w, config.Values{})
		return
	}
	examples := strings.ReplaceAll(cmd.Example, "  pod-cleanup ", "  "+a.line.Program+" ")
	fmt.Fprintf(w, "%s.\n\nExamples:\n%s\n\nUsage:\n  %s\n", cmd.Short, examples, cmd.UseLine())
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintln(w, "\nCommands:")
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(w, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	}
	if cmd.Name() == "completion" {
		return
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlagSet(cmd.LocalNonPersistentFlags())
	flags.AddFlagSet(a.commonFlags)
	fmt.Fprint(w, "\nFlags:\n", flags.FlagUsagesWrapped(helpWidth))
	more := "kubectl's other flags for reaching a cluster work too, and each setting is a flag, " +
		"such as --dry-run or --rate: see " + a.line.Program + " help settings."
	fmt.Fprint(w, "\n", report.Wrap(more, "", helpWidth), exitCodes)
}

func listSettings(w io.Writer, values config.Values) {
	const about = "Each setting is a flag, shown here with its value, and a variable. A flag wins over a variable, " +
		"and that over a release's value, but exclusions and selectors add up. " +
		"A TTL is 0, 90s, 15m, 36h, 7d, 2w, 1d12h or never. Lists take commas. " +
		"In delete, a dry run and a timeout are off unless you give them."
	fmt.Fprintln(w, report.Wrap(about, "", helpWidth))
	for _, v := range config.Variables() {
		flag := "--" + v.Flag() + "=" + v.Shown(values)
		fmt.Fprintf(w, "  %-32s %s\n%s", flag, v.Name, report.Wrap(v.Meaning, "      ", helpWidth))
	}
}
