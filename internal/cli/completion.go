package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
)

// commonCauses are the outcomes, and the reasons that the kubelet and the controllers give most.
var commonCauses = []string{
	"disrupted", "failed", "succeeded",
	"BackoffLimitExceeded", "Completed", "ContainerStatusUnknown", "DeadlineExceeded", "DeletionByPodGC", "Error",
	"Evicted", "NodeAffinity", "NodeShutdown", "OOMKilled", "OutOfcpu", "OutOfmemory", "OutOfpods",
	"PreemptionByScheduler", "Terminated", "TerminationByKubelet", "UnexpectedAdmissionError",
}

func (a *app) addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.InitDefaultCompletionCmd("completion")
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short, completion.Long = "Print a script that completes commands and flags in a shell", ""
	completion.Example = "  source <(pod-cleanup completion bash)\n  pod-cleanup completion fish | source"
	// For an unknown shell, cobra would print its help and exit 0.
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error {
		return errors.New("name a shell: bash, zsh, fish or powershell")
	}

	// These calls fail only if a command does not have the flag.
	_ = root.MarkPersistentFlagFilename("kubeconfig")
	_ = root.RegisterFlagCompletionFunc("namespace", a.completeNamespaces)
	_ = root.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{"text", "json", "name", "values"}, noFiles))
	_ = root.RegisterFlagCompletionFunc("context", a.completeContexts)
	for _, cmd := range root.Commands() {
		_ = cmd.RegisterFlagCompletionFunc("cause", cobra.FixedCompletions(commonCauses, noFiles))
		_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions([]string{"cause", "node", "owner"}, noFiles))
		_ = cmd.MarkFlagFilename("filename")
	}
}

const noFiles = cobra.ShellCompDirectiveNoFileComp

func (a *app) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	_, all := a.runner.Access.Contexts()
	return all, noFiles
}

// completeNamespaces offers nothing if namespaces can't be listed, because an error would be printed in the middle of
// the line that is being typed.
func (a *app) completeNamespaces(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
	defer cancel()
	return a.runner.Namespaces(ctx), noFiles
}
