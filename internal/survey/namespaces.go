package survey

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
)

// Namespaces is what the read of them has found.
type Namespaces struct {
	Covered map[string]*facts.Namespace
	// Names has all that were read, covered or not.
	Names []string
	// NotFound has those that were named, and don't exist.
	NotFound []string
	// NoneMatch is true where the query covers none of those that exist.
	NoneMatch bool
	Failures  []Failure
}

// ByName reports whether each namespace is read by itself, which takes no more than a Role there.
func (q Query) ByName() bool {
	return !slices.ContainsFunc(q.Where, func(s policy.Scope) bool { return !s.Namespaces.Plain() })
}

// names lists those that a query names, if it goes by name.
func (q Query) names() (names []string) {
	for _, scope := range q.Where {
		names = append(names, slices.DeleteFunc(slices.Clone(scope.Namespaces), scope.ExcludeNamespaces.Match)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ReadNamespaces reads those that a query covers, and none of their objects.
func ReadNamespaces(ctx context.Context, reader *kube.Reader, q Query) Namespaces {
	found, keys := Namespaces{Covered: map[string]*facts.Namespace{}}, q.Keys()
	add := func(object *corev1.Namespace) {
		ns := keys.Namespace(object)
		found.Names = append(found.Names, ns.Name)
		if slices.ContainsFunc(q.Where, func(s policy.Scope) bool { return s.LeavesOut(ns, nil) == nil }) {
			found.Covered[ns.Name] = ns
		}
	}
	list := sync.OnceValue(func() error {
		_, err := kube.Namespaces.List(ctx, reader, kube.Where{}, add)
		return err
	})
	if !q.ByName() {
		if err := list(); err != nil {
			return Namespaces{Failures: []Failure{{kube.AllNamespaces, err}}}
		}
		return found
	}

	// A tenant may only get namespaces, and a release with a glob or a selector may only list them.
	hasSelector := slices.ContainsFunc(q.Where, func(s policy.Scope) bool { return s.NamespaceSelector != nil })
	if hasSelector && list() == nil {
		return found
	}
	for _, name := range q.names() {
		switch object, err := kube.Namespaces.Get(ctx, reader, kube.AllNamespaces, name); {
		case err == nil:
			add(object)
		case errors.Is(err, kube.ErrGone):
			found.NotFound = append(found.NotFound, name)
		case endsTheRead(ctx, err):
			return Namespaces{Failures: append(found.Failures, Failure{name, err})}
		case !errors.Is(err, kube.ErrRefused) || list() != nil:
			found.Failures = append(found.Failures, Failure{name, err})
		case found.Covered[name] == nil:
			found.NotFound = append(found.NotFound, name)
		}
	}
	return found
}

// endsTheRead reports whether a failure leaves no point in other reads.
func endsTheRead(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, kube.ErrUnusable))
}
