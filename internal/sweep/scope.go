package sweep

import (
	"context"
	"errors"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
)

var (
	// ErrNoNamespace means that a namespace that was named doesn't exist.
	ErrNoNamespace = errors.New("there is no such namespace")
	errNoneCovered = errors.New("no namespace is covered")
)

// byName reports whether each namespace is read by itself, which takes no more than a Role there.
func (s Sweeper) byName() bool {
	return s.Config.Namespaces.Plain() && s.Config.NamespaceSelector.Empty()
}

// readScope reads the namespaces that the settings cover, and none of their objects.
func (s Sweeper) readScope(ctx context.Context) (read reading) {
	read.Namespaces = map[string]policy.Namespace{}
	if !s.byName() {
		err := s.Cluster.Namespaces(ctx, func(ns policy.Namespace) {
			if s.Config.Covers(ns) {
				read.Namespaces[ns.Name] = ns
			}
		})
		if !read.failed(ctx, kube.AllNamespaces, err) && len(read.Namespaces) == 0 {
			read.faults = []fault{{err: errNoneCovered}}
		}
		return read
	}
	for _, name := range s.Config.Namespaces.Globs {
		if read.hopeless || s.Config.ExcludeNamespaces.Match(name) {
			continue
		}
		if ns, err := s.getNamespace(ctx, name); !read.failed(ctx, name, err) {
			read.Namespaces[name] = ns
		}
	}
	return read
}

func (s Sweeper) getNamespace(ctx context.Context, name string) (policy.Namespace, error) {
	ns, err := s.Cluster.Namespace(ctx, name)
	if errors.Is(err, kube.ErrGone) {
		err = ErrNoNamespace
	}
	return ns, err
}

// findNamespace gets or lists as a run with these settings does, so that explain needs no other rights.
// A person who may not list namespaces may still get their own.
func (s Sweeper) findNamespace(ctx context.Context, name string) (found policy.Namespace, err error) {
	if s.byName() {
		return s.getNamespace(ctx, name)
	}
	err = s.Cluster.Namespaces(ctx, func(ns policy.Namespace) {
		if ns.Name == name {
			found = ns
		}
	})
	if errors.Is(err, kube.ErrRefused) {
		return s.getNamespace(ctx, name)
	} else if err == nil && found.Name == "" {
		err = ErrNoNamespace
	}
	return found, err
}
