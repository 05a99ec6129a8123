package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// Explain judges a namespace's pods and Jobs as a run would, and returns the table. An empty name is all of them.
func (s Sweeper) Explain(ctx context.Context, namespace, name string, width int) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(s.Config.Timeout), errTimeout)
	defer cancel()
	began := time.Now()
	snapshot, err := s.readAround(ctx, namespace)
	setting := s.Config.LeftOutBy(policy.Namespace{Name: namespace, Selected: true})
	if setting != "" && errors.Is(err, kube.ErrRefused) { // a release has no rights where it doesn't clean
		return fmt.Sprintf("The namespace %s is out of scope: the setting %s leaves it out, so a run deletes nothing there.\n", namespace, setting), nil
	} else if err != nil {
		return "", err
	}

	var verdicts []*policy.Verdict
	now := s.now(began)
	plan := policy.Decide(snapshot, s.Config.Settings, now)
	for i := range plan.Verdicts {
		if v := &plan.Verdicts[i]; v.Namespace == namespace && (name == "" || v.Name == name) {
			verdicts = append(verdicts, v)
		}
	}
	switch {
	case len(verdicts) > 0:
		return report.Table(verdicts, now, width), nil
	case name == "":
		return "There are no pods or Jobs in " + namespace + ".\n", nil
	}
	return "", fmt.Errorf("there is no pod or Job %q in %s", name, namespace)
}

// readAround reads all of a namespace, and whatever else bears on the verdicts there.
func (s Sweeper) readAround(ctx context.Context, namespace string) (policy.Snapshot, error) {
	ignore := func(*policy.Record) {}
	here := s.newReader(ignore)
	here.listPods = s.Cluster.Pods
	if err := here.readNamespace(ctx, namespace); err != nil {
		return policy.Snapshot{}, fmt.Errorf("read %s: %w", namespace, err)
	}
	if s.Config.Pods.Threshold > 0 {
		// The threshold counts across namespaces, so the verdicts here depend on the others.
		others := s.newReader(ignore).readScope(ctx)
		here.faults = append(here.faults, others.faults...)
		for _, r := range others.Records {
			if r.Namespace != namespace {
				here.Records = append(here.Records, r)
				here.Namespaces[r.Namespace] = others.Namespaces[r.Namespace]
				here.JobQuotas[r.Namespace] = others.JobQuotas[r.Namespace]
			}
		}
	}
	journal := report.NewJournal(s.Logger, true, time.Now())
	if s.logFaults(here.reading, journal); !journal.Summary().Success {
		return policy.Snapshot{}, errors.New("a read failed, so the verdicts could be wrong")
	}
	return here.Snapshot, nil
}
