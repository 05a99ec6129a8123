//go:build cluster || node

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pod-cleanup/internal/dev/testcluster"
)

// Repository is the checkout, as seen from a package of tests.
const Repository = "../../.."

// Margin is how long an object must have been finished before even a TTL of 0 makes it due.
const Margin = 3 * time.Second

// Patience is how long a test waits for the cluster, on a machine that may be busy.
const Patience = 3 * time.Minute

// Interrupted ends on Ctrl-C, which envtest's processes don't get: they have their own process groups.
var Interrupted, _ = signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)

// Check ends the test at an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// require skips a test for want of something, but fails it in CI, where everything must run.
func require(t *testing.T, missing string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must have %s", missing)
	}
	skip(t, missing)
}

// skip also adds a line to the file that make test prints last, since go test hides what passing packages say.
func skip(t *testing.T, missing string) {
	t.Helper()
	if name := os.Getenv("SKIPPED_TESTS"); name != "" {
		file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		Check(t, err)
		_, err = fmt.Fprintf(file, "SKIPPED %s: it needs %s\n", t.Name(), missing)
		Check(t, errors.Join(err, file.Close()))
	}
	t.Skip("it needs " + missing)
}

// Slow leaves a test to the full run. It is for one that needs a cluster of its own, and that few changes break.
func Slow(t *testing.T) {
	if testing.Short() {
		t.Skip("make test SHORT= runs it")
	}
}

// NeedControllers skips a test where there is no controller-manager.
func NeedControllers(t *testing.T) {
	t.Helper()
	if !testcluster.HasControllers() {
		require(t, "a kube-controller-manager: put micromamba, mamba or conda on PATH, and make test fetches one")
	}
}

// StartCluster starts a cluster that ends with the test.
func StartCluster(t *testing.T, o testcluster.Options) *testcluster.Cluster {
	t.Helper()
	if len(o.Controllers) > 0 {
		NeedControllers(t)
	}
	cluster, err := testcluster.Start(o)
	Check(t, err)
	t.Cleanup(cluster.Stop)
	context.AfterFunc(Interrupted, cluster.Stop)
	return cluster
}

// Await polls until the condition holds, and fails if it never does.
func Await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	if err := testcluster.Await(Interrupted, Patience, func() (bool, error) { return condition(), nil }); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// SameNames compares two lists in any order.
func SameNames(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains wants each of the strings in the text.
func Contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.5000s", want, text)
		}
	}
}
