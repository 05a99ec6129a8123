package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/report"
)

const helpWidth = 80

// exitCodes says what the exit codes 0, 1 and 3 mean for each command. Exit code 2 means the same for all commands.
var exitCodes = map[invocation.Command][3]string{
	invocation.Run: {
		"Nothing went wrong. maxDeletions or the timeout may have left work for the next run.",
		"A request failed, the history, metrics or log could not be written, or a signal interrupted it."},
	invocation.Delete: {
		"Nothing went wrong, even if there was nothing to delete.",
		"A request failed, a signal interrupted it, a name does not exist, or the answer was not yes."},
	invocation.Overview: {"It has shown what it read.", "A read failed, or a name or the release does not exist."},
	invocation.Explain:  {"It has explained every object.", "A read failed, or an object or the release does not exist."},
	invocation.History:  {"It has read the history, even if nothing matches.", "The history can't be read."},
	invocation.Diff: {
		"It has compared every object.", "Not everything could be read.",
		"With --exit-code, the new settings might delete more objects, or delete them sooner."},
	invocation.Status: {
		"Every release works, or has not run yet.",
		"The cluster can't be read.",
		"A release does not work, or none is installed.",
	},
}

func exitCodeText(command invocation.Command) string {
	meanings := exitCodes[command]
	text := "\nExit codes:\n"
	for code, meaning := range []string{meanings[0], meanings[1], refusedText, meanings[2]} {
		if meaning != "" {
			text += fmt.Sprintf("  %d  %s", code, strings.TrimLeft(report.Wrap(meaning, "     ", helpWidth), " "))
		}
	}
	return text
}

const refusedText = "The settings or arguments are invalid, or no cluster is configured. Nothing was deleted."

// flagsOf returns the flags that matter to a command. It leaves out the settings, which every command accepts.
func (a *app) flagsOf(cmd *cobra.Command, command invocation.Command) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringP("output", "o", "", "The output `format`: "+invocation.JoinFormats(command.Formats()))
	if command.Deletes() {
		flags.Bool("dry-run", command == invocation.Run, "Only show what would be deleted")
		flags.String("rate", "",
			"The maximum `number` of API requests per second, or 'auto' to adapt to the API server. "+
				"The default is 50, or 'auto' for the command delete")
	}
	flags.AddFlagSet(cmd.LocalNonPersistentFlags())
	a.commonFlags.VisitAll(func(flag *pflag.Flag) {
		if flags.Lookup(flag.Name) == nil && !slices.Contains(unusedFlags[command], flag.Name) {
			flags.AddFlag(flag)
		}
	})
	return flags
}

var unusedFlags = map[invocation.Command][]string{
	invocation.History: {"selector", "field-selector", "defaults"},
	invocation.Status:  {"selector", "field-selector", "defaults", "installed", "all-namespaces", "namespace"},
}

// help prints the help of a command, with the examples first.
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
	command := invocation.Run
	if cmd.HasParent() {
		command = invocation.Command(cmd.Name())
	}
	fmt.Fprint(w, "\nFlags:\n", a.flagsOf(cmd, command).FlagUsagesWrapped(helpWidth))
	more := "You can also use kubectl's other connection flags. Every setting has a flag too: see " +
		a.line.Program + " help settings."
	fmt.Fprint(w, "\n", report.Wrap(more, "", helpWidth), exitCodeText(command))
}

func listSettings(w io.Writer, values config.Values) {
	const about = "Each setting is a flag, shown here with its value, and an environment variable. " +
		"A flag replaces an environment variable, which replaces a release's value, but exclusions and selectors add up. " +
		"A TTL is 0, 90s, 15m, 36h, 7d, 2w, 1d12h or never. Separate the items of a list with commas. " +
		"For the command delete, the defaults are no dry run, no timeout, and the rate auto."
	fmt.Fprintln(w, report.Wrap(about, "", helpWidth))
	for _, v := range config.Variables() {
		flag := "--" + v.Flag() + "=" + v.Shown(values)
		fmt.Fprintf(w, "  %-32s %s\n%s", flag, v.Name, report.Wrap(v.Meaning, "      ", helpWidth))
	}
}
