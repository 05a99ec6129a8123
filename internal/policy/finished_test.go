package policy

import (
	"testing"
	"time"

	"pod-cleanup/internal/facts"
)

func awaitWorkflows(s *Settings) { s.Lists[FinishedOwners] = []string{"workflow.argoproj.io"} }

func TestOwnersThatFinish(t *testing.T) {
	flow := func(name string) edit { return owned("Workflow.argoproj.io", name, true) }
	owners := map[string]facts.OwnerStatus{
		"old": finishedAgo(hour), "new": finishedAgo(hour - time.Second), "just": finishedAgo(minute),
		"runs": {State: facts.OwnerNotFinished}, "gone": {State: facts.Missing}, "denied": {State: facts.Unreadable},
	}
	check(t, []scenario{
		{name: "a dependent's timer starts only when its owner has finished", owners: owners, settings: awaitWorkflows,
			want: reasons{
				pod("a", Succeeded, year, flow("old")):    Expired,
				pod("b", Succeeded, year, flow("new")):    Waiting,
				pod("c", Succeeded, minute, flow("old")):  Waiting,
				pod("d", Succeeded, year, flow("runs")):   Owned,
				pod("e", Succeeded, year, flow("gone")):   Owned,
				pod("f", Succeeded, year, flow("denied")): Owned,
				pod("g", Succeeded, year, flow("unread")): Owned,
				pod("h", Disrupted, year, flow("just")):   Waiting,
				job("i", Succeeded, year, flow("old")):    NeverDue,
			}},
		{name: "every owner must have finished", owners: owners, settings: awaitWorkflows, want: reasons{
			pod("a", Succeeded, year, flow("old"), flow("runs")):                             Owned,
			pod("b", Succeeded, year, flow("new"), flow("old")):                              Waiting,
			pod("c", Succeeded, year, flow("old"), owned("Other.example.com", "old", false)): Owned,
		}},
		{name: "a finished owner counts only if its kind is listed", owners: owners, want: reasons{
			pod("a", Succeeded, year, flow("old")): Owned,
		}},
		{name: "a kind in both lists waits", owners: owners,
			settings: func(s *Settings) { awaitWorkflows(s); s.Lists[Owners] = s.Lists[FinishedOwners] },
			want: reasons{
				pod("a", Succeeded, year, flow("runs")): Owned,
			}},
		{name: "no other pod is deleted instead of one that an unread owner keeps", owners: owners,
			settings: func(s *Settings) { awaitWorkflows(s); s.Threshold = 1 },
			want: reasons{
				pod("a", Succeeded, year, flow("denied")): Owned,
				pod("b", Succeeded, year, flow("unread")): Owned,
				pod("c", Succeeded, 10*minute):            Waiting,
			}},
		{name: "the threshold keeps the dependent of an owner that has just finished", owners: owners,
			settings: func(s *Settings) { awaitWorkflows(s); s.Threshold = 1 },
			want: reasons{
				pod("a", Succeeded, year, flow("just")): Waiting,
				pod("b", Succeeded, day, flow("new")):   Threshold,
				pod("c", Succeeded, year, flow("runs")): Owned,
			}},
	})
}

func TestOnlyOwnersThatAffectADecisionAreRead(t *testing.T) {
	settings := defaults()
	settings.Lists[FinishedOwners] = []string{"workflow.argoproj.io", "job.batch", "cronjob.batch", "task.example.com"}
	got := ownersToRead(settings,
		pod("a", Failed, 0, workflow), pod("b", Failed, 0, workflow), pod("c", Failed, 0, of("j")),
		job("j", Failed, 0, ofCronJob),
		pod("running", unfinished, 0, in("b"), workflow), pod("theirs", Failed, 0, in("c"), workflow, unselected),
		pod("lookalike", Failed, 0, owned("Ta\u017fk.example.com", "t", true)),
	)
	if len(got) != 1 || got[0].Namespace != "ns" || got[0].Name != "flow" {
		t.Errorf("it would read %v", got)
	}
}

func ownersToRead(settings Settings, records ...*Record) []facts.OwnerRef {
	snapshot := Snapshot{Records: records, Namespaces: map[string]*facts.Namespace{}}
	for _, r := range records {
		snapshot.Namespaces[r.Namespace] = &facts.Namespace{Name: r.Namespace}
	}
	return Link(snapshot, &settings).OwnersToRead(func(*Record) bool { return true })
}
