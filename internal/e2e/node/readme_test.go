//go:build node

package node

import (
	"debug/macho"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// dockerStandIn answers to docker, which has no engine here. It gives buildah the arguments as they are, and adds
// only what a machine with no network needs: the local Go as the builder, and a registry with no TLS.
const dockerStandIn = `#!/bin/sh
export PATH="$FULL_PATH"
verb=$1
shift
case $verb in
build) exec "$ENGINE" build $BUILD_FLAGS "$@" ;;
push) exec "$ENGINE" push --tls-verify=false "$@" ;;
*) echo "no stand-in for docker $verb" >&2 && exit 1 ;;
esac
`

// asNewUser runs lines of the manual in the checkout, with nothing on PATH but docker and helm.
func (n node) asNewUser(commands string) string {
	t := n.T
	t.Helper()
	bin := t.TempDir()
	e2e.Check(t, os.WriteFile(filepath.Join(bin, "docker"), []byte(dockerStandIn), 0o755))
	e2e.Check(t, os.Symlink(e2e.Need(t, "helm"), filepath.Join(bin, "helm")))
	// The version stays, so an image tag that is not the chart's fails the install.
	adapt := strings.NewReplacer("registry.example.com", registry, "linux/amd64", "linux/"+runtime.GOARCH)
	return n.build("bash", "-ec", `export FULL_PATH="$PATH" PATH=`+bin+"\n"+adapt.Replace(commands))
}

func (n node) wantNoPermissionToDelete() {
	const account = "--as=system:serviceaccount:pod-cleanup:pod-cleanup"
	if answer, _, _ := n.Try("kubectl", "auth", "can-i", "delete", "pods", account); answer != "no\n" {
		n.T.Errorf("may the dry release delete? %q", answer)
	}
}

// addNamespaceWithDuePod returns once the pod "crashed" has failed and is due.
func (n node) addNamespaceWithDuePod(namespace string) {
	n.add(f.Namespace(namespace))
	n.add(workPod(namespace, "crashed", "exit 3", f.Annotated("pod-cleanup/ttl", "0")))
	n.awaitPods(namespace, "Failed", "crashed")
	time.Sleep(e2e.Margin)
}

func (n node) installWithOneCommand() {
	t := n.T
	n.addNamespaceWithDuePod("first-day")
	// The image gets a path of its own, so that the node can't take it from another step.
	command := e2e.Examples(t, "install.md", "sh")["With one command"][0]
	command = strings.Replace(command, "registry.example.com/team", registry+"/first", 1)
	path := "PATH=" + filepath.Dir(e2e.Need(t, "kubectl")) + ":$PATH\n"
	// The values try to turn the dry run off, which must have no effect.
	values := "export VALUES=" + e2e.WriteFile(t, "values.yaml", "{suspend: true, dryRun: false}") + "\n"

	output := n.build("bash", "-ec", path+values+"echo yes | "+command)
	e2e.Contains(t, output, "kubectl context", "for linux/"+runtime.GOARCH+",", "only logs",
		"\nfirst-day ", "would delete 1 of")
	n.wantNoPermissionToDelete()
	e2e.SameNames(t, "after the dry run", n.names("first-day"), "Pod/crashed")

	_, printed, _ := strings.Cut(output, "To let the release delete, run:\n")
	e2e.Contains(t, n.asNewUser(printed), "It deletes these")
	n.Do("kubectl", "create", "job", "now", "--namespace=pod-cleanup", "--from=cronjob/pod-cleanup")
	e2e.Await(t, "the release has deleted the pod", func() bool { return len(n.names("first-day")) == 0 })

	n.Do("helm", "uninstall", "pod-cleanup", "--namespace=pod-cleanup")
	n.Do("kubectl", "delete", "namespace", "pod-cleanup", "first-day")
}

func (n node) installWithDockerAndHelm() {
	t := n.T
	n.addNamespaceWithDuePod("day-one")
	steps := e2e.Examples(t, "install.md", "sh")["Helm"]

	dry := n.asNewUser(steps[0])
	e2e.Contains(t, dry, "only logs", "\nday-one ", "would delete 1 of")
	if strings.Contains(dry, "no cluster can pull") {
		t.Error(dry)
	}
	n.wantNoPermissionToDelete()
	e2e.SameNames(t, "after the dry run", n.names("day-one"), "Pod/crashed")

	e2e.Contains(t, n.asNewUser(steps[1]), `schedule "*/15 * * * *"`, "It deletes these")
	afterwards := e2e.Examples(t, "install.md", "sh")["Check or remove a release"]
	e2e.Contains(t, n.mustFollow("/", afterwards[0]), "the release pod-cleanup/pod-cleanup", " created")
	e2e.Await(t, "the release has deleted the pod", func() bool { return len(n.names("day-one")) == 0 })

	upgrade := e2e.Examples(t, "install.md", "sh")["Upgrade"][0]
	e2e.Contains(t, n.asNewUser(upgrade), "has been upgraded", "It deletes these")
	image := n.Do("kubectl", "get", "cronjob/pod-cleanup", "--namespace=pod-cleanup", "--output=jsonpath={..image}")
	e2e.SameNames(t, "the image", []string{image}, registry+"/team/pod-cleanup:"+n.chartVersion())

	e2e.Contains(t, n.mustFollow("/", afterwards[1]), "uninstalled")
	e2e.Await(t, "nothing of the release is left", func() bool { return len(n.Leftovers("pod-cleanup")) == 0 })
	n.Do("kubectl", "delete", "namespace", "pod-cleanup")
}

func (n node) getTheBinaryAsTheReadmeSays() {
	t := n.T
	const installed = builderHome + "/.local/bin/pod-cleanup"
	commands := e2e.Examples(t, "../README.md", "sh")["Get the binary"][0]

	n.asNewUser(commands)
	e2e.Contains(t, n.Do(installed, "--version"), "pod-cleanup "+n.chartVersion()+"\n")
	e2e.Contains(t, n.Do(installed, "explain", "stuck"), "pod/gated")

	n.asNewUser(strings.Replace(commands, "linux/amd64", "darwin/arm64", 1))
	forMac, err := macho.NewFile(strings.NewReader(e2e.ReadFile(t, installed)))
	e2e.Check(t, err)
	if forMac.Cpu != macho.CpuArm64 {
		t.Errorf("the binary for a Mac is for %v", forMac.Cpu)
	}
}
