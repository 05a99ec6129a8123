package sweep

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// memory is a cluster whose clock and faults a test can choose. internal/e2e has the real one.
type memory struct {
	records []*policy.Record
	clock   time.Time
	// faults fail a request, such as "jobs in a" or "delete a/p".
	faults map[string]error
	// delays slow a "list", an "owner", or the DELETEs in a namespace.
	delays            map[string]time.Duration
	quotas            map[string]int
	owners            map[string]policy.OwnerEnd // by name
	reads, ownerReads int
	beforeRead        func()

	mu      sync.Mutex
	deleted []string
}

func (m *memory) Server() string         { return "memory" }
func (m *memory) FirstAnswer() time.Time { return m.clock }

func (m *memory) Namespace(_ context.Context, name string) (policy.Namespace, error) {
	if !slices.ContainsFunc(m.records, func(r *policy.Record) bool { return r.Namespace == name }) {
		return policy.Namespace{}, kube.ErrGone
	}
	return policy.Namespace{Name: name, Selected: true}, m.faults["namespace "+name]
}

func (m *memory) Namespaces(_ context.Context, visit func(policy.Namespace)) error {
	for _, r := range m.records {
		visit(policy.Namespace{Name: r.Namespace, Selected: true})
	}
	return nil
}

func (m *memory) OwnerEnd(ctx context.Context, o policy.OwnerRef) (policy.OwnerEnd, error) {
	m.mu.Lock()
	m.ownerReads++
	m.mu.Unlock()
	if err := cmp.Or(m.wait(ctx, "owner"), m.faults["owners in "+o.Namespace]); err != nil {
		return policy.OwnerEnd{State: policy.Unreadable}, err
	}
	return cmp.Or(m.owners[o.Name], policy.OwnerEnd{State: policy.Missing}), nil
}

func (m *memory) StillIdle(_ context.Context, job *policy.Verdict) error {
	return m.faults["pods of "+job.Name]
}

func (m *memory) Pods(ctx context.Context, namespace string, phases kube.Phases, all kube.Sieve) error {
	s := kube.Sieve{Take: all.Take, Want: func(r *policy.Record) bool {
		return (r.Ended() || phases == kube.AnyPhase || (r.Idle != nil && phases == kube.FinishedOrPending)) && all.Want(r)
	}}
	if m.reads++; m.beforeRead != nil {
		m.beforeRead()
	}
	return cmp.Or(m.list(ctx, policy.Pod, namespace, s), m.faults["pods in "+namespace])
}

func (m *memory) Jobs(ctx context.Context, namespace string, s kube.Sieve) error {
	return cmp.Or(m.list(ctx, policy.Job, namespace, s), m.faults["jobs in "+namespace])
}

// list comes before any fault, as in a list whose last page is lost.
func (m *memory) list(ctx context.Context, kind policy.Kind, namespace string, s kube.Sieve) error {
	for _, r := range m.records {
		if r.Kind == kind && (namespace == kube.AllNamespaces || r.Namespace == namespace) && s.Want(r) {
			s.Take(r)
		}
	}
	return m.wait(ctx, "list")
}

func (m *memory) wait(ctx context.Context, what string) error {
	if m.delays[what] > 0 {
		select {
		case <-time.After(m.delays[what]):
		case <-ctx.Done():
			return errors.Join(kube.ErrNotSent, context.Cause(ctx))
		}
	}
	return nil
}

func (m *memory) JobQuotas(_ context.Context, namespace string) (map[string]int, error) {
	return m.quotas, m.faults["quotas in "+namespace]
}

func (m *memory) LastWarning(context.Context, *policy.Record) (string, error) { return "", nil }

func (m *memory) Delete(ctx context.Context, r *policy.Record) error {
	name := r.Namespace + "/" + r.Name
	if err := cmp.Or(m.wait(ctx, r.Namespace), m.faults["delete "+name]); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.deleted = append(m.deleted, name)
	return nil
}

// dead is a failed object, named as namespace/name, that ended so long ago.
func dead(kind policy.Kind, name string, ago time.Duration) *policy.Record {
	r := &policy.Record{Kind: kind, UID: policy.UID(name), Outcome: policy.Failed, Finished: time.Now().Add(-ago)}
	r.Namespace, r.Name, _ = strings.Cut(name, "/")
	return r
}

// sweeper makes a real run whose TTLs for failures are 0. Settings are written without their prefix.
func (m *memory) sweeper(t *testing.T, settings ...string) (Sweeper, *strings.Builder) {
	t.Helper()
	values := config.Values{}
	for _, setting := range append([]string{"DRY_RUN=false", "PODS_FAILED_TTL=0", "JOBS_FAILED_TTL=0"}, settings...) {
		name, text, _ := strings.Cut(setting, "=")
		values["CLEANUP_"+name] = config.Value{Text: text}
	}
	c, err := values.Load()
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	return Sweeper{Config: c, Cluster: m, Room: Room{Bytes: 4 << 20, Seed: 1}, Logger: report.NewLogger(&log, report.LogOptions{Level: slog.LevelInfo, JSON: true})}, &log
}
