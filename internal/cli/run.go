package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/sweep"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pod-cleanup",
		Short: "Delete finished Pods and expired Jobs from a Kubernetes cluster, once",
		Example: `  # What is lying around, and why
  pod-cleanup overview
  # A dry run, which logs what it would delete
  pod-cleanup
  # Delete that, in one namespace and with another TTL
  pod-cleanup -n shop --pods-failed-ttl 1h --dry-run=false`,
		Args: noArguments,
		RunE: a.run,
	}
	cmd.Flags().BoolVar(&a.flags.version, "version", false, "Print the version")
	return cmd
}

func (a *app) run(cmd *cobra.Command, args []string) error {
	if a.flags.version {
		a.printVersion(cmd, args)
		return nil
	}
	a.flags.narrow()
	a.logToOutput()
	place, err := ownHistory()
	if err = cmp.Or(a.readFlags(), err); err != nil {
		return err
	}
	c, err := a.connect(cmd.Context())
	if err != nil {
		return err
	}
	sweeper := a.sweeper(c)
	sweeper.History = place
	summary := sweeper.Run(cmd.Context())
	if !summary.Success {
		return failure{}
	}
	if summary.DryRun && isTerminal(a.stdout) {
		const hint = "\nThis was a dry run. To delete, add --dry-run=false. For totals, run %s overview.\n"
		fmt.Fprintf(a.stderr, hint, a.name)
	}
	return nil
}

// sweeper lets the DELETEs in flight get their records: a closed pipe then fails a write, and kills nothing.
func (a *app) sweeper(c connection) sweep.Sweeper {
	if !c.DryRun {
		a.stdout.spare = a.stderr
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	}
	return sweep.Sweeper{Reader: c.reader, Client: c.client, Config: c.Config, Version: a.version}
}
