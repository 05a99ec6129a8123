//go:build cluster

package chart

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// writes lists all that the roles of a release allow, other than reading.
func writes(w *e2e.World, release string) (rights []string) {
	var clusterRoles rbacv1.ClusterRoleList
	var roles rbacv1.RoleList
	for _, list := range []client.ObjectList{&clusterRoles, &roles} {
		e2e.Check(w.T, w.List(w.T.Context(), list, client.MatchingLabels{"app.kubernetes.io/instance": release}))
	}
	for _, role := range clusterRoles.Items {
		roles.Items = append(roles.Items, rbacv1.Role{Rules: role.Rules})
	}
	for _, role := range roles.Items {
		for _, rule := range role.Rules {
			for _, verb := range rule.Verbs {
				if verb != "get" && verb != "list" {
					rights = append(rights, fmt.Sprint(role.Namespace, " ", verb, rule.APIGroups, rule.Resources))
				}
			}
		}
	}
	return rights
}

func TestAnInstalledReleaseUpgrades(t *testing.T) {
	released := e2e.ReleasedSource(t) + "/charts/pod-cleanup"
	cluster := e2e.StartCluster(t, testcluster.Options{})
	withEachHelm(t, func(t *testing.T, h helm) {
		w := e2e.WorldIn(t, cluster)
		h.Kubeconfig = cluster.Kubeconfig
		release, ours := w.Prefix+"pod-cleanup", "--set=namespaces={"+w.NS+"},pushgateway.url="
		stored, err := filepath.Glob(released + "/ci/*-values.yaml")
		e2e.Check(t, err)
		// People also keep a whole copy of values.yaml.
		for _, values := range append(stored, released+"/values.yaml") {
			for _, how := range []string{"--values=" + values, "--reuse-values"} {
				h.Do(h.program, "install", release, released, "--namespace", w.NS, "--values", values, ours)
				before, rights := podOf(w, w.NS, release), writes(w, release)
				h.Do(h.program, "upgrade", release, e2e.Chart, "--namespace", w.NS, how, ours)

				what := filepath.Base(values) + ", " + how
				e2e.SameNames(t, what+": rights to write", writes(w, release), rights...)
				after := environment(podOf(w, w.NS, release))
				if lost := slices.DeleteFunc(environment(before), func(v string) bool { return slices.Contains(after, v) }); len(lost) > 0 {
					t.Errorf("%s: %q are gone from %q", what, lost, after)
				}
				if !strings.Contains(values, "own-account") { // its account and rights are made elsewhere
					w.Have(e2e.DeadPod(w.NS, "due"), f.Pod(w.NS, "recent", f.Crashed, f.Ago(time.Hour)))
					_, summary := runAs(w, w.NS, release).Exits(0).Log()
					if summary.Deleted != 1 || summary.DryRun != (len(rights) == 0) {
						t.Errorf("%s: summary = %+v with the rights %q", what, summary, rights)
					}
					h.Do("kubectl", "delete", "pods", "--all", "--namespace", w.NS)
				}
				h.Do(h.program, "uninstall", release, "--namespace", w.NS)
			}
		}
	})
}

// A copy of a released values.yaml names that release's image by its digest.
func TestTheReleasedBinaryTakesThisChartsVariables(t *testing.T) {
	w, source := e2e.NewWorld(t), e2e.ReleasedSource(t)
	w.Binary = filepath.Join(t.TempDir(), "pod-cleanup")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-C", source, "-o", w.Binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	h := helm{e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}, "helm"}
	w.StartWith(environment(h.render("--values", source+"/charts/pod-cleanup/values.yaml").pod()), "explain", w.NS).Exits(0)
}
