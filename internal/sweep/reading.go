package sweep

import (
	"cmp"
	"context"
	"errors"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// reading is one share, and what went wrong on the way. Nothing that a failed read covered is in the snapshot.
type reading struct {
	policy.Snapshot
	faults []fault
	// hopeless is true where the run can't go on with what it has.
	hopeless bool
}

// fault is one read that failed. Its namespace is empty where the read was cluster-wide.
type fault struct {
	namespace string
	err       error
}

func (f fault) Error() string {
	return "read " + cmp.Or(f.namespace, "the cluster") + ": " + f.err.Error()
}
func (f fault) Unwrap() error { return f.err }

// hint tells someone who may read only some namespaces what to do.
func (f fault) hint() string {
	if f.namespace == kube.AllNamespaces && errors.Is(f.err, kube.ErrRefused) {
		return "if you may read only some namespaces, name them with -n NAMESPACE, or in the setting namespaces"
	}
	return ""
}

// failed notes the error, if there is one.
func (r *reading) failed(ctx context.Context, namespace string, err error) bool {
	if err != nil {
		r.faults = append(r.faults, fault{namespace, err})
		r.hopeless = namespace == kube.AllNamespaces || ctx.Err() != nil || errors.Is(err, kube.ErrUnusable)
	}
	return err != nil
}

func (s Sweeper) logFaults(read reading, journal *report.Journal) {
	for _, f := range read.faults {
		switch {
		case errors.Is(f.err, ErrNoNamespace):
			s.Logger.Warn("namespace not found", "namespace", f.namespace)
		case errors.Is(f.err, errNoneCovered):
			s.Logger.Warn(f.err.Error(), "hint", "check namespaces, excludeNamespaces and namespaceSelector")
		default:
			journal.ReadFailed(f.namespace, f.err, f.hint())
		}
	}
}
