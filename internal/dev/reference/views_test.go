package reference

import (
	"bytes"
	"maps"
	"regexp"
	"strings"
	"testing"
)

// This file is law 7 of architecture.md: a dry run, a real run, overview, explain and diff name the same objects.

var markup = regexp.MustCompile(`\]\([^)]*\)|[*\[\]]`)

// plain puts what a command printed on one line, without markup.
func plain(text string) string {
	return strings.Join(strings.Fields(markup.ReplaceAllString(text, "")), " ")
}

type row struct {
	named
	Outcome, Verdict, Reason string
}

type rows map[id]row

func (tr trial) explain(t *testing.T, args ...string) rows {
	explain := tr.command(t, nil, append([]string{"explain", "--from-cronjob", releaseName}, args...)...)
	explain.with(tr.release).succeeds().wroteNothing()
	all := rows{}
	for _, r := range parse[[]row](t, explain.stdout.Bytes()) {
		all[r.id()] = r
	}
	return all
}

func (all rows) where(match func(row) bool) set {
	members := set{}
	for member, r := range all {
		if match(r) {
			members[member] = true
		}
	}
	return members
}

func (all rows) toDelete() set { return all.where(func(r row) bool { return r.Verdict == "delete" }) }

func (r row) finished() bool { return r.Outcome != "unfinished" && r.Outcome != "pending" }

func (tr trial) checkExplainOfOne(t *testing.T, all rows) {
	t.Helper()
	o := pick(tr.dice, tr.objects...)
	for _, target := range []string{o.GetNamespace(), o.GetNamespace() + "/" + o.GetName()} {
		some := tr.explain(t, target)
		tr.forbid(t, some.where(func(r row) bool { return r != all[r.id()] }), "explain "+target+" differs from explain -A")
		if _, explained := some[o.id()]; !explained {
			t.Errorf("explain %s leaves out %s", target, o.id())
		}
	}
}

type overview struct {
	Namespaces []struct {
		Name                        string
		Finished, Due, NeverStarted int
	}
	Advice []struct {
		Count, Longer int
		Flags         []string
		AtMost        bool
	}
}

func (tr trial) overview(t *testing.T) overview {
	cmd := tr.command(t, nil, append([]string{"overview"}, tr.flags()...)...).succeeds()
	cmd.wroteNothing()
	return parse[overview](t, cmd.stdout.Bytes())
}

func (tr trial) checkOverview(t *testing.T, all rows) {
	t.Helper()
	got, want := map[string]int{}, map[string]int{}
	for _, namespace := range tr.overview(t).Namespaces {
		if n := namespace.Due + namespace.NeverStarted; n > 0 {
			got[namespace.Name] = n
		}
	}
	for _, r := range all {
		if r.Verdict == "delete" && (r.finished() || r.Reason == "never-started") {
			want[r.Namespace]++
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("overview counts %v as due, and explain %v", got, want)
	}
}

type change struct {
	named
	Change string
}

// checkDiff is given the objects that the trial's settings delete. It compares those settings with installed ones.
func (tr trial) checkDiff(t *testing.T, removed set) {
	t.Helper()
	old := reading{tr.cluster, drawSettings(tr.dice, false)}
	removedBefore := old.withCollected(old.due())
	diff := tr.command(t, nil, "diff", "-f", "-").with(tr.install(old.settings, t))
	diff.Stdin = bytes.NewReader(toJSON(tr.release))
	diff.succeeds().wroteNothing()

	moves := map[string]set{"goes": {}, "stays": {}, "sooner": {}, "later": {}}
	for _, c := range parse[struct{ Objects []change }](t, diff.stdout.Bytes()).Objects {
		moves[c.Change][c.id()] = true
	}
	tr.same(t, "diff's list of newly deleted objects", moves["goes"], removed.without(removedBefore))
	old.same(t, "diff's list of newly kept objects", moves["stays"], removedBefore.without(removed))
}
