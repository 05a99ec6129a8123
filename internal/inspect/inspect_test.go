package inspect

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pod-cleanup/internal/config"
	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/survey"
)

func inspector(t *testing.T, m *simulated.Cluster, settings ...string) Inspector {
	t.Helper()
	c := m.Connect(t, settings...)
	return Inspector{Reader: c.Reader, Settings: &c.Config.Settings, Values: c.Values}
}

func explain(t *testing.T, in Inspector, name string) (rows []report.Row, text string, e Explained) {
	var table report.Explanation
	in.Selection = selection.Selection{Namespaces: policy.Globs{"a"}, Names: config.Items(name)}
	e = in.Explain(t.Context(), &history.History{}, func(r report.Row) {
		rows = append(rows, r)
		table.Add(r)
	})
	return rows, table.Text(100), e
}

func overview(t *testing.T, in Inspector) (*report.Overview, survey.Findings) {
	inv := &invocation.Invocation{Config: &config.Config{Settings: *in.Settings}, Where: in.Settings.Scope}
	inv.Line.Program = "pod-cleanup"
	return in.Overview(t.Context(), inv)
}

func wantIn(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func TestExplainAndOverviewListALargeBacklogOnce(t *testing.T) {
	m := simulated.New()
	m.AddPods("a", 500)
	in := inspector(t, m, "MAX_OBJECTS=50", "PAGE_SIZE=1000")
	for name, want := range map[string]string{"p0123": "pod/p0123", "": "And 499 more like it"} {
		_, text, _ := explain(t, in, name)
		wantIn(t, text, want)
	}
	if o, _ := overview(t, in); !o.Complete || o.Namespaces[0].Due != 500 || m.Count("list pods") != 3 {
		t.Errorf("%+v after %d lists", o.Namespaces[0], m.Count("list pods"))
	}
}

func TestWithNoRoomAPartialResultIsNotShownAsComplete(t *testing.T) {
	m := simulated.New()
	m.AddPods("a", 500)
	in := inspector(t, m, "MAX_OBJECTS=50", "SPOOL_SIZE_LIMIT=0")
	if o, found := overview(t, in); o.Complete || found.NoRoom == nil {
		t.Errorf("overview: %+v", found.Gaps)
	}
	for _, name := range []string{"", "absent"} {
		if _, _, e := explain(t, in, name); e.Complete() {
			t.Errorf("explain of %q is complete", name)
		}
	}
}

func TestAnOverviewShowsTheOthersWhereOneListHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.Delays["list pods a"] = time.Hour
		m.AddPods("a", 1)
		m.AddPods("b", 7)
		o, found := overview(t, inspector(t, m, "NAMESPACES=a,b"))
		if o.Complete || !found.Failed() || len(o.Namespaces) != 1 || o.Namespaces[0].Due != 7 {
			t.Errorf("%+v, %+v", o, found.Gaps)
		}
	})
}

func TestLookingReadsFewOwners(t *testing.T) {
	m := simulated.New()
	m.AddSteps("a", 1000, f.Argo.Running)
	if rows, _, _ := explain(t, inspector(t, m, simulated.AwaitWorkflows), "p0007"); len(rows) != 1 ||
		m.Count("get workflows") != 1 {
		t.Errorf("%v after %d reads", rows, m.Count("get workflows"))
	}
	o, _ := overview(t, inspector(t, m))
	if suggestions := o.Suggestions[0]; !suggestions.AtMost || suggestions.Count != 1000-maxOwnerReads ||
		m.Count("get workflows") != 1+maxOwnerReads {
		t.Errorf("%+v after %d reads", suggestions, m.Count("get workflows"))
	}
}

func TestExplainWithAThresholdThatCountsWhatItMayNotRead(t *testing.T) {
	for _, scope := range []string{"NAMESPACES=", "NAMESPACES=a,b"} {
		m := simulated.New()
		m.AddPods("a", 1)
		m.AddPods("b", 1)
		m.Intercept = func(_ context.Context, request memserver.Request) error {
			if request.Resource == "pods" && request.Namespace != "a" {
				return memserver.Status(http.StatusForbidden, "refused")
			}
			return nil
		}
		if rows, _, e := explain(t, inspector(t, m, scope, "PODS_THRESHOLD=1"), ""); len(rows) != 1 || !e.ThresholdUnread ||
			e.Failed() {
			t.Errorf("%s: %d rows, and %+v", scope, len(rows), e.Gaps)
		}
	}
}

func TestALargeBacklogIsFoundAmongMoreGroupsThanFitInMemory(t *testing.T) {
	const total = 3 * maxGroups
	groups := tallies{}
	for i := range total {
		v := &policy.Decision{Record: &facts.Record{Version: facts.Version{Kind: facts.Pod}}}
		v.Evidence.Node = fmt.Sprint("node-", i)
		if i >= 2*maxGroups && i%10 == 0 {
			v.Evidence.Node = "bad"
		}
		groups.addBy(selection.ByNode, v)
	}
	rows := groups.rows()
	bad := groups["bad"]
	if bad == nil || bad.Finished != maxGroups/10 || report.Sum("", rows...).Finished != total || len(rows) > maxGroups+1 {
		t.Errorf("%d rows count %d, and the bad node has %+v", len(rows), report.Sum("", rows...).Finished, bad)
	}
}

func TestExplainFoldsRowsWhoseCausesAllDiffer(t *testing.T) {
	m := simulated.New()
	for i := range 1000 {
		pod := f.Pod("a", fmt.Sprint("p", i), f.Evicted, f.Ago(f.Day))
		pod.Status.Reason = fmt.Sprint("Reason", i)
		m.Add(pod)
	}
	_, text, _ := explain(t, inspector(t, m), "")
	wantIn(t, text, "And 799 more like it", "For all 1,000, add -o json")
}
