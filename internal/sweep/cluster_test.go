package sweep

import (
	"net/http"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
)

var (
	errBroken   = memserver.Status(http.StatusBadRequest, "broken")
	errRefused  = memserver.Status(http.StatusForbidden, "refused")
	errConflict = memserver.Status(http.StatusConflict, "changed")
)

// These tests need a cluster whose clock and faults they can choose. internal/e2e has the real one.
func sweeper(t *testing.T, m *simulated.Cluster, settings ...string) (Sweeper, *simulated.Log) {
	t.Helper()
	c := m.Connect(t, append([]string{"JOBS_FAILED_TTL=0"}, settings...)...)
	return Sweeper{Reader: c.Reader, Client: c.Client, Config: c.Config, Where: c.Config.Scope}, c.Log
}

func failedJob(namespace, name string, ago time.Duration) *batchv1.Job {
	return f.Job(namespace, name, f.GaveUp, f.Ago(ago))
}

func jobQuota(namespace string, hard int64) *corev1.ResourceQuota {
	quota := &corev1.ResourceQuota{}
	quota.Namespace, quota.Name = namespace, "jobs"
	quota.Spec.Hard = corev1.ResourceList{"count/jobs.batch": *resource.NewQuantity(hard, resource.DecimalSI)}
	return quota
}
