//go:build cluster

package chart

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestTheManualReviewsAHelmReleaseAndAnApplication(t *testing.T) {
	e2e.Slow(t)
	e2e.Need(t, "yq")
	r := newReader(t)
	sh := e2e.Shell{T: t, Kubeconfig: r.Kubeconfig}
	sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "-n", "pod-cleanup", "--create-namespace", "--set=dryRun=true")
	r.Have(f.Pod(r.NS, "p", f.Crashed, f.Ago(2*time.Hour)))
	examples := e2e.Examples(t, "install.md", "yaml")
	recipes := e2e.Examples(t, "install.md", "sh")["Review a change to a HelmRelease or an Application"]
	inFolder := "cd " + r.folder + "\n"

	for _, c := range []struct{ file, example, indent, recipe string }{
		{"helmrelease.yaml", examples["Flux"][0], "    ", recipes[0]},
		{"application.yaml", examples["Argo CD"][0], "        ", recipes[1]},
	} {
		changed := strings.Replace(c.example, "dryRun: true\n", "dryRun: true\n"+c.indent+"pods: {failedTTL: 1h}\n", 1)
		e2e.Check(t, os.WriteFile(filepath.Join(r.folder, c.file), []byte(changed), 0o600))
		// The error for the object itself has a command that gives the same answer as the manual's.
		_, suggested, _ := strings.Cut(diffOf(r.World, changed).Exits(2).Stderr.String(), "as in: ")
		suggested, _, _ = strings.Cut(suggested, "\n")
		suggested = strings.NewReplacer(
			"FILE", c.file, "NAMESPACE", "pod-cleanup", "NAME", "pod-cleanup", "CHART", "./charts/pod-cleanup",
		).Replace(suggested)
		for _, command := range []string{c.recipe, suggested} {
			answer := strings.Join(strings.Fields(follow(r.World, inFolder, command)), " ")
			e2e.Contains(t, answer, "pods.failedTTL 24h 1h", r.NS+" 1 0 0 0")
			if strings.Contains(answer, "dryRun") {
				t.Errorf("%s lost the value dryRun: %s", command, answer)
			}
		}
	}
}

func TestThePlainManifests(t *testing.T) {
	e2e.Slow(t)
	e2e.Need(t, "helm")
	r := newReader(t)
	sh := e2e.Shell{T: t, Kubeconfig: r.Kubeconfig}
	follow(r.World, "PATH="+filepath.Dir(e2e.Need(t, "kubectl"))+":$PATH\n", r.script("install.md", "Plain manifests"))
	r.WantLeft("pod-cleanup") // There is no test pod.

	kustomization := filepath.Join(r.folder, "kustomization.yaml")
	e2e.Check(t, os.WriteFile(kustomization, []byte("resources: [pod-cleanup.yaml]"), 0o600))
	e2e.Contains(t, sh.Do("kubectl", "apply", "--kustomize", r.folder), "cronjob.batch/pod-cleanup ")

	r.Have(e2e.DuePod(r.NS, "p"))
	runAs(r.World, "pod-cleanup", "pod-cleanup").Ends(0, e2e.Counts{Deleted: 1})
	r.WantLeft(r.NS, "Pod/p")
}
