package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [NAMESPACE[/NAME] | pod/NAME | job/NAME]",
		Short: "Say what a run would do with each pod and Job, and why",
		Example: `  # All of a namespace. It writes nothing
  pod-cleanup explain shop
  # One pod, even if it is gone
  pod-cleanup explain pod/web-2mv -n shop
  # The logs of all that ran out of memory
  pod-cleanup explain -A --cause OOMKilled -o name |
    xargs -L1 kubectl logs -n`,
		RunE: a.explain,
	}
	a.addFilters(cmd)
	return cmd
}

// Here -n and -A only say where to look. They don't bring a namespace into the scope of the settings.
func (a *app) explain(cmd *cobra.Command, args []string) error {
	if err := a.readFlags(asNames); err != nil {
		return err
	}
	targets, err := a.targets(strings.Join(args, " "))
	if err != nil {
		return err
	}
	c, err := a.connectToLook(cmd.Context())
	if err != nil {
		return err
	}
	ctx, cancel := c.WithTimeout(cmd.Context())
	defer cancel()
	_, gone := a.sayHealth(ctx, c)
	add, end := a.rowWriter()
	// The first of the targets that exists, as far as the user may see, or else the last.
	var target config.Target
	var e inspect.Explained
	for _, target = range targets {
		e = a.inspector(c).Explain(ctx, target, gone, add)
		if e.Rows > 0 || e.Gone != nil {
			break
		}
	}
	if e.ThresholdUnread {
		a.say("The setting pods.threshold counts pods in other namespaces too, which you may not read. " +
			"It may take a pod sooner than is shown here.")
	}
	if e.Gone != nil {
		a.answer(report.GoneWords(*e.Gone, time.Now()))
		if a.flags.output == asJSON {
			report.WriteJSON(a.stdout, []*history.Object{e.Gone})
		}
		return failure{}
	}
	if e.Rows == 0 {
		if err := a.explainAbsence(c, target, &e); err != nil {
			return failure{err}
		}
	}
	if e.Rows > 0 || (a.flags.output == asJSON && !e.Failed()) {
		end()
	}
	return a.conclude(cmd.Context(), c, e.Findings, e.Complete())
}

func (a *app) rowWriter() (add func(report.Row), end func()) {
	switch a.flags.output {
	case asJSON:
		list := &report.JSONList[report.Row]{Out: a.stdout}
		return list.Add, func() { list.End("") }
	case asNames: // kubectl takes each line after -n
		return func(r report.Row) { fmt.Fprintln(a.stdout, r.Namespace, r.KindAndName()) }, func() {}
	default:
		table := &report.Explanation{ManyNamespaces: a.flags.allNamespaces}
		return table.Add, func() { fmt.Fprint(a.stdout, table.Text(widthOf(a.stdout))) }
	}
}

// explainAbsence says why there is no row, unless the findings will.
func (a *app) explainAbsence(c connection, target config.Target, e *inspect.Explained) error {
	byName := policy.Scope{Namespaces: c.Namespaces, ExcludeNamespaces: c.ExcludeNamespaces}
	leftOutBy := byName.LeavesOut(&facts.Namespace{Name: target.Namespace}, nil)
	absent := target.Namespace != "" && e.Namespaces.Covered[target.Namespace] == nil
	if len(a.flags.namespaces) == 0 && (absent || target.Kind != nil) { // as kubectl takes it
		a.say("For a pod or Job in another namespace, add -n NAMESPACE.")
	}
	switch {
	case e.Refused() && leftOutBy != nil && target.Namespace != "": // a release has no rights where it doesn't clean
		const text = "The namespace %s is out of scope: the setting %s leaves it out, so a run deletes nothing there."
		a.answer(fmt.Sprintf(text, target.Namespace, leftOutBy[0]))
		e.Findings = survey.Findings{}
	case !e.Complete():
	case absent:
		return fmt.Errorf("there is no such namespace: %s", target.Namespace)
	case len(a.flags.filter) > 0:
	case target.Name != "":
		return fmt.Errorf("there is no %s %q in %s", target.Noun(), target.Name, target.Namespace)
	default:
		a.answer("There are no pods or Jobs in " + cmp.Or(target.Namespace, "the cluster") + ".")
	}
	return nil
}

func (a *app) targets(text string) ([]config.Target, error) {
	switch {
	case a.flags.allNamespaces && text != "":
		return nil, fmt.Errorf("-A is for all namespaces, so it takes no %.200q: give only one", text)
	case a.flags.allNamespaces:
		return []config.Target{{}}, nil
	case len(a.flags.namespaces) > 0:
		target, err := config.ParseTarget(text, strings.Join(a.flags.namespaces, ","))
		return []config.Target{target}, err
	}
	return config.ParseTargets(text, a.access.Namespace())
}
