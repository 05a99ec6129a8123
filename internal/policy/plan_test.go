package policy

import (
	"slices"
	"testing"
)

func TestNamespacesTakeTurnsEachWithItsJobsFirst(t *testing.T) {
	plan := scenario{settings: jobsGoAtOnce, want: reasons{
		pod("a1", Failed, 9*day, in("a")):                  0,
		pod("a2", Failed, 8*day, in("a")):                  0,
		pod("a3", Failed, 7*day, in("a")):                  0,
		pod("b1", Failed, 3*day, in("b")):                  0,
		pod("b2", Failed, 2*day, in("b")):                  0,
		pod("c1", Failed, 4*day, in("c")):                  0,
		job("job", Failed, hour, in("b")):                  0,
		pod("its-pod", Disrupted, day, in("b"), of("job")): 0,
	}}.decide()
	if got, want := names(plan.Due), []string{"job", "a1", "c1", "a2", "b1", "a3", "b2"}; !slices.Equal(got, want) {
		t.Errorf("order = %v, want %v", got, want)
	}
	if pods := plan.Due[0].Takes(); len(pods) != 1 || pods[0].IsKept() || pods[0].IsDue() {
		t.Errorf("the Job's pod must be neither kept nor due: %v", names(pods))
	}
}

func TestNothingIsDueInANamespaceThatWasNotSelected(t *testing.T) {
	for name, namespaces := range map[string]map[string]Namespace{"unread": nil, "unselected": {"ns": {Name: "ns"}}} {
		plan := Decide(Snapshot{Namespaces: namespaces, Records: []*Record{pod("p", Failed, year)}}, defaults(), now)
		if got := plan.Verdicts[0].Reason; got != OutOfScope {
			t.Errorf("%s: reason = %s", name, got)
		}
	}
}

func TestTheZeroVerdictKeeps(t *testing.T) {
	if !new(Verdict).IsKept() {
		t.Error("it is not kept")
	}
}
