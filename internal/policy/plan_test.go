package policy

import (
	"slices"
	"testing"
)

func TestJobsAreDeletedFirstAndThenTheOldestPods(t *testing.T) {
	plan := scenario{settings: deleteJobsAtOnce, want: reasons{
		pod("a1", Failed, 9*day, in("a")):                  "",
		pod("a2", Failed, 8*day, in("a")):                  "",
		pod("a3", Failed, 7*day, in("a")):                  "",
		pod("b1", Failed, 3*day, in("b")):                  "",
		pod("b2", Failed, 2*day, in("b")):                  "",
		pod("c1", Failed, 4*day, in("c")):                  "",
		job("job", Failed, hour, in("b")):                  "",
		pod("its-pod", Disrupted, day, in("b"), of("job")): "",
	}}.decide()
	if got, want := names(plan.ToDelete), []string{"job", "a1", "a2", "a3", "c1", "b1", "b2"}; !slices.Equal(got, want) {
		t.Errorf("order = %v, want %v", got, want)
	}
	if pods := plan.ToDelete[0].DeletedWith(); len(pods) != 1 || pods[0].IsKept() || pods[0].IsDue() {
		t.Errorf("the Job's pod must be neither kept nor due: %v", names(pods))
	}
}

func TestTheZeroDecisionKeepsTheObject(t *testing.T) {
	if !new(Decision).IsKept() {
		t.Error("it is not kept")
	}
}
