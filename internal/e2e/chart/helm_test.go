//go:build cluster

package chart

import (
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/e2e"
)

// helm is the Helm on PATH, and a cluster for it. make test has Helm 4, and make oldest Helm 3.
type helm struct{ e2e.Shell }

// newHelm makes the test parallel, and has the shared cluster.
func newHelm(t *testing.T) helm {
	t.Parallel()
	return helm{e2e.Shell{T: t, Kubeconfig: e2e.Shared.Kubeconfig}}
}

// rendering is what helm template printed.
type rendering struct {
	text    string
	cronJob batchv1.CronJob
	preview corev1.Pod
	roles   []rbacv1.Role
}

func (h helm) render(args ...string) rendering { return h.renderAs("r", e2e.Chart, args...) }

// renderValues renders with the text of a values file.
func (h helm) renderValues(values string) rendering {
	h.T.Helper()
	return h.render("--values", e2e.WriteFile(h.T, "values.yaml", values))
}

func (h helm) renderAs(release, chart string, args ...string) rendering {
	h.T.Helper()
	r := rendering{text: h.Do("helm", append([]string{"template", release, chart, "--namespace=ops"}, args...)...)}
	for document := range strings.SplitSeq(r.text, "\n---") {
		var head metav1.TypeMeta
		e2e.Check(h.T, yaml.Unmarshal([]byte(document), &head))
		switch head.Kind {
		case "CronJob":
			e2e.Check(h.T, yaml.UnmarshalStrict([]byte(document), &r.cronJob))
		case "Pod":
			e2e.Check(h.T, yaml.UnmarshalStrict([]byte(document), &r.preview))
		case "Role", "ClusterRole":
			r.roles = append(r.roles, rbacv1.Role{})
			e2e.Check(h.T, yaml.UnmarshalStrict([]byte(document), &r.roles[len(r.roles)-1]))
		}
	}
	return r
}

// refusal is what Helm says of values that it won't install. It is empty where it would.
func (h helm) refusal(values string) string {
	_, stderr, err := h.Try("helm", "template", "r", e2e.Chart, "--values", e2e.WriteFile(h.T, "values.yaml", values))
	if err == nil {
		return ""
	}
	return stderr
}

func (r rendering) pod() corev1.PodSpec { return r.cronJob.Spec.JobTemplate.Spec.Template.Spec }

func environment(pod corev1.PodSpec) (env []string) {
	for _, v := range pod.Containers[0].Env {
		env = append(env, v.Name+"="+v.Value)
	}
	return env
}
