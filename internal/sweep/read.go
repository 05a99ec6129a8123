package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"

	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

var (
	errTooMany     = errors.New("too many objects")
	errNoNamespace = errors.New("there is no such namespace")
)

// reader gathers a snapshot. Nothing that a failed read covered gets into it.
type reader struct {
	Sweeper
	settings policy.Settings
	journal  *report.Journal
	snapshot policy.Snapshot
	listPods func(context.Context, string, func(*policy.Record) error) error
	seen     atomic.Int64
}

func (s Sweeper) newReader(journal *report.Journal) *reader {
	return &reader{
		Sweeper:  s,
		settings: s.Config.Settings,
		journal:  journal,
		snapshot: policy.Snapshot{Namespaces: map[string]policy.Namespace{}, JobQuotas: map[string]int{}},
		listPods: s.Client.FinishedPods,
	}
}

// readScope reads all that the settings cover, and reports whether the run can go on.
func (r *reader) readScope(ctx context.Context) bool {
	defer every(progressInterval, func() { r.Logger.Info("reading", "objects", r.seen.Load()) })()

	if !r.byName() {
		err := r.readCluster(ctx)
		if err != nil {
			r.journal.ReadFailed(kube.AllNamespaces, err)
		}
		return err == nil
	}
	for _, name := range r.settings.Namespaces.Globs {
		if r.settings.ExcludeNamespaces.Match(name) {
			continue
		}
		switch err := r.readNamespace(ctx, name); {
		case errors.Is(err, errNoNamespace):
			r.Logger.Warn("namespace not found", "namespace", name)
		case err != nil:
			r.journal.ReadFailed(name, err)
			if ctx.Err() != nil || errors.Is(err, kube.ErrUnusable) || errors.Is(err, errTooMany) {
				return false
			}
		}
	}
	return true
}

// byName reports whether each namespace is read by itself, which takes no more than a Role there.
func (r *reader) byName() bool {
	return r.settings.Namespaces.Plain() && r.Config.NamespaceSelector.Empty()
}

func (r *reader) readCluster(ctx context.Context) error {
	err := r.Client.Namespaces(ctx, func(ns policy.Namespace) error {
		if r.settings.Covers(ns) {
			r.snapshot.Namespaces[ns.Name] = ns
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(r.snapshot.Namespaces) == 0 {
		r.Logger.Warn("no namespace is covered", "hint", "check namespaces, excludeNamespaces and namespaceSelector")
	}
	return r.readObjects(ctx, kube.AllNamespaces)
}

func (r *reader) readNamespace(ctx context.Context, name string) error {
	ns, err := r.findNamespace(ctx, name)
	if err != nil {
		return err
	}
	r.snapshot.Namespaces[name] = ns
	return r.readObjects(ctx, name)
}

// findNamespace gets or lists as a run with these settings does, so that explain needs no other rights.
func (r *reader) findNamespace(ctx context.Context, name string) (found policy.Namespace, err error) {
	if r.byName() {
		if found, err = r.Client.Namespace(ctx, name); errors.Is(err, kube.ErrGone) {
			err = errNoNamespace
		}
		return found, err
	}
	err = r.Client.Namespaces(ctx, func(ns policy.Namespace) error {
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
	before := len(r.snapshot.Records)
	err := r.listPods(ctx, namespace, r.hold)
	if err == nil {
		err = r.Client.Jobs(ctx, namespace, r.hold)
	}
	if err != nil {
		r.snapshot.Records = r.snapshot.Records[:before]
	} else if r.settings.QuotaHeadroom > 0 {
		r.readQuotas(ctx, namespace)
	}
	return err
}

// A quota only ever makes more Jobs due, so without it the rest of the run is still right.
func (r *reader) readQuotas(ctx context.Context, namespace string) {
	quotas, err := r.Client.JobQuotas(ctx, namespace)
	if err != nil {
		r.journal.ReadFailed(namespace, err)
		return
	}
	maps.Copy(r.snapshot.JobQuotas, quotas)
}

// hold keeps a record if its namespace is covered. The rest are only counted, so they cost no memory.
func (r *reader) hold(record *policy.Record) error {
	r.seen.Add(1)
	if _, covered := r.snapshot.Namespaces[record.Namespace]; !covered {
		r.journal.Kept(&policy.Verdict{Record: record, Ruling: policy.Ruling{Reason: policy.OutOfScope}})
		return nil
	}
	if len(r.snapshot.Records) == int(r.Config.MaxObjects) {
		return fmt.Errorf("%w: more than %d finished pods and Jobs; raise maxObjects (CLEANUP_MAX_OBJECTS) "+
			"and the memory limit, or narrow namespaces (CLEANUP_NAMESPACES)", errTooMany, r.Config.MaxObjects)
	}
	r.snapshot.Records = append(r.snapshot.Records, record)
	return nil
}
