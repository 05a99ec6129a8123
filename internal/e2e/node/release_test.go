//go:build node

package node

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/e2e"
)

const (
	keys = "/run/node/keys"
	dist = e2e.Repository + "/.build/dist"
)

// chartVersion is the version that the manual's examples name.
func (n node) chartVersion() string {
	var chart struct{ Version string }
	e2e.Check(n.T, yaml.Unmarshal([]byte(e2e.ReadFile(n.T, e2e.Chart+"/Chart.yaml")), &chart))
	return chart.Version
}

// follow runs commands from the manual in a folder, for our registry and that version.
func (n node) follow(dir, version string, commands ...string) (output string, err error) {
	adapt := strings.NewReplacer(
		"registry.example.com", registry,
		n.chartVersion(), version,
		"linux_amd64", "linux_"+runtime.GOARCH,
	)
	script := adapt.Replace(strings.Join(commands, ""))
	folders := []string{filepath.Dir(n.binary()), filepath.Dir(e2e.Need(n.T, "kubectl")), "~/.local/bin", "$PATH"}
	path := strings.Join(folders, ":")
	stdout, stderr, err := n.Try("bash", "-ec", "PATH="+path+"; cd "+dir+"\n"+script)
	return stdout + stderr, err
}

func (n node) mustFollow(dir string, commands ...string) string {
	n.T.Helper()
	output, err := n.follow(dir, version, commands...)
	if err != nil {
		n.T.Fatalf("%v:\n%s\n%s", err, strings.Join(commands, ""), output)
	}
	return output
}

// verification is the manual's commands: the choice of a key, and then those for
// the image and chart, the bill of materials and the archives.
func (n node) verification() (byKey string, steps []string) {
	blocks := e2e.Examples(n.T, "release.md", "sh")["Verify a release"]
	return blocks[0], blocks[2:]
}

func (n node) release() {
	t := n.T
	n.mustFollow("/", "mkdir -p "+keys+"/other; export COSIGN_PASSWORD=; cd "+keys+"\n",
		"cosign generate-key-pair; cd other; cosign generate-key-pair")
	output := n.build("make", "release", "REGISTRY="+registry+"/team", "VERSION=v"+version,
		"COSIGN_KEY="+keys+"/cosign.key", "COSIGN_PASSWORD=",
		"GITHUB_SERVER_URL=https://git.example.com", "GITHUB_REPOSITORY=team/cleaner")
	// cosign names TUF when it has tried to reach Sigstore, which a release with a key must not.
	if unwanted := regexp.MustCompile(`unsigned|TUF|(?i:deprecated)`).FindString(output); unwanted != "" {
		t.Errorf("the release says %q:\n%s", unwanted, output)
	}
	checkChartSignature(t, version)
	checkReleasedImage(t, version)
	_, digest := fetch(t, imagePath+"manifests/"+version)
	n.checkChartAnnotations(digest)
	template := []string{"template", releasedChart, "--plain-http", "--version", version}
	e2e.Contains(t, n.Do("helm", template...), `"`+registry+"/team/pod-cleanup:"+version+"@"+digest+`"`)
	e2e.Contains(t, n.Do("helm", append(template, "--set=image.tag=other")...), `/team/pod-cleanup:other"`)
	e2e.Contains(t, n.Do("helm", append(template, "--set=image=null")...), "@"+digest)
	_, refusal, _ := n.Try("helm", append(template, "--set=image.tag=v1.33.0")...)
	e2e.Contains(t, refusal, "version of kubectl")

	downloads := t.TempDir()
	n.Do("sh", "-ec", "cp "+dist+"/*.tar.gz "+dist+"/*.zip "+dist+"/checksums* "+keys+"/cosign.pub "+downloads)
	byKey, steps := n.verification()
	verified := n.mustFollow(downloads, append([]string{byKey}, steps...)...)
	e2e.Contains(t, verified, digest, "Verified OK", "windows_arm64.zip: OK")
	e2e.Contains(t, e2e.ReadFile(t, downloads+"/sbom.spdx.json"), `"spdxVersion"`, `"k8s.io/client-go"`, `"stdlib"`)
	byOtherKey := strings.Replace(byKey, "cosign.pub", keys+"/other/cosign.pub", 1)
	for _, step := range steps {
		if output, err := n.follow(downloads, version, byOtherKey, step); err == nil {
			t.Errorf("another key passes %s:\n%s", step, output)
		}
	}

	install := e2e.Examples(t, "install.md", "sh")["The binary"][0]
	plugin := n.mustFollow(downloads, install, "kubectl pod-cleanup --version")
	e2e.Contains(t, plugin, "Using the context", "pod-cleanup "+version+"\n")
	n.checkKrewManifest("https://git.example.com/team/cleaner/releases/download/v" + version + "/")
}

// checkChartAnnotations checks that the released chart has the checkout's annotations and those of the release.
func (n node) checkChartAnnotations(digest string) {
	t := n.T
	var source, released struct{ Annotations map[string]string }
	e2e.Check(t, yaml.Unmarshal([]byte(e2e.ReadFile(t, e2e.Chart+"/Chart.yaml")), &source))
	shown := n.Do("helm", "show", "chart", releasedChart, "--plain-http", "--version", version)
	e2e.Check(t, yaml.Unmarshal([]byte(shown), &released))
	want := map[string]string{"pod-cleanup/image-digest": digest, "artifacthub.io/prerelease": "false"}
	maps.Copy(want, source.Annotations)
	for key, value := range want {
		if released.Annotations[key] != value {
			t.Errorf("the annotation %s is %q, want %q", key, released.Annotations[key], value)
		}
	}
	image := registry + "/team/pod-cleanup:" + version + "@" + digest
	e2e.Contains(t, released.Annotations["artifacthub.io/images"], "image: "+image+"\n")
}

func (n node) checkKrewManifest(address string) {
	var manifest struct {
		Spec struct {
			Platforms []struct{ URI, Sha256, Bin string }
		}
	}
	e2e.Check(n.T, yaml.Unmarshal([]byte(e2e.ReadFile(n.T, dist+"/krew/pod-cleanup.yaml")), &manifest))
	for _, p := range manifest.Spec.Platforms {
		name, there := strings.CutPrefix(p.URI, address)
		archive, err := os.ReadFile(filepath.Join(dist, name))
		isTheArchive := err == nil && there && fmt.Sprintf("%x", sha256.Sum256(archive)) == p.Sha256
		if !isTheArchive || !strings.HasPrefix(p.Bin, "kubectl-pod_cleanup") {
			n.T.Errorf("%+v: %v", p, err)
		}
	}
	if len(manifest.Spec.Platforms) != 6 {
		n.T.Errorf("platforms: %+v", manifest.Spec.Platforms)
	}
}

func (n node) releaseUnsigned() {
	const unsigned = "1.2.4"
	released := n.build("make", "release", "REGISTRY="+registry+"/team", "VERSION="+unsigned)
	e2e.Contains(n.T, released, "is unsigned")
	n.checkKrewManifest("")
	byKey, steps := n.verification()
	for command := range strings.Lines(steps[0]) {
		output, err := n.follow(keys, unsigned, byKey, command)
		if err == nil || !strings.Contains(output, "no signatures found") {
			n.T.Errorf("%s gave %v:\n%s", command, err, output)
		}
	}
	e2e.Contains(n.T, e2e.ReadFile(n.T, dist+"/pod-cleanup.spdx.json"), "k8s.io/client-go")
}
