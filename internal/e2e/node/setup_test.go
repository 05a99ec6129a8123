//go:build node

package node

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// These addresses exist only in the namespaces that internal/dev/scripts/isolated has made.
const (
	nodeIP   = "10.96.0.1"
	registry = "127.0.0.1:5000"
	// appImage is busybox. It is the workloads' image, the sandbox, and the stand-in for the Go builder.
	appImage = "localhost/app:1"
	socket   = "/run/containerd/containerd.sock"
	// builderHome is HOME for what build runs.
	builderHome = "/run/node"
)

var nodeFiles = map[string]string{
	"containerd.toml": `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "` + appImage + `"
  restrict_oom_score_adj = true
  disable_hugetlb_controller = true
  disable_apparmor = true
  containerd = {snapshotter = "native"}
  cni = {bin_dir = "/usr/lib/cni", conf_dir = "/run/node"}`,
	"pods.conflist": `{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods",
		"isDefaultGateway": true, "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}`,
	"kubelet.yaml": `---
{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration,
  containerRuntimeEndpoint: "unix://` + socket + `", volumePluginDir: /run/node/plugins,
  failSwapOn: false, cgroupsPerQOS: false, enforceNodeAllocatable: [], oomScoreAdj: 0,
  resolvConf: "", makeIPTablesUtilChains: false,
  authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}, authorization: {mode: AlwaysAllow}}`,
	"registry.yaml": `---
{version: 0.1, storage: {filesystem: {rootdirectory: /run/node/registry}}, http: {addr: "` + registry + `"}}`,
	".config/containers/policy.json": `{"default": [{"type": "insecureAcceptAnything"}]}`,
	".config/containers/storage.conf": `[storage]
driver = "vfs"
graphroot = "/run/node/images"
runroot = "/run/node/running"`,
	"app/Dockerfile": `FROM scratch
COPY root/ /
ENV PATH=/usr/local/go/bin:/bin GOPROXY=off GOTOOLCHAIN=local GOMODCACHE=/modules GOCACHE=/cache
CMD ["sleep", "2147483647"]`,
	"app/root/tmp/.keep": "",
}

// node is a whole cluster on one machine, with a registry.
type node struct {
	*testcluster.Cluster
	e2e.Shell
}

func startNode(t *testing.T) node {
	if os.Getenv("ISOLATED") != "1" {
		t.Fatal("this test starts a kubelet, so run it with make e2e, which isolates it")
	}
	e2e.Need(t, "kubelet")
	for name, content := range nodeFiles {
		path := filepath.Join("/run/node", name)
		e2e.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		e2e.Check(t, os.WriteFile(path, []byte(content), 0o644))
	}
	cluster := e2e.StartCluster(t, testcluster.Options{Configure: func(server *envtest.APIServer) {
		server.Address, server.Port = nodeIP, "443"
		server.Configure().Set("advertise-address", nodeIP).Set("service-cluster-ip-range", "10.96.0.0/24").
			Set("kubelet-preferred-address-types", "InternalIP").Disable("disable-admission-plugins")
	}})
	n := node{cluster, e2e.Shell{T: t, Kubeconfig: cluster.Kubeconfig}}
	t.Cleanup(n.stopPods)

	// Without the TTL controller, only we delete expired Jobs.
	e2e.Check(t, n.StartControllers([]string{"*", "-ttl-after-finished-controller"},
		"--root-ca-file="+e2e.WriteFile(t, "ca.crt", string(n.Config.CAData)),
		"--service-account-private-key-file="+n.Dir+"/sa-signer.key"))
	e2e.Check(t, n.Spawn(e2e.Need(t, "kube-scheduler"), "--kubeconfig="+n.Shell.Kubeconfig,
		"--leader-elect=false", "--secure-port=0"))
	e2e.Check(t, n.Spawn(e2e.Need(t, "docker-registry"), "serve", "/run/node/registry.yaml"))
	e2e.Check(t, n.Spawn(e2e.Need(t, "containerd"), "--config=/run/node/containerd.toml"))
	e2e.Await(t, "the registry answers", func() bool {
		response, err := http.Get("http://" + registry + "/v2/")
		return err == nil && response.Body.Close() == nil
	})

	n.Do("sh", "-ec", `cd /run/node/app/root; mkdir -p bin etc/ssl/certs
		cp "$(command -v busybox)" bin; for applet in sh sleep tail; do ln -s busybox bin/$applet; done
		cp /etc/ssl/certs/ca-certificates.crt etc/ssl/certs`)
	n.build("buildah", "build", "--isolation=oci", "--tag", appImage, "/run/node/app")
	n.load(appImage)
	e2e.Check(t, n.Spawn(e2e.Need(t, "kubelet"), "--kubeconfig="+n.Shell.Kubeconfig, "--config=/run/node/kubelet.yaml",
		"--hostname-override=node-1", "--node-ip="+nodeIP))
	e2e.Await(t, "the node is there", func() bool { return n.Do("kubectl", "get", "nodes", "--output=name") != "" })
	n.Do("kubectl", "wait", "--for=condition=Ready", "node/node-1", "--timeout=3m")
	return n
}

// build runs a program in the checkout, with buildah set up to use the local Go toolchain as its builder.
func (n node) build(program string, args ...string) string {
	n.T.Helper()
	cache, err := os.UserCacheDir()
	e2e.Check(n.T, err)
	goEnv, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output()
	e2e.Check(n.T, err)
	dirs := strings.Fields(string(goEnv))
	cmd := testcluster.Command(e2e.Interrupted, n.Shell.Kubeconfig, []string{
		"HOME=" + builderHome, "TMPDIR=" + os.TempDir(), "ENGINE=" + e2e.Need(n.T, "buildah"),
		"XDG_CACHE_HOME=" + cache, "GOMODCACHE=" + dirs[1], "GOCACHE=" + dirs[2], "GOPROXY=off",
		"SUDO_UID=" + os.Getenv("SUDO_UID"), // by which git trusts a checkout that root doesn't own
		"CONTAINERS_STORAGE_CONF=/run/node/.config/containers/storage.conf",
		// Without the ulimits, RUN asks for more than some machines allow.
		fmt.Sprintf("BUILD_FLAGS=--build-arg BUILDER=%s --pull=never --isolation=oci --runtime=runc --network=host "+
			"--ulimit nofile=20000:20000 --ulimit nproc=4096:4096 "+
			"-v %s:/usr/local/go:ro -v %s:/modules:ro -v %s:/cache", appImage, dirs[0], dirs[1], dirs[2]),
	}, e2e.Need(n.T, program), args...)
	cmd.Dir = e2e.Repository
	output, err := cmd.CombinedOutput()
	if err != nil {
		n.T.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// load copies an image from buildah to containerd.
func (n node) load(image string) {
	archive := filepath.Join(n.T.TempDir(), "image.tar")
	n.build("buildah", "push", image, "docker-archive:"+archive+":"+image)
	n.Do("ctr", "--address", socket, "--namespace=k8s.io", "images", "import", "--snapshotter=native", archive)
}

// stopPods lets containerd remove the pods' cgroups, which would outlast the test's Linux namespaces.
func (n node) stopPods() {
	if n.T.Failed() {
		state, _, _ := n.Try("kubectl", "get", "--all-namespaces", "nodes,cronjobs,jobs,pods,events")
		logs, _, _ := n.Try("tail", "-n", "5", n.Dir+"/kubelet.log", n.Dir+"/containerd.log",
			n.Dir+"/kube-controller-manager.log")
		n.T.Log(state, logs)
	}
	// These two are stuck on purpose, and nothing of them runs.
	_, _, _ = n.Try("kubectl", "delete", "--namespace=stuck", "pod/lost", "--force")
	_, _, _ = n.Try("kubectl", "patch", "--namespace=stuck", "pod/finalizer", `--patch={"metadata":{"finalizers":null}}`)
	_, _, _ = n.Try("kubectl", "delete", "--all-namespaces", "--all", "cronjobs,jobs,pods",
		"--grace-period=1", "--timeout=1m")
}

// binary is the one that make has built.
func (n node) binary() string {
	path, err := filepath.Abs(e2e.Repository + "/.build/pod-cleanup")
	e2e.Check(n.T, err)
	return path
}
