package config

import (
	"strings"
	"testing"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

func hintsFor(setting policy.Key, entries ...string) (text string) {
	seen := SeenKinds{facts.JobOwner: 0, "Render.example.com": 0, "Workflow.example.com": 0}
	settings := policy.Settings{Retention: policy.Retention{Lists: map[policy.Key][]string{setting: entries}}}
	for _, warning := range Warnings(&settings, seen) {
		text += warning.Hint
	}
	return text
}

func TestSuspectEntries(t *testing.T) {
	for entry, want := range map[string]string{
		"taskruns.tekton.dev":     "did you mean TaskRun.tekton.dev? Put it in finishedOwners",
		"scaledjob.keda":          "did you mean ScaledJob.keda.sh?",
		"renders.example.com":     "did you mean Render.example.com?",
		"render.v1.example.com":   "did you mean Render.example.com?",
		"pytorchjob.kubeflow.org": "move it to finishedOwners",
		"pipelinerun.tekton.dev":  "list TaskRun.tekton.dev",
		"render.example.com":      "",
		"workflow.example.com":    "",
		"job.batch.example.com":   "",
		"scaledjob.keda.sh":       "",
	} {
		if got := hintsFor(policy.Owners, entry); !strings.HasSuffix(got, want) || (want == "") != (got == "") {
			t.Errorf("%s: %q, want %q", entry, got, want)
		}
	}
	got := hintsFor(policy.FinishedOwners, "cronjob.batch", "taskrun.tekton.dev")
	if strings.Count(got, "remove it") != 1 {
		t.Errorf("a kind that never finishes: %q", got)
	}
}
