package policy

import (
	"strings"
	"testing"
	"time"
)

func awaitWorkflows(s *Settings) { s.FinishedOwners = FinishingKinds{"workflow.argoproj.io"} }

func TestOwnersThatFinish(t *testing.T) {
	flow := func(name string) edit { return owned("Workflow.argoproj.io", name, true) }
	owners := map[string]OwnerEnd{
		"old": ended(hour), "new": ended(hour - time.Second), "just": ended(minute), "runs": {State: NotEnded}, "gone": {State: Missing}, "denied": {State: Unreadable},
	}
	check(t, []scenario{
		{name: "only an end lets a child go, and the clock starts there", owners: owners, settings: awaitWorkflows, want: reasons{
			pod("a", Succeeded, year, flow("old")): Expired, pod("b", Succeeded, year, flow("new")): Waiting, pod("c", Succeeded, minute, flow("old")): Waiting,
			pod("d", Succeeded, year, flow("runs")): Owned, pod("e", Succeeded, year, flow("gone")): Owned, pod("f", Succeeded, year, flow("denied")): Owned,
			pod("g", Succeeded, year, flow("unread")): Owned, pod("h", Disrupted, year, flow("just")): Waiting, job("i", Succeeded, year, flow("old")): NeverDue,
		}},
		{name: "every owner must have ended", owners: owners, settings: awaitWorkflows, want: reasons{
			pod("a", Succeeded, year, flow("old"), flow("runs")): Owned, pod("b", Succeeded, year, flow("new"), flow("old")): Waiting,
			pod("c", Succeeded, year, flow("old"), owned("Other.example.com", "old", false)): Owned,
		}},
		{name: "an end counts only for a kind that is listed", owners: owners, want: reasons{pod("a", Succeeded, year, flow("old")): Owned}},
		{name: "a kind in both lists waits", owners: owners, settings: func(s *Settings) { awaitWorkflows(s); s.Owners = OwnerKinds(s.FinishedOwners) }, want: reasons{
			pod("a", Succeeded, year, flow("runs")): Owned,
		}},
		{name: "nothing goes in place of what an unread owner keeps", owners: owners, settings: func(s *Settings) { awaitWorkflows(s); s.Pods.Threshold = 1 }, want: reasons{
			pod("a", Succeeded, year, flow("denied")): Owned, pod("b", Succeeded, year, flow("unread")): Owned, pod("c", Succeeded, 10*minute): Waiting,
		}},
		{name: "the threshold leaves the child of an owner that has just ended", owners: owners, settings: func(s *Settings) { awaitWorkflows(s); s.Pods.Threshold = 1 }, want: reasons{
			pod("a", Succeeded, year, flow("just")): Waiting, pod("b", Succeeded, day, flow("new")): Threshold, pod("c", Succeeded, year, flow("runs")): Owned,
		}},
	})
}

func TestOnlyOwnersThatBearOnAVerdictAreRead(t *testing.T) {
	settings := defaults()
	settings.FinishedOwners = FinishingKinds{"workflow.argoproj.io", "job.batch", "cronjob.batch", "task.example.com"}
	got := OwnersToRead([]*Record{
		pod("a", Failed, 0, workflow), pod("b", Failed, 0, workflow), pod("c", Failed, 0, of("j")), job("j", Failed, 0, history),
		pod("running", NotFinished, 0, in("b"), workflow), pod("theirs", Failed, 0, in("c"), workflow, unselected),
		pod("lookalike", Failed, 0, owned("Ta\u017fk.example.com", "t", true)),
	}, nil, settings)
	if len(got) != 1 || got[0].Namespace != "ns" || got[0].Name != "flow" {
		t.Errorf("it would read %v", got)
	}
}

func TestDoubtfulEntries(t *testing.T) {
	seen := []*Record{pod("a", Failed, 0, owned("Render.example.com", "r", true)), pod("b", Failed, 0, of("j"), owned("Workflow.example.com", "w", true))}
	hints := func(s Settings) (text string) {
		for _, d := range Doubts(s, seen) {
			text += d.Hint
		}
		return text
	}
	for entry, want := range map[OwnerKind]string{
		"taskruns.tekton.dev":     "did you mean TaskRun.tekton.dev? Put it in finishedOwners",
		"scaledjob.keda":          "did you mean ScaledJob.keda.sh?",
		"renders.example.com":     "did you mean Render.example.com?",
		"render.v1.example.com":   "did you mean Render.example.com?",
		"pytorchjob.kubeflow.org": "move it to finishedOwners",
		"render.example.com":      "", "workflow.example.com": "", "job.batch.volcano.sh": "", "scaledjob.keda.sh": "",
	} {
		if got := hints(Settings{Owners: OwnerKinds{entry}}); got != want {
			t.Errorf("%s: %q, want %q", entry, got, want)
		}
	}
	if got := hints(Settings{FinishedOwners: FinishingKinds{"cronjob.batch", "taskrun.tekton.dev"}}); strings.Count(got, "remove it") != 1 {
		t.Errorf("a kind that never finishes: %q", got)
	}
}
