// Package cli has the commands, their flags and their help.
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

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
)

// ExitCode is the process's.
type ExitCode int

const (
	exitDone ExitCode = iota
	exitFailed
	exitUsage
	exitChanges
)

// failure is an error that came after the settings were accepted. With no cause, the log has told of it.
type failure struct{ cause error }

func (f failure) Error() string { return fmt.Sprint(f.cause) }

func asFailure(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// errChanges is the answer of diff --exit-code.
var errChanges = errors.New("the new settings delete more, or earn a warning")

// app is what the commands share.
type app struct {
	name, version string
	stdout        *output
	stdin, stderr *os.File
	logs          stream
	access        kube.Access
	flags         flags
	// given has the variables, with the flags over them.
	given config.Values
}

// Main runs the command that args name. The first of them is the program.
func Main(ctx context.Context, version string, args []string, stdin, stdout, stderr *os.File) ExitCode {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The log is the only record of a deletion, so whatever can't be written ends the command.
	out := &output{file: stdout, failed: stop, spare: io.Discard}
	a := &app{name: "pod-cleanup", version: version, stdin: stdin, stdout: out, stderr: stderr, logs: stderr}
	err := a.execute(ctx, args)
	if out.err != nil {
		err = failure{out.err}
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errChanges):
		return exitChanges
	}
	failed, began := errors.AsType[failure](err)
	if !began || failed.cause != nil {
		fmt.Fprintln(stderr, "pod-cleanup:", report.Inert(err.Error()))
	}
	if began {
		return exitFailed
	}
	return exitUsage
}

func (a *app) execute(ctx context.Context, args []string) error {
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl-") {
		a.name = "kubectl pod-cleanup"
	}
	cobra.EnableCaseInsensitive = true
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""

	root := a.runCommand()
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: a.name}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.AddCommand(a.overviewCommand(), a.explainCommand(), a.historyCommand(), a.deleteCommand(), a.diffCommand())
	root.AddCommand(&cobra.Command{Use: "version", Hidden: true, Args: noArguments, Run: a.printVersion})
	root.AddCommand(&cobra.Command{Use: settingsTopic, Args: noArguments, RunE: a.settings, Short: "List every setting"})
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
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
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") { // whatever else is wrong
		cmd, _, _ := root.Find(args)
		a.help(cmd, nil)
		return nil
	}
	guardFlags(root, args)
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

func flagError(cmd *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && !cmd.HasParent() {
		const problem = "%w. A run goes by its settings alone: see %[2]s --help. To choose what goes now, use %[2]s delete"
		return fmt.Errorf(problem, err, cmd.CommandPath())
	}
	return fmt.Errorf("%w. See %s --help", err, cmd.CommandPath())
}

func (a *app) printVersion(*cobra.Command, []string) {
	fmt.Fprintln(a.stdout, "pod-cleanup", a.version)
}

func noArguments(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() >= 0 {
		args = append([]string{"--"}, args...) // a wrapper's -- "$@" with nothing to pass must not start a run
	}
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 && args[0] != "" {
		return fmt.Errorf("unknown arguments %.200q: did you mean %s?", strings.Join(args, " "), near[0])
	}
	hint := "settings are flags such as -n shop, see --help"
	if cmd.Flags().Changed("dry-run") {
		hint = "give a value with no space, as in --dry-run=false"
	}
	return fmt.Errorf("unknown arguments %.200q: %s", strings.Join(args, " "), hint)
}
