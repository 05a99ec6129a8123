package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// OutOfScopeError is explain's answer where it may not read a namespace that no run cleans.
type OutOfScopeError struct {
	Namespace string
	Setting   policy.Key
}

func (e OutOfScopeError) Error() string {
	return fmt.Sprintf("The namespace %s is out of scope: the setting %s leaves it out, so a run deletes nothing there.", e.Namespace, e.Setting)
}

// Explain judges the target as a run would, and adds each verdict to the explanation.
func (s Sweeper) Explain(ctx context.Context, target config.Target, e *report.Explanation) error {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	err := s.explain(ctx, target, e)
	switch setting := s.Config.LeftOutBy(policy.Namespace{Name: target.Namespace, Selected: true}); {
	case setting != "" && errors.Is(err, kube.ErrRefused): // a release has no rights where it doesn't clean
		return OutOfScopeError{target.Namespace, setting}
	case err == nil && e.Len() == 0 && target.Name != "":
		kind := "pod or Job"
		if target.Kind != nil {
			kind = target.Kind.Noun()
		}
		return fmt.Errorf("there is no %s %q in %s", kind, target.Name, target.Namespace)
	}
	return err
}

func (s Sweeper) explain(ctx context.Context, target config.Target, e *report.Explanation) error {
	began := time.Now()
	r, err := s.readerFor(ctx, target.Namespace)
	if err != nil {
		return err
	}
	now, warned := s.now(began), s.warnings(ctx)
	var tooLarge error
	for read := range r.all(ctx) {
		if err := read.doubt(target.Namespace); errors.Is(err, errTooLarge) {
			tooLarge = err
		} else if err != nil {
			return err
		}
		// The verdict says so where an owner can't be read.
		plan, _ := s.decide(ctx, &read, s.bearingOn(target, read.Records), now, report.NewJournal(s.Logger, true, began))
		for i := range plan.Verdicts {
			if v := &plan.Verdicts[i]; target.Matches(v.Record) {
				e.Add(v, now, warned)
			}
		}
		switch found, done := target.Name != "" && e.Len() > 0, r.shares.parts[target.Namespace].done; {
		case found && (done || target.Kind != nil): // else a later share may have the other kind
			return nil
		case done:
			return tooLarge
		}
	}
	return fault{target.Namespace, context.Cause(ctx)}
}

// bearingOn saves reading thousands of owners to explain one object: it returns that object and those that own it.
func (s Sweeper) bearingOn(target config.Target, records []*policy.Record) (line []*policy.Record) {
	if s.Config.Pods.Threshold > 0 || s.Config.QuotaHeadroom > 0 { // these count everything
		return records
	}
	others := map[policy.UID]*policy.Record{}
	for _, r := range records {
		if target.Matches(r) {
			line = append(line, r)
		} else {
			others[r.UID] = r
		}
	}
	for i := 0; i < len(line); i++ {
		for _, o := range line[i].Owners {
			if owner := others[o.UID]; owner != nil {
				line = append(line, owner)
				delete(others, o.UID)
			}
		}
	}
	return line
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

// doubt returns the first fault that could make a verdict in the namespace wrong.
func (r *reading) doubt(namespace string) error {
	for _, f := range r.faults {
		elsewhere := errors.Is(f.err, errTooLarge) && f.namespace != namespace
		if !elsewhere && !errors.Is(f.err, ErrNoNamespace) && !errors.Is(f.err, errNoneCovered) {
			return f
		}
	}
	return nil
}
