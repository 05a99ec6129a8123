//go:build cluster

package chart

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pod-cleanup/internal/config"
	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// writes lists all that the roles of a release allow, other than reading and updating its own history.
func writes(w *e2e.World, release string) (permissions []string) {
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
				isHistory := slices.Equal(rule.ResourceNames, []string{release + "-history"})
				if verb != "get" && verb != "list" && !isHistory {
					permissions = append(permissions, fmt.Sprint(role.Namespace, " ", verb, rule.APIGroups, rule.Resources))
				}
			}
		}
	}
	return permissions
}

// wantSettingsKept checks that an upgrade has changed no setting.
func wantSettingsKept(t *testing.T, what string, before, after corev1.PodSpec) {
	t.Helper()
	inEffect := func(pod corev1.PodSpec) (all []string) {
		for _, v := range config.Variables() {
			value := v.Default
			if i := slices.IndexFunc(pod.Containers[0].Env, func(e corev1.EnvVar) bool { return e.Name == v.Name }); i >= 0 {
				value = pod.Containers[0].Env[i].Value
			}
			all = append(all, v.Name+"="+value)
		}
		return all
	}
	e2e.SameNames(t, what+": settings", inEffect(after), inEffect(before)...)
}

func TestAnInstalledReleaseUpgrades(t *testing.T) {
	t.Parallel()
	e2e.WithEachRelease(t, "1.0.0", func(t *testing.T, released e2e.Release) {
		chart := released.Chart(t)
		stored, err := filepath.Glob(chart + "/ci/*-values.yaml")
		e2e.Check(t, err)
		if testing.Short() {
			stored = nil
		}
		// People also keep a whole copy of values.yaml.
		stored = append(stored, chart+"/values.yaml")
		h := newHelm(t)
		w := e2e.WorldIn(t, e2e.Shared)
		for _, values := range stored {
			checkUpgrade(w, h, chart, values, "--values="+values)
			checkUpgrade(w, h, chart, values, "--reuse-values")
		}
	})
}

// checkUpgrade installs a released chart, upgrades it to ours, runs it and uninstalls it.
func checkUpgrade(w *e2e.World, h helm, chart, values, how string) {
	t, what := w.T, filepath.Base(values)+", "+how
	release, ours := w.Prefix+"pod-cleanup", "--set=namespaces={"+w.NS+"},pushgateway.url="
	h.Do("helm", "install", release, chart, "--namespace", w.NS, "--values", values, ours)
	before, permissions := podOf(w, w.NS, release), writes(w, release)
	h.Do("helm", "upgrade", release, e2e.Chart, "--namespace", w.NS, how, ours)

	e2e.SameNames(t, what+": permissions to write", writes(w, release), permissions...)
	after := podOf(w, w.NS, release)
	wantSettingsKept(t, what, before, after)
	e2e.SameNames(t, what+": storage", storage(after), "spool has 512Mi", "spool at /tmp")
	if !strings.Contains(values, "own-account") { // Its account and permissions are created elsewhere.
		w.Have(e2e.DuePod(w.NS, "due"), f.Pod(w.NS, "recent", f.Crashed, f.Ago(time.Hour)))
		_, summary := runAs(w, w.NS, release).Exits(0).Log()
		if summary.Deleted != 1 || summary.DryRun != (len(permissions) == 0) {
			t.Errorf("%s: summary = %+v with the permissions %q", what, summary, permissions)
		}
		if !summary.DryRun {
			e2e.SameNames(t, what+": the history", remembered(w, release).names(), "Pod/due")
		}
		e2e.Check(t, w.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(w.NS)))
	}
	h.Do("helm", "uninstall", release, "--namespace", w.NS)
}

// A copy of a released values.yaml names that release's image by its digest, and a binary refuses unknown
// environment variables.
func TestAReleasedImageKnowsThisChartsEnvironmentVariables(t *testing.T) {
	t.Parallel()
	var known string
	e2e.WithEachRelease(t, "1.0.0", func(t *testing.T, released e2e.Release) {
		known += e2e.ReadFile(t, e2e.Repository+"/internal/dev/released/testdata/"+released.Version+".txt")
		h := helm{e2e.Shell{T: t, Kubeconfig: e2e.Shared.Kubeconfig}}
		for _, v := range h.render("--values", released.Chart(t)+"/values.yaml").pod().Containers[0].Env {
			if strings.HasPrefix(v.Name, "CLEANUP_") && !strings.Contains(known, `{"variable":"`+v.Name+`"}`) {
				t.Errorf("it would refuse %s", v.Name)
			}
		}
	})
}
