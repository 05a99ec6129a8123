//go:build cluster

package chart

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/e2e"
)

// storage lists a pod's volumes and mounts, and the environment variables that affect the temporary file.
func storage(pod corev1.PodSpec) (facts []string) {
	for _, volume := range pod.Volumes {
		if volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
			facts = append(facts, volume.Name+" has "+volume.EmptyDir.SizeLimit.String())
		} else {
			facts = append(facts, volume.Name)
		}
	}
	for _, mount := range pod.Containers[0].VolumeMounts {
		facts = append(facts, mount.Name+" at "+mount.MountPath)
	}
	for _, variable := range environment(pod) {
		if strings.HasPrefix(variable, "CLEANUP_SPOOL_") || strings.HasPrefix(variable, "TMPDIR=") {
			facts = append(facts, variable)
		}
	}
	return facts
}

// ownTmp uses both the name and the path that the chart would use.
const ownTmp = `
extraVolumes: [{name: spool, emptyDir: {medium: Memory}}]
extraVolumeMounts: [{name: spool, mountPath: /tmp/}]
`

var besideOwnTmp = []string{
	"spool", "spool at /tmp/", "spool-1 has 512Mi", "spool-1 at /pod-cleanup-spool", "TMPDIR=/pod-cleanup-spool",
}

func TestTheVolumeForTheTemporaryFile(t *testing.T) {
	const variable = "CLEANUP_SPOOL_SIZE_LIMIT="
	usual := []string{"spool has 512Mi", "spool at /tmp"}
	cases := []struct {
		name, values string
		want         []string
	}{
		{"the default sets no variable", "{}", usual},
		{"no group", "spool:", usual},
		{"a blank size", "spool: {sizeLimit: ' '}", usual},
		{"no extra volumes", "{extraVolumes: , extraVolumeMounts: }", usual},
		{"a size", "spool: {sizeLimit: ' 0.5G'}", []string{"spool has 500M", "spool at /tmp", variable + "0.5G"}},
		{"bytes", "spool: {sizeLimit: 2000000}", []string{"spool has 2M", "spool at /tmp", variable + "2000000"}},
		{"0", "spool: {sizeLimit: 0}", []string{variable + "0"}},
		{"0 with a unit", "spool: {sizeLimit: 0Gi}", []string{variable + "0Gi"}},
		{"the user's /tmp", ownTmp, besideOwnTmp},
		{"0 and the user's /tmp", ownTmp + "spool: {sizeLimit: 0}", []string{"spool", "spool at /tmp/", variable + "0"}},
		{
			"the user's TMPDIR", ownTmp + "extraEnv: [{name: TMPDIR, value: /tmp}]",
			[]string{"spool", "spool at /tmp/", "spool-1 has 512Mi", "spool-1 at /pod-cleanup-spool", "TMPDIR=/tmp"},
		},
		{
			"a mount below /tmp", "{extraVolumes: [{name: ca}], extraVolumeMounts: [{name: ca, mountPath: /tmp/ca}]}",
			[]string{"ca", "ca at /tmp/ca", "spool has 512Mi", "spool at /tmp"},
		},
		{
			"the next name is taken too", "extraVolumes: [{name: spool-1}, {name: spool}]",
			[]string{"spool-1", "spool", "spool-2 has 512Mi", "spool-2 at /tmp"},
		},
	}
	h := newHelm(t)
	for _, c := range cases {
		r := h.renderValues(c.values)
		for _, pod := range []corev1.PodSpec{r.pod(), r.preview.Spec} {
			e2e.SameNames(t, c.name, storage(pod), c.want...)
			if !*pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem {
				t.Errorf("%s: the root can be written", c.name)
			}
		}
	}
}

func TestAReleaseWithItsOwnTmpUpgrades(t *testing.T) {
	t.Parallel()
	e2e.WithEachRelease(t, "1.1.0", func(t *testing.T, release e2e.Release) {
		h := newHelm(t)
		w := e2e.WorldIn(t, e2e.Shared)
		i := installation{w, h, w.Prefix + "pod-cleanup"}
		i.helm("install", release.Chart(t), "--values", e2e.WriteFile(t, "values.yaml", ownTmp))
		i.helm("upgrade", e2e.Chart, "--reuse-values")
		e2e.SameNames(t, "storage", storage(podOf(w, w.NS, i.name)), besideOwnTmp...)
		i.helm("uninstall")
	})
}
