//go:build cluster

package chart

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// A reader follows the manual in a folder that has the chart, on a cluster of their own.
type reader struct {
	*e2e.World
	folder string
}

func newReader(t *testing.T) reader {
	t.Parallel()
	r := reader{e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{})), t.TempDir()}
	charts, err := filepath.Abs(e2e.Repository + "/charts")
	e2e.Check(t, err)
	e2e.Check(t, os.Symlink(charts, filepath.Join(r.folder, "charts")))
	return r
}

// script types a section's first example, and answers yes to any question.
func (r reader) script(page, heading string) string {
	commands := e2e.Examples(r.T, page, "sh")[heading][0]
	commands = strings.ReplaceAll(commands, "pod-cleanup delete ", "pod-cleanup delete --yes ")
	// There is no kubelet to ask for logs.
	commands = strings.ReplaceAll(commands, "kubectl logs", e2e.Need(r.T, "kubectl")+" get")
	return "cd " + r.folder + "; set -o pipefail; PATH=" + filepath.Dir(r.Binary) + ":$PATH\n" + commands
}

func (r reader) follows(page, heading string) string { return follow(r.World, r.script(page, heading)) }

func TestTheManualClearsAnIncident(t *testing.T) {
	r := newReader(t)
	ended := f.Ago(10 * time.Minute)
	onBadNode := f.Pod(r.NS, "evicted", f.Evicted, ended)
	onBadNode.Spec.NodeName = "spot-7"
	r.Have(f.Namespace("shop"), onBadNode, f.Pod(r.NS, "elsewhere", f.Evicted, ended))
	r.Have(f.Pod("shop", "evicted", f.Evicted, ended), f.Pod("shop", "hungry", f.OOMKilled, ended))

	e2e.Contains(t, r.follows("incident.md", "From the first look to the last DELETE"), "\nspot-7 ", "\nhungry ")
	r.WantLeft(r.NS, "Pod/elsewhere")
	e2e.Contains(t, r.follows("../README.md", "Clear an incident"), "\nEvicted ", "deleted=1")
	r.WantLeft("shop", "Pod/hungry")
	r.WantLeft(r.NS, "Pod/elsewhere")
}

func TestTheManualReviewsAChange(t *testing.T) {
	e2e.Need(t, "jq")
	r := newReader(t)
	sh := e2e.Shell{T: t, Kubeconfig: r.Kubeconfig}
	sh.Do("helm", "install", "pod-cleanup", e2e.Chart, "-n", "pod-cleanup", "--create-namespace", "--set=rate=20")
	r.Have(f.Pod(r.NS, "p", f.Crashed, f.Ago(2*time.Hour)), f.Job(r.NS, "j", f.Complete, f.Ago(9*f.Day)))

	e2e.Contains(t, r.follows("../README.md", "Review a change"), "No setting differs.", "would delete 1 object")
	e2e.Contains(t, r.follows("settings.md", "Review a change"), "No setting differs.", "would delete 1 object")

	const check = "In a pull request's checks"
	for values, passes := range map[string]bool{
		"pods: {failedTTL: 1h}":    true,
		"jobs: {succeededTTL: 7d}": false,
		"labelSelector: a in (b":   false,
	} {
		e2e.Check(t, os.WriteFile(filepath.Join(r.folder, "values.yaml"), []byte(values), 0o600))
		if stdout, stderr, err := sh.Try("bash", "-ec", r.script("settings.md", check)); (err == nil) != passes {
			t.Errorf("%s: %v\n%s%s", values, err, stdout, stderr)
		}
	}
}
