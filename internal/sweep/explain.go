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
	r, err := s.readerFor(ctx, namespace)
	var verdicts []*policy.Verdict
	if err == nil {
		verdicts, err = r.verdictsOn(ctx, name, s.now(began))
	}
	switch setting := s.Config.LeftOutBy(policy.Namespace{Name: namespace, Selected: true}); {
	case setting != "" && errors.Is(err, kube.ErrRefused): // a release has no rights where it doesn't clean
		return fmt.Sprintf("The namespace %s is out of scope: the setting %s leaves it out, so a run deletes nothing there.\n", namespace, setting), nil
	case err != nil:
		return "", err
	case len(verdicts) > 0:
		return report.Table(verdicts, s.now(began), width), nil
	case name == "":
		return "There are no pods or Jobs in " + namespace + ".\n", nil
	}
	return "", fmt.Errorf("there is no pod or Job %q in %s", name, namespace)
}

// readerFor returns a reader of one namespace, and of whatever else bears on the verdicts there.
func (s Sweeper) readerFor(ctx context.Context, namespace string) (*reader, error) {
	ns, err := s.findNamespace(ctx, namespace)
	if err != nil {
		return nil, fault{namespace, err}
	}
	scope := reading{Snapshot: policy.Snapshot{Namespaces: map[string]policy.Namespace{}}}
	if s.Config.Pods.Threshold > 0 { // it counts across namespaces
		scope = s.readScope(ctx)
	}
	scope.Namespaces[namespace] = ns
	r := s.newReader(scope.Namespaces)
	r.focus = namespace
	return r, scope.doubt(namespace)
}

// verdictsOn judges the reader's focus, and keeps the verdicts on objects of that name, or on all.
func (r *reader) verdictsOn(ctx context.Context, name string, now time.Time) (verdicts []*policy.Verdict, err error) {
	for !r.shares.parts[r.focus].done && len(verdicts) == 0 {
		read := r.next(ctx)
		if err := read.doubt(r.focus); err != nil {
			return nil, err
		}
		if name == "" && read.Partial[r.focus] {
			return nil, fmt.Errorf("%s has more pods and Jobs than a run holds at once: name one, as in explain %[1]s/NAME, "+
				"or raise maxObjects (CLEANUP_MAX_OBJECTS)", r.focus)
		}
		plan := policy.Decide(read.Snapshot, r.Config.Settings, now)
		for i := range plan.Verdicts {
			if v := &plan.Verdicts[i]; v.Namespace == r.focus && (name == "" || v.Name == name) {
				verdicts = append(verdicts, v)
			}
		}
	}
	return verdicts, nil
}

// doubt returns the first fault that could make a verdict in the namespace wrong.
func (r *reading) doubt(namespace string) error {
	for _, f := range r.faults {
		elsewhere := errors.Is(f.err, errTooLarge) && f.namespace != namespace
		if !elsewhere && !errors.Is(f.err, errNoNamespace) && !errors.Is(f.err, errNoneCovered) {
			return f
		}
	}
	return nil
}
