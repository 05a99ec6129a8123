// Package cli has the flags, the help and the terminal. It collects what was typed, and does not interpret it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pod-cleanup/internal/command"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
)

// ExitCode is the exit code of the process. Scripts depend on the values.
type ExitCode int

const (
	exitDone      ExitCode = 0
	exitFailed    ExitCode = 1
	exitUsage     ExitCode = 2
	exitAttention ExitCode = 3
)

// app collects a command line, and passes it to the runner.
type app struct {
	runner *command.Runner
	// runLine executes the command line of each command that talks to a cluster.
	runLine func(context.Context, invocation.CommandLine) error
	line    invocation.CommandLine
	// commonFlags are listed in the help of every command. They include accessFlags, which are kubectl's
	// connection flags.
	commonFlags, accessFlags *pflag.FlagSet
}

// Main runs the command that args specify. args[0] is the name of the program.
func Main(ctx context.Context, version string, args []string, stdin, stdout, stderr *os.File) ExitCode {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The log is the only record of a deletion, so a failed write stops the command.
	out := &output{file: stream{stdout}, failed: stop, fallback: io.Discard}
	a := &app{runner: &command.Runner{
		Version: version,
		Access:  &kube.Access{},
		Stdout:  out,
		Stderr:  stream{stderr},
		Console: console{stream{stdin}, stream{stderr}, out},
	}}
	a.runLine = a.runner.Execute
	err := a.execute(ctx, args)
	if out.err != nil {
		err = command.Failure{Cause: out.err}
	}
	return reportError(stderr, err)
}

func reportError(stderr io.Writer, err error) ExitCode {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, command.ErrChanges), errors.Is(err, command.ErrUnhealthy):
		return exitAttention
	}
	failure, isFailure := errors.AsType[command.Failure](err)
	if !isFailure || failure.Cause != nil {
		fmt.Fprintln(stderr, "pod-cleanup:", report.Sanitize(err.Error()))
	}
	if isFailure {
		return exitFailed
	}
	if refusal, isRefusal := errors.AsType[*invocation.Refusal](err); isRefusal {
		for _, c := range refusal.Corrections {
			fmt.Fprint(stderr, report.Sanitize(c.Purpose), ":\n", report.Command(c.Line.String()))
		}
	}
	return exitUsage
}

func (a *app) execute(ctx context.Context, args []string) error {
	a.line = invocation.CommandLine{Program: "pod-cleanup", Filters: map[selection.Dimension][]string{}}
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl-") {
		a.line.Program = "kubectl pod-cleanup"
	}
	cobra.EnableCaseInsensitive = true
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""

	root := a.runCommand()
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: a.line.Program}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.AddCommand(a.overviewCommand(), a.explainCommand(), a.historyCommand(), a.deleteCommand(), a.diffCommand())
	root.AddCommand(&cobra.Command{Use: "version", Hidden: true, Args: noArguments, Run: a.printVersion})
	root.AddCommand(a.statusCommand(), a.settingsCommand())
	root.SetOut(a.runner.Stdout)
	root.SetErr(a.runner.Stderr)
	root.SetHelpFunc(a.help)
	root.SetFlagErrorFunc(flagError)
	a.bindFlags(root)
	a.addCompletion(root)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, unknown, _ := root.Find(topic)
		return noArguments(root, unknown)
	}
	args = args[1:]
	// Show the help even if other arguments are invalid.
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		cmd, _, _ := root.Find(args)
		a.help(cmd, nil)
		return nil
	}
	checkFlagValues(root, args)
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

func flagError(cmd *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && !cmd.HasParent() {
		const problem = "%w. A run takes only settings: see %[2]s --help. To look at objects by a filter, use %[2]s overview"
		return fmt.Errorf(problem, err, cmd.CommandPath())
	}
	return fmt.Errorf("%w. See %s --help", err, cmd.CommandPath())
}

func (a *app) printVersion(*cobra.Command, []string) {
	fmt.Fprintln(a.runner.Stdout, "pod-cleanup", a.runner.Version)
}

func noArguments(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() >= 0 {
		args = append([]string{"--"}, args...) // A wrapper's -- "$@" with no arguments must not start a run.
	}
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("unknown arguments %.200q: %s", strings.Join(args, " "), hintFor(cmd, args[0]))
}

// hintFor returns a hint for an unknown argument. It never suggests a command that deletes.
func hintFor(cmd *cobra.Command, word string) string {
	cmd.SuggestionsMinimumDistance = 2
	isDelete := func(name string) bool { return name == string(invocation.Delete) }
	near := slices.DeleteFunc(cmd.SuggestionsFor(word), isDelete)
	switch {
	case len(near) > 0 && word != "":
		return "did you mean " + near[0] + "?"
	case cmd.Flags().Changed("dry-run"):
		return "give a value with no space, as in --dry-run=false"
	case cmd.HasParent():
		return "settings are flags such as -n shop, see --help"
	}
	return "to see the finished pods and Jobs, use " + cmd.CommandPath() + " overview. See --help for the other commands"
}
