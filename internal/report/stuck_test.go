package report

import (
	"strings"
	"testing"

	"pod-cleanup/internal/facts"
)

func TestTheSuggestedFixFitsTheCause(t *testing.T) {
	const config = "CreateContainerConfigError"
	for _, c := range []struct {
		kind                   facts.ObstacleKind
		subject, message, want string
	}{
		{facts.Unschedulable, "", "Insufficient memory", "Lower its requests"},
		{facts.Unschedulable, "node-7", "didn't match Pod's node affinity/selector", "tied to the node node-7"},
		{facts.NoImage, "ImagePullBackOff", "Back-off pulling image", "name of the image"},
		{facts.NoImage, "RegistryUnavailable", "image pull failed", "reach the registry"},
		{facts.NoImage, "SignatureValidationFailed", "image pull failed", "Sign the image"},
		{facts.NotStarting, "", "", "missing Secret"},
		{facts.NotStarting, config, `secret "db" not found`, "missing Secret"},
		{facts.NotStarting, config, "couldn't find key a in ConfigMap ns/b", "missing Secret"},
		{facts.NotStarting, config, "container has runAsNonRoot and image will run as root", "runAsUser other than 0"},
		{facts.NotStarting, "CreateContainerError", "no command specified", "can't create its container"},
		{facts.SidecarOnly, "envoy", "only envoy still runs", "restartPolicy: Always"},
		{facts.SidecarOnly, "airflow-xcom-sidecar", "only it still runs", "Airflow has not fetched"},
		{facts.SidecarOnly, "jnlp", "jnlp has ended", "garbageCollection"},
	} {
		got := StuckOf(&facts.Record{}, facts.Obstacle{Kind: c.kind, Subject: c.subject, Message: c.message})
		if !strings.Contains(got.Fix, c.want) {
			t.Errorf("%+v: %s", c, got.Fix)
		}
	}
}
