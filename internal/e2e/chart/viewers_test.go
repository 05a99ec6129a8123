//go:build cluster

package chart

import (
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// boundGroups lists the groups to which a rendering grants anything.
func boundGroups(t *testing.T, r rendering) (groups []string) {
	for document := range strings.SplitSeq(r.text, "\n---") {
		var binding rbacv1.RoleBinding
		e2e.Check(t, yaml.Unmarshal([]byte(document), &binding))
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.GroupKind {
				groups = append(groups, subject.Name)
			}
		}
	}
	return groups
}

func TestViewersAreCleanedOrRefused(t *testing.T) {
	h := newHelm(t)
	for viewers, want := range map[string][]string{
		"":                                 nil,
		"' , '":                            nil,
		"[' Devs ', Devs, devs]":           {"Devs", "devs"},
		"'a, Domain Users,,a'":             {"a", "Domain Users"},
		"system:authenticated":             {"system:authenticated"},
		"['CN=Data Team,OU=Groups', '07']": {"CN=Data Team,OU=Groups", "07"},
		`['no', 'a"b #c', '{{ x }}']`:      {"no", `a"b #c`, "{{ x }}"},
	} {
		r := h.renderValues("rbac:\n  viewers: " + viewers)
		e2e.SameNames(t, viewers, boundGroups(t, r), want...)
		if hasRole := strings.Contains(r.text, ":viewers"); hasRole != (want != nil) {
			t.Errorf("%s: it has a Role: %v", viewers, hasRole)
		}
	}
	for rbac, want := range map[string]string{
		"{viewers: [1234]}":             "in quotes",
		"{viewers: 1234}":               "in quotes",
		"{viewers: [true]}":             "the name of a group",
		"{viewers: [{name: devs}]}":     "the name of a group",
		"{viewers: '[a, b]'}":           "without quotes",
		"{viewers: [a], create: false}": "needs rbac.create=true",
		"{viewers: [null, a]}":          "not empty",
		"{viewers: [a]}\npushgateway: {url: 'http://me:secret@pushgateway'}":               "extraEnv",
		"{viewers: [a]}\nextraEnv: [{name: HTTPS_PROXY, value: 'http://me:secret@proxy'}]": "from a Secret",
	} {
		e2e.Contains(t, h.refusal("rbac: "+rbac), "viewers", want)
	}
}

func TestAViewerMayGetTheOneCronJobAndNothingElse(t *testing.T) {
	for _, namespaced := range []string{"false", "true"} {
		t.Run("namespaced="+namespaced, func(t *testing.T) {
			w := e2e.NewWorld(t)
			release, group, tenant := w.Prefix+"pod-cleanup", w.Prefix+"Data Team", w.Namespace("tenant")
			w.Have(f.CronJob(w.NS, "another"), f.CronJob(tenant, release))
			admin := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
			admin.Do("helm", "install", release, e2e.Chart, "--namespace", w.NS,
				"--set=rbac.viewers={"+group+"},namespaces={"+tenant+"},rbac.namespaced="+namespaced)
			kubectl := func(command string) (stderr string, err error) {
				user := e2e.Shell{T: t, Kubeconfig: w.User.Kubeconfig}
				_, stderr, err = user.Try("kubectl", append([]string{"--namespace", w.NS}, strings.Fields(command)...)...)
				return stderr, err
			}
			wantForbidden := func(command string) {
				if stderr, _ := kubectl(command); !strings.Contains(stderr, "forbidden") {
					t.Errorf("%s: kubectl %s gave %q", w.User.Name, command, stderr)
				}
			}

			w.Become("member", group)
			e2e.Await(t, "a member gets the CronJob", func() bool {
				_, err := kubectl("get cronjob " + release)
				return err == nil
			})
			wantForbidden("get cronjobs")
			wantForbidden("get cronjob another")
			wantForbidden("get cronjob " + release + " --namespace " + tenant)
			wantForbidden("get pods")
			wantForbidden("get configmap " + release + "-history")
			wantForbidden("annotate cronjob " + release + " a=b")
			wantForbidden("delete cronjob " + release)
			w.Become("stranger")
			wantForbidden("get cronjob " + release)
		})
	}
}
