package cli

import (
	"github.com/spf13/cobra"

	"pod-cleanup/internal/invocation"
)

// This file has each command's examples and its own flags.

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pod-cleanup",
		Short: "Delete finished Pods and expired Jobs from a Kubernetes cluster, and exit",
		Example: `  # Show which finished pods and Jobs have piled up, and why
  pod-cleanup overview
  # Do a dry run, which logs what it would delete
  pod-cleanup
  # Delete in one namespace, with the settings of the installed release
  pod-cleanup -n shop --installed --dry-run=false`,
		Args: noArguments,
	}
	version := cmd.Flags().Bool("version", false, "Print the version")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *version {
			a.printVersion(cmd, args)
			return nil
		}
		return a.executes(invocation.Run)(cmd, args)
	}
	return cmd
}

func (a *app) overviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "overview [pods | jobs] [NAME...]",
		Short: "Show which finished pods and Jobs have piled up, and what is stuck",
		Example: `  # The whole cluster. This command only reads
  pod-cleanup overview
  # Its suggestions, as values for helm upgrade --reuse-values -f
  pod-cleanup overview -o values >tidy.yaml
  # Which nodes have the finished pods
  pod-cleanup overview --by node
  # Which workloads ran out of memory
  pod-cleanup overview --cause OOMKilled --by owner`,
		RunE: a.executes(invocation.Overview),
	}
	a.addFilters(cmd)
	cmd.Flags().StringVar(&a.line.By, "by", "", "Show only a table, by `node|cause|owner`")
	a.addTop(cmd)
	return cmd
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [NAMESPACE[/NAME] | pods | jobs] [NAME...]",
		Short: "Say what a run would do with each pod and Job, and why",
		Example: `  # Everything in a namespace. This command only reads
  pod-cleanup explain shop
  # One pod, even if it has been deleted
  pod-cleanup explain pod/web-2mv -n shop
  # Jobs by a glob
  pod-cleanup explain 'job/report-*' -n batch
  # The logs of every pod that ran out of memory
  pod-cleanup explain -A --cause OOMKilled -o name |
    xargs -L1 kubectl logs -n`,
		RunE: a.executes(invocation.Explain),
	}
	a.addFilters(cmd)
	return cmd
}

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [pods | jobs] [NAME...]",
		Short: "Show what the installed release has deleted, for up to 14 days",
		Example: `  # The last run, and what was deleted in each namespace
  pod-cleanup history
  # When a pod was deleted, and why it had failed
  pod-cleanup history 'import-*' -n data
  # Pods that ran out of memory, and were deleted in the last three days
  pod-cleanup history '*' --cause OOMKilled --since 3d`,
		RunE: a.executes(invocation.History),
	}
	a.addFilters(cmd)
	a.addTop(cmd)
	cmd.Flags().StringVar(&a.line.Since, "since", "",
		"Only what was deleted within this `time`, such as 36h. An object may have finished long before that")
	return cmd
}

func (a *app) deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete [pods | jobs] [NAME...]",
		Short: "Show the pods or Jobs that you select, ask, and delete them now",
		Example: `  # One Deployment's evicted pods, whatever TTL the settings give them
  pod-cleanup delete -n shop --owner Deployment/web --cause Evicted
  # Every finished Job in a namespace, with its pods. That includes failed
  # Jobs and a CronJob's Jobs, but not Jobs that are pinned or still needed
  pod-cleanup delete jobs --all -n batch
  # By name, or by a glob
  pod-cleanup delete 'job/report-*' -n batch
  # Without a prompt, using the settings of the installed pod-cleanup release
  pod-cleanup delete -A --cause disrupted --installed --yes`,
		RunE: a.executes(invocation.Delete),
	}
	a.addFilters(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&a.line.All, "all", false, "Select all objects. With --yes, you must give --all, a name or a filter")
	flags.BoolVar(&a.line.IgnoreNotFound, "ignore-not-found", false, "Exit 0 even if a name does not exist")
	flags.StringVar(&a.line.OlderThan, "older-than", "",
		"Only objects that finished at least this `time` ago (default 5m)")
	flags.BoolVarP(&a.line.Yes, "yes", "y", false, "Delete without asking")
	return cmd
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Show how a change of settings would affect each object",
		Example: `  # New values against the installed release. This command only reads
  helm template pod-cleanup CHART -n ops -f values.yaml |
    pod-cleanup diff -f -
  # One setting, with the name of each object
  pod-cleanup diff --pods-failed-ttl 1h -o json`,
		Args: noArguments,
		RunE: a.executes(invocation.Diff),
	}
	cmd.Flags().BoolVar(&a.line.ExitCode, "exit-code", false,
		"Exit 3 if the new settings might delete more objects, or delete them sooner")
	cmd.Flags().StringVarP(&a.line.Filename, "filename", "f", "",
		"Take the new settings from the manifests in this `file`, or with - from standard input")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   string(invocation.Status),
		Short: "Say whether each installed release works",
		Example: `  # Exit 0 if every release works, and 3 if one does not
  pod-cleanup status
  # Another cluster, for a script
  pod-cleanup status --context prod -o json`,
		Args: noArguments,
		RunE: a.executes(invocation.Status),
	}
}

func (a *app) settingsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   string(invocation.Settings),
		Short: "List every setting",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			values, err := a.runner.Settings(cmd.Context(), a.commandLine(invocation.Settings, cmd, args))
			if err == nil {
				listSettings(a.runner.Stdout, values)
			}
			return err
		},
	}
}

func (a *app) executes(command invocation.Command) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return a.runLine(cmd.Context(), a.commandLine(command, cmd, args))
	}
}
