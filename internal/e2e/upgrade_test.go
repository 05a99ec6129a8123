//go:build cluster

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/fixture"
	"pod-cleanup/internal/testcluster"
)

// writes lists all that the roles of a release allow, other than reading.
func (w *world) writes(release string) (rights []string) {
	var clusterRoles rbacv1.ClusterRoleList
	var roles rbacv1.RoleList
	for _, list := range []client.ObjectList{&clusterRoles, &roles} {
		check(w.t, w.List(w.t.Context(), list, client.MatchingLabels{"app.kubernetes.io/instance": release}))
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
	released := releasedSource(t) + "/charts/pod-cleanup"
	cluster := startCluster(t, testcluster.Options{})
	withEachHelm(t, func(t *testing.T, h helm) {
		w := worldIn(t, cluster)
		h.kubeconfig = cluster.Kubeconfig
		release, ours := w.prefix+"pod-cleanup", "--set=namespaces={"+w.ns+"},pushgateway.url="
		stored, err := filepath.Glob(released + "/ci/*-values.yaml")
		check(t, err)
		// People also keep a whole copy of values.yaml.
		for _, values := range append(stored, released+"/values.yaml") {
			for _, how := range []string{"--values=" + values, "--reuse-values"} {
				h.do(h.program, "install", release, released, "--namespace", w.ns, "--values", values, ours)
				before, rights := w.podOf(w.ns, release), w.writes(release)
				h.do(h.program, "upgrade", release, chart, "--namespace", w.ns, how, ours)

				what := filepath.Base(values) + ", " + how
				sameNames(t, what+": rights to write", w.writes(release), rights...)
				after := environment(w.podOf(w.ns, release))
				if lost := slices.DeleteFunc(environment(before), func(v string) bool { return slices.Contains(after, v) }); len(lost) > 0 {
					t.Errorf("%s: %q are gone from %q", what, lost, after)
				}
				if !strings.Contains(values, "own-account") { // its account and rights are made elsewhere
					w.add(deadPod(w.ns, "due"), f.Pod(w.ns, "recent", f.Crashed, f.Ago(time.Hour)))
					_, summary := w.runAs(w.ns, release).exits(0).log()
					if summary.Deleted != 1 || summary.DryRun != (len(rights) == 0) {
						t.Errorf("%s: summary = %+v with the rights %q", what, summary, rights)
					}
					h.do("kubectl", "delete", "pods", "--all", "--namespace", w.ns)
				}
				h.do(h.program, "uninstall", release, "--namespace", w.ns)
			}
		}
	})
}
