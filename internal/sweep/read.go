package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
)

var (
	errTooMany     = errors.New("too many objects")
	errNoNamespace = errors.New("there is no such namespace")
	errNoneCovered = errors.New("no namespace is covered")
)

// reading is a snapshot, and what went wrong on the way. Nothing that a failed read covered is in the snapshot.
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

// reader makes one reading.
type reader struct {
	Sweeper
	reading
	listPods func(context.Context, string, func(*policy.Record) error) error
	// passOver gets each record of a namespace that is not covered. None is held, so they cost no memory.
	passOver func(*policy.Record)
	seen     atomic.Int64
}

func (s Sweeper) newReader(passOver func(*policy.Record)) *reader {
	snapshot := policy.Snapshot{Namespaces: map[string]policy.Namespace{}, JobQuotas: map[string]int{}}
	return &reader{Sweeper: s, reading: reading{Snapshot: snapshot}, listPods: s.Cluster.FinishedPods, passOver: passOver}
}

// readScope reads all that the settings cover.
func (r *reader) readScope(ctx context.Context) reading {
	defer every(progressInterval, func() { r.Logger.Info("reading", "objects", r.seen.Load()) })()

	if !r.byName() {
		r.hopeless = r.failed(kube.AllNamespaces, r.readCluster(ctx))
		return r.reading
	}
	for _, name := range r.Config.Namespaces.Globs {
		if r.hopeless || r.Config.ExcludeNamespaces.Match(name) {
			continue
		}
		if err := r.readNamespace(ctx, name); r.failed(name, err) {
			r.hopeless = ctx.Err() != nil || errors.Is(err, kube.ErrUnusable) || errors.Is(err, errTooMany)
		}
	}
	return r.reading
}

// failed notes the error, if there is one.
func (r *reader) failed(namespace string, err error) bool {
	if err != nil {
		r.faults = append(r.faults, fault{namespace, err})
	}
	return err != nil
}

// byName reports whether each namespace is read by itself, which takes no more than a Role there.
func (r *reader) byName() bool {
	return r.Config.Namespaces.Plain() && r.Config.NamespaceSelector.Empty()
}

func (r *reader) readCluster(ctx context.Context) error {
	err := r.Cluster.Namespaces(ctx, func(ns policy.Namespace) error {
		if r.Config.Covers(ns) {
			r.Namespaces[ns.Name] = ns
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(r.Namespaces) == 0 {
		r.failed(kube.AllNamespaces, errNoneCovered)
	}
	return r.readObjects(ctx, kube.AllNamespaces)
}

func (r *reader) readNamespace(ctx context.Context, name string) error {
	ns, err := r.findNamespace(ctx, name)
	if err != nil {
		return err
	}
	r.Namespaces[name] = ns
	return r.readObjects(ctx, name)
}

// findNamespace gets or lists as a run with these settings does, so that explain needs no other rights.
func (r *reader) findNamespace(ctx context.Context, name string) (found policy.Namespace, err error) {
	if r.byName() {
		if found, err = r.Cluster.Namespace(ctx, name); errors.Is(err, kube.ErrGone) {
			err = errNoNamespace
		}
		return found, err
	}
	err = r.Cluster.Namespaces(ctx, func(ns policy.Namespace) error {
		if ns.Name == name {
			found = ns
		}
		return nil
	})
	if err == nil && found.Name == "" {
		err = errNoNamespace
	}
	return found, err
}

// readObjects reads pods before Jobs, so that a listed pod's Job is either listed too, or gone.
// It keeps both lists or neither, because each holds reasons to keep objects of the other.
func (r *reader) readObjects(ctx context.Context, namespace string) error {
	before := len(r.Records)
	err := r.listPods(ctx, namespace, r.hold)
	if err == nil {
		err = r.Cluster.Jobs(ctx, namespace, r.hold)
	}
	if err != nil {
		r.Records = r.Records[:before]
	} else if r.Config.QuotaHeadroom > 0 {
		r.readQuotas(ctx, namespace)
	}
	return err
}

// A quota only ever makes more Jobs due, so without it the rest of the run is still right.
func (r *reader) readQuotas(ctx context.Context, namespace string) {
	if quotas, err := r.Cluster.JobQuotas(ctx, namespace); !r.failed(namespace, err) {
		maps.Copy(r.JobQuotas, quotas)
	}
}

func (r *reader) hold(record *policy.Record) error {
	r.seen.Add(1)
	if _, covered := r.Namespaces[record.Namespace]; !covered {
		r.passOver(record)
		return nil
	}
	if len(r.Records) == int(r.Config.MaxObjects) {
		return fmt.Errorf("%w: more than %d finished pods and Jobs; raise maxObjects (CLEANUP_MAX_OBJECTS) "+
			"and the memory limit, or narrow namespaces (CLEANUP_NAMESPACES)", errTooMany, r.Config.MaxObjects)
	}
	r.Records = append(r.Records, record)
	return nil
}
