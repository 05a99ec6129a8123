package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// Explain judges a namespace's pods and Jobs as a run would, and returns the table. An empty name is all of them.
func (s Sweeper) Explain(ctx context.Context, namespace, name string, width int) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(s.Config.Timeout), errTimeout)
	defer cancel()
	now := time.Now()
	journal := report.NewJournal(s.Logger, true, now)
	reader := s.newReader(journal)
	reader.listPods = s.Client.Pods
	if err := reader.readNamespace(ctx, namespace); err != nil {
		return "", fmt.Errorf("read %s: %w", namespace, err)
	}

	snapshot := reader.snapshot
	if reader.settings.Pods.Threshold > 0 {
		// The threshold counts across namespaces, so the verdicts here depend on the others.
		others := s.newReader(journal)
		others.readScope(ctx)
		for _, r := range others.snapshot.Records {
			if r.Namespace != namespace {
				snapshot.Records = append(snapshot.Records, r)
				snapshot.Namespaces[r.Namespace] = others.snapshot.Namespaces[r.Namespace]
				snapshot.JobQuotas[r.Namespace] = others.snapshot.JobQuotas[r.Namespace]
			}
		}
	}
	if !journal.Summary().Success {
		return "", errors.New("a read failed, so the verdicts could be wrong")
	}

	var verdicts []*policy.Verdict
	plan := policy.Decide(snapshot, reader.settings, now)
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
