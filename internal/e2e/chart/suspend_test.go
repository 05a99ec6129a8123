//go:build cluster

package chart

import (
	"strings"
	"testing"

	"pod-cleanup/internal/e2e"
)

func newInstallation(t *testing.T) installation {
	h := newHelm(t)
	w := e2e.WorldIn(t, e2e.Shared)
	return installation{w, h, w.Prefix + "pod-cleanup"}
}

// follow runs one of the manual's commands on this release.
func (i installation) follow(command string) {
	i.w.T.Helper()
	i.h.Do("bash", "-ec", strings.NewReplacer(
		"kubectl ", e2e.Need(i.w.T, "kubectl")+" ",
		"pod-cleanup -n pod-cleanup", i.name+" -n "+i.w.NS,
	).Replace(command))
}

func (i installation) wantSuspended(when, want string) {
	i.w.T.Helper()
	got := i.h.Do("kubectl", "get", "cronjob", i.name, "--namespace", i.w.NS, "--output=jsonpath={.spec.suspend}")
	if got != want {
		i.w.T.Errorf("%s, suspend is %q, want %s", when, got, want)
	}
}

func (i installation) isHelm3() bool {
	return strings.HasPrefix(i.h.Do("helm", "version", "--short"), "v3.")
}

func suspendAndResume(t *testing.T) (suspend, resume string) {
	commands := e2e.Examples(t, "operating.md", "sh")["Suspend a release"]
	return commands[0], commands[1]
}

func TestAnUpgradeKeepsASuspensionByKubectl(t *testing.T) {
	i := newInstallation(t)
	suspend, resume := suspendAndResume(t)
	i.helm("install", e2e.Chart)
	i.follow(suspend)

	i.helm("upgrade", e2e.Chart, "--set=dryRun=true")
	i.wantSuspended("after an unrelated upgrade", "true")
	e2e.Contains(t, strings.Join(environment(podOf(i.w, i.w.NS, i.name)), " "), "CLEANUP_DRY_RUN=true")

	i.follow(resume)
	i.helm("upgrade", e2e.Chart, "--set=dryRun=false")
	i.wantSuspended("after kubectl has resumed it", "false")

	// kubectl now manages the field, and Helm 4 takes it back only when it is told to.
	suspendWithHelm := []string{e2e.Chart, "--set=suspend=true"}
	if !i.isHelm3() {
		suspendWithHelm = append(suspendWithHelm, "--force-conflicts")
	}
	i.helm("upgrade", suspendWithHelm...)
	i.wantSuspended("with the value true", "true")
	i.helm("upgrade", e2e.Chart, "--set=suspend=false")
	i.wantSuspended("with the value false", "false")
}

func TestTheValueSuspendsAndResumes(t *testing.T) {
	i := newInstallation(t)
	for _, value := range []string{"true", "false", "true", "false"} {
		i.helm("upgrade", e2e.Chart, "--install", "--reuse-values", "--set=suspend="+value)
		i.wantSuspended("with the value "+value, value)
	}
}

// The charts up to 1.3 render "suspend: false", and Helm 3 removes a field that the new chart no longer renders.
func TestASuspendedReleaseUpgrades(t *testing.T) {
	t.Parallel()
	suspend, resume := suspendAndResume(t)
	e2e.WithEachRelease(t, "1.3.0", func(t *testing.T, released e2e.Release) {
		i := newInstallation(t)
		i.helm("install", released.Chart(t))
		i.follow(suspend)
		i.helm("upgrade", e2e.Chart, "--reuse-values", "--set=suspend=true")
		i.wantSuspended("after the changelog's step", "true")
		i.helm("upgrade", e2e.Chart, "--reuse-values", "--set=suspend=false")
		i.follow(resume)
		i.wantSuspended("after the changelog's way to resume", "false")
		i.helm("uninstall")

		i.helm("install", released.Chart(t), "--set=suspend=true")
		i.helm("upgrade", e2e.Chart, "--reuse-values")
		i.wantSuspended("with the value kept", "true")
		i.helm("upgrade", e2e.Chart, "--reuse-values", "--set=suspend=false")
		i.wantSuspended("with the value false", "false")
	})
}
