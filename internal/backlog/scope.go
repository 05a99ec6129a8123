package backlog

import (
	"context"
	"errors"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
)

// ErrNoNamespace means that a namespace that was named doesn't exist.
var ErrNoNamespace = errors.New("there is no such namespace")

// Scope holds namespaces by name.
type Scope map[string]policy.Namespace

// byName reports whether each namespace is read by itself, which takes no more than a Role there.
func (s Source) byName() bool {
	return s.Config.Namespaces.Plain() && (s.Config.NamespaceSelector.Empty() || s.listRefused)
}

// Scope reads the namespaces that the settings cover, and none of their objects.
// It reports whether the command can go on.
func (b *Backlog) Scope(ctx context.Context) (Scope, bool) {
	scope := Scope{}
	if b.byName() {
		b.getScope(ctx, scope)
	} else {
		b.listScope(ctx, scope)
	}
	return scope, !b.stopped
}

// EveryNamespace is Scope, whatever the settings cover.
func (b *Backlog) EveryNamespace(ctx context.Context) Scope {
	scope := Scope{}
	err := b.Cluster.Namespaces(ctx, func(ns policy.Namespace) { scope[ns.Name] = ns })
	if err != nil {
		b.fail(kube.AllNamespaces, err)
	}
	return scope
}

func (b *Backlog) listScope(ctx context.Context, scope Scope) {
	err := b.Cluster.Namespaces(ctx, func(ns policy.Namespace) {
		selected := ns
		selected.Selected = ns.Selected || ns.OtherView != nil && ns.OtherView.Selected
		if b.Config.Covers(selected) {
			scope[ns.Name] = ns
		}
	})
	switch {
	case IsRefusal(err) && b.ForPerson && b.Config.Namespaces.Plain():
		b.listRefused = true
		b.getScope(ctx, scope)
	case err != nil:
		b.fail(kube.AllNamespaces, err)
		b.stopped = true
	case len(scope) == 0:
		b.Logger.Warn("no namespace is covered", "hint", "check namespaces, excludeNamespaces and namespaceSelector")
	}
}

func (b *Backlog) getScope(ctx context.Context, scope Scope) {
	for _, name := range b.Config.Namespaces.Globs {
		if b.stopped || b.Config.ExcludeNamespaces.Match(name) {
			continue
		}
		ns, err := b.getNamespace(ctx, name)
		switch {
		case errors.Is(err, ErrNoNamespace):
			b.Logger.Warn("namespace not found", "namespace", name)
		case err != nil:
			b.fail(name, err)
			b.stopped = endsTheRead(ctx, name, err)
		case b.listRefused && !ns.Selected:
			b.Logger.Warn("no namespace is covered", "namespace", name, "hint", "namespaceSelector leaves it out")
		default:
			scope[name] = ns
		}
	}
}

func (s Source) getNamespace(ctx context.Context, name string) (policy.Namespace, error) {
	ns, err := s.Cluster.Namespace(ctx, name)
	if errors.Is(err, kube.ErrGone) {
		err = ErrNoNamespace
	}
	return ns, err
}

// FindNamespace gets or lists as a run with these settings does, so that explain needs no other rights.
// A person who may not list namespaces may still get their own.
func (s Source) FindNamespace(ctx context.Context, name string) (found policy.Namespace, err error) {
	if s.byName() {
		return s.getNamespace(ctx, name)
	}
	err = s.Cluster.Namespaces(ctx, func(ns policy.Namespace) {
		if ns.Name == name {
			found = ns
		}
	})
	switch {
	case IsRefusal(err):
		return s.getNamespace(ctx, name)
	case err == nil && found.Name == "":
		return found, ErrNoNamespace
	}
	return found, err
}
