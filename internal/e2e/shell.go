//go:build cluster || node

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pod-cleanup/internal/dev/testcluster"
)

// Our chart, and a stand-in for the one that people move from.
const (
	Chart        = Repository + "/charts/pod-cleanup"
	KubectlChart = "../testdata/kubectl-chart"
)

// Shell runs programs against one cluster, with none of the user's own configuration.
type Shell struct {
	T          *testing.T
	Kubeconfig string
}

// sources says how to get the programs that make doesn't fetch.
var sources = map[string]string{
	"promtool":               "apt-get install prometheus",
	"prometheus":             "apt-get install prometheus",
	"prometheus-pushgateway": "apt-get install prometheus-pushgateway",
	"jq":                     "apt-get install jq",
	"yq":                     "apt-get install yq",
	"docker-registry":        "apt-get install docker-registry",
}

// Need finds a program, or skips the test.
func Need(t *testing.T, program string) string {
	t.Helper()
	if beside, err := exec.LookPath(testcluster.Program(program)); err == nil {
		return beside
	}
	path, err := exec.LookPath(program)
	if err != nil {
		require(t, program+": "+cmp.Or(sources[program], "put micromamba, mamba or conda on PATH, and make test fetches it"))
	}
	return path
}

// Try is for a program that may fail.
func (s Shell) Try(program string, args ...string) (stdout, stderr string, err error) {
	s.T.Helper()
	var out, errs strings.Builder
	quickly := []string{"GOGC=400"} // Helm and kubectl are short-lived, and would spend a third of their time on garbage
	cmd := testcluster.Command(Interrupted, s.Kubeconfig, quickly, Need(s.T, program), args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

// Do runs a program that must succeed, and returns its output.
func (s Shell) Do(program string, args ...string) string {
	s.T.Helper()
	stdout, stderr, err := s.Try(program, args...)
	if err != nil || strings.Contains(stderr, "PodSecurity") {
		s.T.Fatalf("%s %q: %v\n%s%s", program, args, err, stdout, stderr)
	}
	return stdout
}

// Leftovers lists the objects of a release that are still in the cluster.
func (s Shell) Leftovers(release string) []string {
	s.T.Helper()
	return strings.Fields(s.Do("kubectl", "get", "--all-namespaces", "--output=name",
		"--selector=app.kubernetes.io/instance="+release,
		"cronjobs,jobs,pods,configmaps,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"))
}

// WriteFile writes into a new temporary folder, and returns the path.
func WriteFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// ReadFile returns a file's text.
func ReadFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Check(t, err)
	return string(content)
}

// Examples returns the code blocks of one language on a page of the manual, by the heading above them.
func Examples(t *testing.T, page, language string) map[string][]string {
	blocks := map[string][]string{}
	fence := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	for _, section := range strings.Split(ReadFile(t, Repository+"/docs/"+page), "\n## ")[1:] {
		heading, _, _ := strings.Cut(section, "\n")
		for _, match := range fence.FindAllStringSubmatch(section, -1) {
			blocks[heading] = append(blocks[heading], match[1])
		}
	}
	return blocks
}
