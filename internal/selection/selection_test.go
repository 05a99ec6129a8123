package selection

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

var (
	cronJob = facts.Owner{Kind: facts.CronJobOwner, Name: "sync"}
	objects = []Object{
		{Kind: facts.Job, Name: "import", Causes: []string{"failed"}, Labels: labels.Set{"team": "a"}},
		{Kind: facts.Pod, Name: "import-1", Node: "spot-7", Causes: []string{"failed", "OOMKilled"},
			Owners: []facts.Owner{{Kind: facts.JobOwner, Name: "import"}}},
		{Kind: facts.Job, Name: "sync-1", Causes: []string{"succeeded"}, Owners: []facts.Owner{cronJob}},
		{Kind: facts.Pod, Name: "sync-1-a", Node: "worker-1", Causes: []string{"succeeded"},
			Owners: []facts.Owner{{Kind: facts.JobOwner, Name: "sync-1"}, cronJob}},
		{Kind: facts.Pod, Name: "once", Causes: []string{"disrupted", "Evicted"}, Labels: labels.Set{"team": "a"}},
	}
)

func filtered(t *testing.T, flags ...string) Selection {
	s := Selection{Filter: Filter{}}
	for _, flag := range flags {
		by, text, _ := strings.Cut(flag, "=")
		if err := s.Filter.Add(Dimension(by), text); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func track(s Selection) (tracker *Tracker, matched []string) {
	tracker = NewTracker(s)
	for _, o := range objects {
		if tracker.Track(o) {
			matched = append(matched, o.Name)
		}
	}
	return tracker, matched
}

func TestWhatMatches(t *testing.T) {
	for i, c := range []struct {
		s    Selection
		want string
	}{
		{filtered(t, "owner=Job"), "import-1 sync-1-a"},
		{filtered(t, "owner=jobs/import"), "import import-1"},
		{filtered(t, "owner=Job.batch.volcano.sh/import"), ""},
		{filtered(t, "owner=<none>"), "import once"},
		{filtered(t, "owner=cj/s*"), "sync-1 sync-1-a"},
		{filtered(t, "node=SPOT-*,"), "import-1"},
		{filtered(t, "node=<none>"), "once"},
		{filtered(t, "cause= oomkilled", "cause=Evicted"), "import-1 once"},
		{filtered(t, "cause=failed", "node=*"), "import-1"},
		{Selection{Kind: new(facts.Job), Names: policy.Globs{"*-1"}}, "sync-1"},
		{Selection{Labels: labels.SelectorFromSet(labels.Set{"team": "a"})}, "import once"},
		{Selection{Fields: fields.OneTermNotEqualSelector("spec.nodeName", "x")}, "import-1 sync-1-a once"},
		{Selection{Namespaces: policy.Globs{"other"}}, ""},
	} {
		if _, got := track(c.s); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("case %d matches %q, want %s", i, got, c.want)
		}
	}
}

func TestWhatHasMatchedNothing(t *testing.T) {
	named := func(s Selection, names ...string) Selection {
		s.Kind, s.Names = new(facts.Job), names
		return s
	}
	for i, c := range []struct {
		s    Selection
		want string
	}{
		{filtered(t, "cause=failed"), "[] []"},
		{filtered(t, "cause=evicetd,failed"), "[] [{--cause evicetd [Evicted OOMKilled]}]"},
		{filtered(t, "cause=Evicted", "node=spot-7"), "[] [{  []}]"},
		{Selection{Labels: labels.SelectorFromSet(labels.Set{"team": "b"})}, "[] [{-l team=b []}]"},
		{named(Selection{}, "import", "once", "none-*"), "[once] []"},
		{named(filtered(t, "cause=failed"), "absent"), "[absent] []"},
		{named(filtered(t, "cause=failed"), "sync-1"), "[] [{--cause failed []}]"},
	} {
		tracker, _ := track(c.s)
		if got := fmt.Sprint(tracker.MissingNames(), tracker.Misses()); got != c.want {
			t.Errorf("case %d gives %s, want %s", i, got, c.want)
		}
	}
}

func TestPatternsThatCanMatchNothingAreRefused(t *testing.T) {
	for by, texts := range map[Dimension][]string{
		ByCause: {",", "Evicted OOMKilled", "OOM*"},
		ByNode:  {" ", "spot-{1,2}", "spot-[", "a/b"},
		ByOwner: {"/web", "Deployment/", "Deployment web"},
	} {
		for _, text := range texts {
			if (Filter{}).Add(by, text) == nil {
				t.Errorf("--%s %q is accepted", by, text)
			}
		}
	}
}
