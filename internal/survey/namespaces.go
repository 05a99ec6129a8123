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

// Namespaces is the result of reading the namespaces.
type Namespaces struct {
	Covered map[string]*facts.Namespace
	// Names lists every namespace that was read, whether or not the query covers it.
	Names []string
	// NotFound lists the namespaces that the query names and that don't exist.
	NotFound []string
	// NoneMatch is true if the query covers none of the existing namespaces.
	NoneMatch bool
	Failures  []Failure
}

// ByName reports whether each namespace is read separately, which only needs a Role in that namespace.
func (q Query) ByName() bool {
	return !slices.ContainsFunc(q.Where, func(s policy.Scope) bool { return !s.Namespaces.Plain() })
}

// names returns the namespaces that the query names. It is only meaningful if ByName is true.
func (q Query) names() (names []string) {
	for _, scope := range q.Where {
		names = append(names, slices.DeleteFunc(slices.Clone(scope.Namespaces), scope.ExcludeNamespaces.Match)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ReadNamespaces reads the Namespace objects that a query covers. It does not read their pods or Jobs.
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

	// A tenant may have permission only to get namespaces. A release with a glob or a selector has permission only to
	// list them. So each method falls back to the other.
	hasSelector := slices.ContainsFunc(q.Where, func(s policy.Scope) bool { return s.NamespaceSelector != nil })
	if hasSelector && list() == nil {
		return found
	}
	for _, name := range q.names() {
		switch object, err := kube.Namespaces.Get(ctx, reader, kube.AllNamespaces, name); {
		case err == nil:
			add(object)
		case kube.IsNotFoundOrConflict(err):
			found.NotFound = append(found.NotFound, name)
		case isFatal(ctx, err):
			return Namespaces{Failures: append(found.Failures, Failure{name, err})}
		case !errors.Is(err, kube.ErrRefused) || list() != nil:
			found.Failures = append(found.Failures, Failure{name, err})
		case found.Covered[name] == nil:
			found.NotFound = append(found.NotFound, name)
		}
	}
	return found
}

// isFatal reports whether an error means that every other read would fail too.
func isFatal(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, kube.ErrUnusable))
}
