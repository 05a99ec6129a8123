package sweep

import (
	"context"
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

func (m *memory) Namespaces(_ context.Context, visit func(policy.Namespace) error) error {
	for _, r := range m.records {
		if err := visit(policy.Namespace{Name: r.Namespace, Selected: true}); err != nil {
			return err
		}
	}
	return nil
}

func (m *memory) FinishedPods(ctx context.Context, namespace string, visit func(*policy.Record) error) error {
	return m.Pods(ctx, namespace, visit)
}

func (m *memory) Pods(_ context.Context, namespace string, visit func(*policy.Record) error) error {
	return m.list(policy.Pod, namespace, visit, m.faults["pods in "+namespace])
}

func (m *memory) Jobs(_ context.Context, namespace string, visit func(*policy.Record) error) error {
	return m.list(policy.Job, namespace, visit, m.faults["jobs in "+namespace])
}

// list fails only after it has visited all, as a list does whose last page is lost.
func (m *memory) list(kind policy.Kind, namespace string, visit func(*policy.Record) error, fault error) error {
	for _, r := range m.records {
		if r.Kind == kind && (namespace == kube.AllNamespaces || r.Namespace == namespace) {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
	return fault
}

func (m *memory) JobQuotas(_ context.Context, namespace string) (map[string]int, error) {
	return nil, m.faults["quotas in "+namespace]
}

func (m *memory) Delete(_ context.Context, r *policy.Record) error {
	name := r.Namespace + "/" + r.Name
	if err := m.faults["delete "+name]; err != nil {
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
	for _, setting := range append([]string{"DRY_RUN=false", "PODS_FAILED_TTL=0", "JOBS_FAILED_TTL=0"}, settings...) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv("CLEANUP_"+name, value)
	}
	c, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	return Sweeper{Config: c, Cluster: m, Logger: report.NewLogger(&log, report.LogOptions{Level: slog.LevelInfo, JSON: true})}, &log
}
