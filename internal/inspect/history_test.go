package inspect

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pod-cleanup/internal/history"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
)

func TestWhatAQuestionFindsInTheHistory(t *testing.T) {
	now, h := time.Now(), &history.History{}
	for i, o := range []history.Object{
		{Kind: "Pod", Namespace: "shop", Name: "web-1", Outcome: "disrupted", Cause: "Evicted", Node: "spot-7",
			Owner: "ReplicaSet/web-7d9c", Causes: []string{"Error"}},
		{Kind: "Pod", Namespace: "data", Name: "sync-1", Outcome: "failed", Cause: "OOMKilled", Owner: "Job/sync-29310000"},
		{Kind: "Job", Namespace: "data", Name: "sync-29310000", Outcome: "failed", Owner: "CronJob/sync"},
		{Kind: "Pod", Namespace: "data", Name: "once", Outcome: "succeeded"},
	} {
		o.Time = now.Add(time.Duration(-i) * time.Hour)
		o.Causes = append(o.Causes, o.Outcome, o.Cause)
		h.Add(o)
	}
	filter := func(by selection.Dimension, text string) HistoryQuery {
		q := HistoryQuery{Selection: selection.Selection{Filter: selection.Filter{}}}
		if err := q.Filter.Add(by, text); err != nil {
			t.Fatal(err)
		}
		return q
	}
	named := func(args ...string) HistoryQuery {
		parsed, err := selection.ParseArguments(args)
		if err != nil {
			t.Fatal(err)
		}
		return HistoryQuery{Selection: selection.Selection{Kind: parsed.Kind, Names: parsed.Names}}
	}
	for _, c := range []struct {
		want string
		q    HistoryQuery
	}{
		{"web-1 sync-1 sync-29310000 once", HistoryQuery{}},
		{"sync-1 sync-29310000 once", HistoryQuery{Selection: selection.Selection{Namespaces: policy.Globs{"d*"}}}},
		{"web-1 sync-1", HistoryQuery{named("*").Selection, now.Add(-time.Hour)}},
		{"sync-1", named("pod/sync-*")},
		{"sync-29310000", named("jobs")},
		{"sync-1 sync-29310000", named("sync-29310000")},
		{"sync-1 sync-29310000", named("job/sync-29310000")},
		{"", named("pod/sync-29310000")},
		{"sync-1 once", filter(selection.ByCause, "oomkilled,succeeded")},
		{"web-1 sync-1 once", filter(selection.ByCause, "error,oomkilled,succeeded")},
		{"web-1", filter(selection.ByNode, "spot-*")},
		{"sync-1 sync-29310000", filter(selection.ByOwner, "cj/sync")},
		{"sync-1 sync-29310000", filter(selection.ByOwner, "CronJob.batch/sync")},
		{"sync-1 sync-29310000", filter(selection.ByOwner, "Job/sync-29310000")},
		{"sync-1", filter(selection.ByOwner, "Job")},
		{"web-1 once", filter(selection.ByOwner, "Deployment/web,<none>")},
	} {
		want, q := c.want, c.q
		answer := q.Answer(h, now)
		var names []string
		for _, o := range answer.Objects {
			names = append(names, o.Name)
		}
		if !slices.Equal(names, strings.Fields(want)) || answer.Total != len(names) {
			t.Errorf("%+v finds %d: %q, want %s", q, answer.Total, names, want)
		}
	}
}

// Whoever may edit the ConfigMap can put anything into it.
func TestTheHistorysTextStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\r\u202eb"
	h := &history.History{Runs: []history.Run{{Error: hostile}}}
	h.Add(history.Object{Namespace: hostile, Name: hostile, Cause: hostile, Message: hostile, Owner: hostile})
	answer := HistoryQuery{}.Answer(h, time.Now())
	var text strings.Builder
	report.WriteJSON(&text, answer)
	for _, eachRecord := range []bool{false, true} {
		text.WriteString(answer.Text(report.Screen{Width: 80, Top: 15}, eachRecord))
	}
	if strings.ContainsAny(text.String(), "\x1b\r\u202e") || strings.Count(text.String(), "[2J") < 10 {
		t.Errorf("%q", text.String())
	}
}

func TestTotalsComeFromTheCountsAndSayWhetherRecordsAreMissing(t *testing.T) {
	now, h := time.Date(2026, 3, 5, 12, 0, 0, 0, time.UTC), &history.History{}
	for hours := range 72 {
		h.Add(history.Object{Namespace: "busy", Time: now.Add(-time.Duration(hours) * time.Hour)})
	}
	lostUntil := h.Objects[10].Time
	h.Objects, h.Lost = h.Objects[:10], map[string]time.Time{"busy": lostUntil}
	// This namespace has a record, but had no room for a count of its own.
	h.Objects = append(h.Objects, history.Object{Namespace: "pr-998", Time: now})
	others := history.DayOf(history.Others, now)
	h.Counts[others] = history.Count{Day: others, Deleted: 3}
	in := func(namespace string) selection.Selection {
		return selection.Selection{Namespaces: policy.Globs{namespace}}
	}

	for _, c := range []struct {
		q        HistoryQuery
		total    int
		complete bool
	}{
		{HistoryQuery{}, 72 + 3, false},
		{HistoryQuery{Selection: in("busy"), Since: now.Add(-24 * time.Hour)}, 24 + 13, false}, // two whole days
		{HistoryQuery{Selection: in("pr-998")}, 1, true},
		{HistoryQuery{Selection: selection.Selection{Names: policy.Globs{"*"}}, Since: now.Add(-2 * time.Hour)}, 4, true},
	} {
		answer := c.q.Answer(h, now)
		if answer.Total != c.total || answer.Complete != c.complete ||
			(!c.complete && !answer.CompleteSince.After(lostUntil)) {
			t.Errorf("%+v: the total is %d, and complete is %v", c.q, answer.Total, answer.Complete)
		}
	}
	wantIn(t, HistoryQuery{Selection: in("nowhere")}.Answer(h, now).Text(report.Screen{Width: 80}, false),
		"since 2026-03-02T13:00:00Z", "only the release's scheduled runs", "audit log")
}
