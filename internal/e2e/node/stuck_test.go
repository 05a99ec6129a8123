//go:build node

package node

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// getStuck makes each state for real, and some that only look like one.
func (n node) getStuck() {
	pod := func(name string, change func(*corev1.Pod)) *corev1.Pod {
		p := workPod("stuck", name, "exit 0")
		change(p)
		return p
	}
	job := func(name string, change func(*corev1.PodSpec)) *batchv1.Job {
		j := workJob(name, "exit 0", 0, f.New)
		j.Namespace = "stuck"
		change(&j.Spec.Template.Spec)
		return j
	}
	sleeper := func(name string) corev1.Container {
		c := workPod("", "", "exec sleep 9999").Spec.Containers[0]
		c.Name = name
		return c
	}
	crashing := workJob("crashing", "exit 3", 100, f.New)
	crashing.Namespace, crashing.Spec.Template.Spec.RestartPolicy = "stuck", corev1.RestartPolicyOnFailure
	suspended := job("suspended", func(*corev1.PodSpec) {})
	suspended.Spec.Suspend = new(true)
	n.add(f.Namespace("stuck"), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "silent"}})
	n.add(
		job("image", func(s *corev1.PodSpec) { s.Containers[0].Image = registry + "/absent:1" }),
		job("no-pods", func(s *corev1.PodSpec) { s.ServiceAccountName = "absent" }),
		job("sidecar", func(s *corev1.PodSpec) { s.Containers = append(s.Containers, sleeper("istio-proxy")) }),
		crashing,
		pod("runner", func(p *corev1.Pod) {
			runScript(&p.Spec, "exit 3")
			p.Spec.Containers = append(p.Spec.Containers, sleeper("helper"))
		}),
		pod("secret", func(p *corev1.Pod) {
			absent := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "absent"}}
			p.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: absent}}
			p.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "v", MountPath: "/v"}}
		}),
		pod("huge", func(p *corev1.Pod) {
			p.Spec.Containers[0].Resources.Limits[corev1.ResourceMemory] = resource.MustParse("1Pi")
		}),
		pod("finalizer", func(p *corev1.Pod) { p.Finalizers = []string{"example.com/hold"} }),
		pod("lost", func(p *corev1.Pod) { p.Spec.NodeName = "silent" }),

		suspended,
		pod("gated", func(p *corev1.Pod) {
			p.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/queue"}}
		}),
		pod("slow", func(p *corev1.Pod) { p.Spec.InitContainers = []corev1.Container{sleeper("setup")} }),
	)
	n.awaitPods("stuck", "Succeeded", "finalizer")
	n.Do("kubectl", "delete", "--namespace=stuck", "--wait=false", "pod", "finalizer", "lost")
}

func (n node) nameWhatIsStuck() {
	want := []string{
		"1 Job/image image", "1 Job/no-pods no-pods", "1 Job/sidecar sidecar", "1 Pod/secret not-starting",
		"1 Pod/huge unschedulable", "1 Pod/finalizer finalizer", "1 Pod/lost node",
		"1 Job/crashing crash-loop", "1 Pod/runner partly-ended",
	}
	var groups []string
	var messages string
	const later = 11 * time.Minute
	var table string
	// A pod in a crash loop runs for a moment now and then.
	e2e.Await(n.T, "all have come to their state", func() bool {
		groups, messages = e2e.ParseJSON[e2e.Overview](n.T, n.after(later, "overview", "-o", "json")).StuckIn("stuck")
		table = n.after(later, "explain", "stuck")
		return len(groups) >= len(want) && strings.Count(table, "(crash-loop)") == 2
	})
	e2e.SameNames(n.T, "stuck", groups, want...)
	e2e.Contains(n.T, messages, "absent:1", `serviceaccount "absent" not found`, "istio-proxy",
		`secret "absent" not found`, "Insufficient memory", "example.com/hold", "silent")
	// Each Job's pod is stuck as well.
	if strings.Count(table, "STUCK for") != len(want)+3 {
		n.T.Errorf("explain says:\n%s", table)
	}
}
