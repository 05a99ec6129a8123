//go:build cluster

package chart

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// refusedPush stands in for docker. It prints its arguments, and fails at the push. The node test has a real builder.
const refusedPush = `#!/bin/sh
echo "docker $*" >&2
[ "$1" = build ]
`

// failedInstall runs make install, which must fail, with an answer to its question. It returns all that was printed.
func failedInstall(w *e2e.World, answer string, variables ...string) string {
	t := w.T
	t.Helper()
	docker := filepath.Join(t.TempDir(), "docker")
	e2e.Check(t, os.WriteFile(docker, []byte(refusedPush), 0o700))
	path := "PATH=" + filepath.Dir(e2e.Need(t, "kubectl")) + ":" + os.Getenv("PATH")
	args := append([]string{"install", "ENGINE=" + docker, "REGISTRY=registry.example.com/team"}, variables...)
	cmd := testcluster.Command(t.Context(), w.User.Kubeconfig, []string{path}, e2e.Need(t, "make"), args...)
	cmd.Dir, cmd.Stdin = e2e.Repository, strings.NewReader(answer)
	output, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("make install %q succeeded:\n%s", variables, output)
	}
	return string(output)
}

func addNode(w *e2e.World, name, system, architecture string) {
	e2e.Check(w.T, w.Create(w.T.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{OperatingSystem: system, Architecture: architecture}},
	}))
}

func TestMakeInstallChangesNothingUntilItCan(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	e2e.Need(t, "helm")
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	stopsBeforeTheBuild := func(want, answer string, variables ...string) string {
		t.Helper()
		output := failedInstall(w, answer, variables...)
		e2e.Contains(t, output, want)
		if strings.Contains(output, "docker build") {
			t.Errorf("with %q and the answer %q, it built the image:\n%s", variables, answer, output)
		}
		return output
	}

	stopsBeforeTheBuild("has no Linux node", "yes\n")
	addNode(w, "a", "linux", "arm64")
	addNode(w, "b", "linux", "arm64")
	addNode(w, "c", "windows", "amd64")
	for variable, want := range map[string]string{
		"REGISTRY=":                             "expected a host and path",
		"REGISTRY=team":                         "expected a host and path",
		"REGISTRY=https://registry.example.com": "expected a host and path",
		"REGISTRY=registry.example.com/a:1":     "expected a host and path",
		"PLATFORM=arm64":                        "expected Linux platforms",
		"VERSION=0.0.1":                         "Remove VERSION",
		"ENGINE=no-such-engine":                 "podman or buildah",

		"VALUES=" + e2e.WriteFile(t, "values.yaml", "typo: 1"): "these values",
	} {
		stopsBeforeTheBuild(want, "yes\n", variable)
	}
	for _, answer := range []string{"", "\n", "no\n", "yes please\n"} {
		e2e.Contains(t, stopsBeforeTheBuild("was not yes", answer), `"envtest"`)
	}

	sloppy := failedInstall(w, " Y \n", "REGISTRY= Registry.Example.com:5000/Team/ ")
	e2e.Contains(t, sloppy, "--platform linux/arm64 --tag", "docker push registry.example.com:5000/team/pod-cleanup:",
		"nothing was installed")
	e2e.Contains(t, failedInstall(w, "yes", "PLATFORM=Linux/AMD64 "), "--platform linux/amd64 --tag")
	addNode(w, "d", "linux", "amd64")
	e2e.Contains(t, failedInstall(w, "yes\n"), "docker buildx build", "--platform linux/amd64,linux/arm64 --tag")
	w.WantNoWrites()

	sh := e2e.Shell{T: t, Kubeconfig: w.User.Kubeconfig}
	sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "-n", "pod-cleanup", "--create-namespace", "--set=dryRun=true")
	upgrade := regexp.MustCompile(`helm upgrade .*`).FindString(stopsBeforeTheBuild("already exists", "yes\n"))
	e2e.Contains(t, sh.Do("bash", "-ec", "cd "+e2e.Repository+"\n"+upgrade), "has been upgraded", "only logs")
	e2e.Contains(t, podOf(w, "pod-cleanup", "pod-cleanup").Containers[0].Image, "registry.example.com/team/pod-cleanup:")

	w.Become("stranger")
	stopsBeforeTheBuild("could not check", "yes\n")
}
