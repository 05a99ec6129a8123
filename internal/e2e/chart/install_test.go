//go:build cluster

package chart

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

var restricted = []f.Edit{
	f.Labelled("pod-security.kubernetes.io/enforce", "restricted"),
	f.Labelled("pod-security.kubernetes.io/warn", "restricted"),
}

func podOf(w *e2e.World, namespace, cronJob string) corev1.PodSpec {
	w.T.Helper()
	var installed batchv1.CronJob
	e2e.Check(w.T, w.Get(w.T.Context(), client.ObjectKey{Namespace: namespace, Name: cronJob}, &installed))
	return installed.Spec.JobTemplate.Spec.Template.Spec
}

// runAs runs the binary as the CronJob's pod would: with its environment variables and its service account.
func runAs(w *e2e.World, namespace, cronJob string, args ...string) *e2e.Process {
	pod := podOf(w, namespace, cronJob)
	sh := e2e.Shell{T: w.T, Kubeconfig: w.Kubeconfig}
	token := sh.Do("kubectl", "create", "token", pod.ServiceAccountName, "--namespace", namespace)
	server := &api.Cluster{Server: w.Config.Host, CertificateAuthorityData: w.Config.CAData}
	w.UseKubeconfig(server, &api.AuthInfo{Token: strings.TrimSpace(token)})
	return w.StartWith(append(environment(pod), "CLEANUP_LOG_FORMAT=json"), args...)
}

func TestEachModeInstallsAndUninstalls(t *testing.T) {
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	ops, release := w.Namespace("ops", restricted...), w.Prefix+"pod-cleanup"
	modes, err := filepath.Glob(e2e.Chart + "/ci/*-values.yaml")
	if err != nil || len(modes) == 0 {
		t.Fatal(modes, err)
	}
	for _, mode := range modes {
		notes := h.Do("helm", "upgrade", "--install", release, e2e.Chart, "--namespace", ops, "--values", mode)
		e2e.Contains(t, notes, "failed 24h", "--from=cronjob/"+release, "WARNING:", "pull localhost/")
		rightOnDryRun := strings.Contains(notes, "only logs") == strings.Contains(mode, "dry-run")
		rightOnJobs := strings.Contains(notes, "TTL are kept") != strings.Contains(mode, "early-deletion")
		notesAreRight := rightOnDryRun && rightOnJobs
		if !notesAreRight || len(h.Leftovers(release)) == 0 {
			t.Errorf("%s:\n%s", mode, notes)
		}
	}
	h.Do("helm", "uninstall", release, "--namespace", ops)
	e2e.SameNames(t, "leftovers", h.Leftovers(release))
}

func TestAnUpgradeFromTheKubectlChart(t *testing.T) {
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	values, _, _ := strings.Cut(e2e.ReadFile(t, e2e.KubectlChart+"/values.yaml"), "image:")
	for release, cronJob := range map[string]string{"pod-cleanup": "pod-cleanup", "janitor": "janitor-pod-cleanup"} {
		release, cronJob = w.Prefix+release, w.Prefix+cronJob
		h.Do("helm", "install", release, e2e.KubectlChart, "--namespace", w.NS)
		_, refusal, _ := h.Try("helm", "upgrade", release, e2e.Chart, "--namespace", w.NS, "--reuse-values")
		e2e.Contains(t, refusal, "do not pass --reuse-values")

		h.Do("helm", "upgrade", release, e2e.Chart, "--namespace", w.NS,
			"--values", e2e.WriteFile(t, "values.yaml", values), "--set=namespaces="+w.NS)
		pod := podOf(w, w.NS, cronJob)
		hasOldContainer := len(pod.Containers) != 1 || pod.Containers[0].Args != nil
		if hasOldContainer || pod.SecurityContext.RunAsUser != nil {
			t.Errorf("%s: something of the old pod is left: %v", release, &pod)
		}
		w.Have(e2e.DuePod(w.NS, "failed"), f.Pod(w.NS, release, f.Completed, f.Ago(f.Day)))
		runAs(w, w.NS, cronJob).Ends(0, e2e.Counts{Deleted: 1})
		if _, _, err := h.Try("kubectl", "get", "clusterrolebinding", release); err == nil {
			t.Errorf("the old binding %s is left", release)
		}
	}
}

func TestTheGitOpsExamples(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	sh.Do("kubectl", "apply", "--server-side", "--filename", e2e.WriteFile(t, "flux.yaml",
		sh.Do("flux", "install", "--export", "--components=source-controller,helm-controller")))
	sh.Do("kubectl", "wait", "--for=condition=Established", "crd", "--all")

	blocks, releases := e2e.Examples(t, "install.md", "yaml"), 0
	fromGit, released, keyless := blocks["Flux"][0], blocks["Flux"][1], blocks["Flux"][2]
	fromGitFile := e2e.WriteFile(t, "example.yaml", fromGit)
	sh.Do("kubectl", "apply", "--validate=strict", "--filename", fromGitFile)
	sh.Do("kubectl", "delete", "--filename", fromGitFile)
	checkFluxVerifies(sh, released, keyless)
	for _, flux := range []string{fromGit, released} {
		e2e.Contains(t, flux, "storageNamespace: pod-cleanup") // or helm test would not find the release
	}
	argoFromGit := blocks["Argo CD"][0]
	source := regexp.MustCompile(`  source:\n(    .*\n)+`)
	argoReleased := source.ReplaceAllLiteralString(argoFromGit, blocks["Argo CD"][1])
	examples := strings.Join([]string{fromGit, released, argoFromGit, argoReleased}, "---\n")
	for document := range strings.SplitSeq(examples, "---\n") {
		var object struct {
			metav1.TypeMeta
			Spec struct {
				Values json.RawMessage
				Chart  struct{ Spec struct{ Chart string } }
				Source struct {
					Path string
					Helm struct{ ValuesObject json.RawMessage }
				}
			}
		}
		e2e.Check(t, yaml.Unmarshal([]byte(document), &object))
		if values := slices.Concat(object.Spec.Values, object.Spec.Source.Helm.ValuesObject); len(values) > 0 {
			releases++
			w.Have(e2e.DuePod(w.NS, "p"))
			chart, pathInGit := e2e.Chart, object.Spec.Chart.Spec.Chart+object.Spec.Source.Path
			if pathInGit != "" {
				chart = filepath.Join(e2e.Repository, pathInGit)
				e2e.Contains(t, string(values), "registry.example.com/team/pod-cleanup") // A checkout names no image.
			}
			install := []string{
				"upgrade", "--install", "pod-cleanup", chart, "--namespace=pod-cleanup", "--create-namespace",
				"--values", e2e.WriteFile(t, "values.json", string(values)),
			}
			e2e.Contains(t, sh.Do("helm", install...), `schedule "*/15 * * * *"`, "only logs")
			runAs(w, "pod-cleanup", "pod-cleanup").Ends(0, e2e.Counts{Deleted: 1})
			commands := e2e.Examples(t, "install.md", "sh")["Turn off the dry run"]
			e2e.Contains(t, follow(w, commands...), "would delete 1 of 1", "would delete kind=Pod")
			w.WantLeft(w.NS, "Pod/p")

			sh.Do("helm", append(install, "--set=dryRun=false")...)
			runAs(w, "pod-cleanup", "pod-cleanup").Ends(0, e2e.Counts{Deleted: 1})
			w.WantLeft(w.NS)
		}
	}
	if releases != 4 {
		t.Errorf("%d examples have values, want 4", releases)
	}
}

// checkFluxVerifies applies the example with a key, and then with the keyless block in that one's place.
func checkFluxVerifies(sh e2e.Shell, example, keyless string) {
	t := sh.T
	apply := func(manifests, field string) string {
		sh.Do("kubectl", "apply", "--validate=strict", "--filename", e2e.WriteFile(t, "example.yaml", manifests))
		return sh.Do("kubectl", "get", "ocirepository/pod-cleanup", "--namespace=flux-system",
			"--output=jsonpath={.spec.verify."+field+"}")
	}
	e2e.Contains(t, apply(example, "secretRef.name"), "pod-cleanup-cosign")

	byKey := regexp.MustCompile(`  verify:\n(    .*\n)+`)
	byWorkflow := byKey.ReplaceAllLiteralString(example, keyless)
	identity := e2e.ParseJSON[struct{ Issuer, Subject string }](t, apply(byWorkflow, "matchOIDCIdentity[0]"))
	// Flux must accept the signer that the manual gives to cosign.
	signer := strings.Fields(strings.ReplaceAll(e2e.Examples(t, "release.md", "sh")["Verify a release"][1], ")", ""))
	for _, pattern := range []string{identity.Issuer, identity.Subject} {
		if pattern == "" || !slices.ContainsFunc(signer, regexp.MustCompile(pattern).MatchString) {
			t.Errorf("%q matches nothing in %q", pattern, signer)
		}
	}
}

// follow runs commands from the manual, with the binary under test.
func follow(w *e2e.World, commands ...string) string {
	script := "PATH=" + filepath.Dir(w.Binary) + ":$PATH\n" + strings.Join(commands, "")
	return e2e.Shell{T: w.T, Kubeconfig: w.Kubeconfig}.Do("bash", "-ec", script)
}

func TestExplainNeedsOnlyAReleasesPermissions(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(e2e.DuePod(w.NS, "old"))
	release := w.Prefix + "pod-cleanup"
	for _, set := range []string{"namespaces={" + w.Prefix + "*}", "rbac.namespaced=true"} {
		e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}.Do("helm", "upgrade", "--install", release, e2e.Chart, "--namespace", w.NS,
			"--set=dryRun=true,quotaHeadroom=10,jobs.failedTTL=1d,pods.threshold=5,"+set)
		table := runAs(w, w.NS, release, "explain", w.NS).Exits(0).Stdout.String()
		e2e.SameNames(t, set, e2e.Rows(table), "Pod/old delete expired")
	}
	outside := runAs(w, w.NS, release, "explain", w.Namespace("b")).Exits(0).Stdout.String()
	e2e.Contains(t, outside, "out of scope", "setting namespaces")
}
