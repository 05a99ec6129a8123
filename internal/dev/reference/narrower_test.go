package reference

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// This file is law 10.
// A narrower command line never deletes more.

// A commandLine is a command that deletes, the environment in which it is typed, and the releases that are installed.
type commandLine struct {
	// verb is empty for a run, and otherwise delete and a kind.
	verb, names, flags, env []string
	releases                []release
}

func (l commandLine) has(flags ...string) bool {
	return slices.ContainsFunc(l.flags, func(flag string) bool { return slices.Contains(flags, flag) })
}

func (l commandLine) with(flags ...string) commandLine {
	l.flags = slices.Concat(l.flags, flags)
	return l
}

func (l commandLine) String() string {
	var installed []string
	for _, r := range l.releases {
		installed = append(installed, fmt.Sprint(r.Namespace, "/", r.Name, r.environment()))
	}
	return fmt.Sprintf("%q with the releases %v", slices.Concat(l.env, l.verb, l.names, l.flags), installed)
}

var (
	filterFlags = []string{"-l", "--field-selector", "--label-selector", "--cause", "--node", "--owner"}
	// As a setting, a selector that names one of our keys makes that label valid. That is an exception to the law.
	plainSelectors = []string{"team=a", "!retain", "team in (a,b),!retain", "retain"}
	someExclusions = []string{"pay-*", "team-1,ci-[2-4]", "ci-0", "*-1"}
)

func drawCommandLine(t *testing.T, d dice) commandLine {
	var l commandLine
	for _, name := range pick(d, nil, []string{releaseName}, []string{releaseName, "ops/other", "team-1/own"}) {
		l.releases = append(l.releases, drawSettings(d, false).byHand(t).named(name))
	}
	if len(l.releases) > 0 {
		l.flags = pick(d, nil, nil, []string{"--from-cronjob", releaseName}, []string{"--defaults"})
	}
	if len(l.releases) == 1 && l.flags == nil && d.oneIn(2) {
		l.flags = []string{"--installed"}
	}
	if d.oneIn(3) {
		l.env = append(l.env, "CLEANUP_EXCLUDE_NAMESPACES="+pick(d, someExclusions...))
	}
	if d.oneIn(3) {
		l.env = append(l.env, "CLEANUP_LABEL_SELECTOR="+pick(d, "team=a", "!retain"))
	}
	if d.oneIn(4) {
		l.env = append(l.env, "CLEANUP_DRY_RUN=false")
		return l.with("--jobs-failed-ttl", "1h")
	}
	l.verb = []string{"delete", pick(d, "pods", "jobs")}
	return l.with("--yes")
}

// narrow adds one limit. It adds no second value to a filter, because an object then has to match only one of them.
func (d dice) narrow(l commandLine) commandLine {
	choices := [][]string{
		{"--exclude-namespaces", pick(d, someExclusions...)},
		{"--namespace-selector", pick(d, "purpose=ci", "purpose!=ci")},
		{"--label-selector", pick(d, plainSelectors...)},
		{"-l", pick(d, plainSelectors...)},
	}
	if !slices.Contains(l.verb, "jobs") {
		choices = append(choices, []string{"--field-selector", pick(d, "status.phase=Failed", "spec.nodeName!=worker-1")})
	}
	once := [][]string{{"-n", pick(d, someGlobs...)}}
	if l.verb != nil {
		choices = append(choices, []string{"-l", pick(d, groupKey, groupKey+"!=b", "!retain")})
		once = append(once, []string{"--cause", pick(d, "failed", "failed,succeeded", "OOMKilled,Error")},
			[]string{"--owner", pick(d, "CronJob", "Job", "job/j-*[!1]", "<none>")}, []string{"--older-than", "3d"},
			[]string{"--node", pick(d, "worker-*,<none>", "spot-7")})
	}
	choices = append(choices, slices.DeleteFunc(once, func(flag []string) bool { return l.has(flag[0]) })...)
	if l.verb != nil && l.names == nil && d.oneIn(5) {
		l.names = []string{pick(d, "*[0-4]", "*-1*")}
		return l
	}
	return l.with(pick(d, choices...)...)
}

// carryOut runs a command line in a copy of the cluster. With complete, it adds the -A and --all that delete needs.
func (c *cluster) carryOut(t *testing.T, l commandLine, complete bool) (removed set, code int) {
	if complete && !l.has("-n") {
		l = l.with("-A")
	}
	if complete && l.verb != nil && l.names == nil {
		l = l.with("--all")
	}
	cmd := c.command(t, l.env, slices.Concat(l.verb, l.names, l.flags)...)
	for _, r := range l.releases {
		cmd.with(r)
	}
	code = cmd.exitCode()
	if code != 0 && code != 2 {
		t.Fatalf("%v: exit %d\n%s", l, code, &cmd.stderr)
	}
	return cmd.removed(), code
}

func TestANarrowerCommandLineNeverDeletesMore(t *testing.T) {
	forSeeds(t, 8, func(t *testing.T, seed int) {
		d := newDice(seed)
		r, shrank := reading{cluster: drawCluster(d, families/6)}, 0
		for range 6 {
			wide := drawCommandLine(t, d)
			before, _ := r.carryOut(t, wide, true)
			for range 4 {
				narrow := d.narrow(wide)
				after, code := r.carryOut(t, narrow, true)
				if code != 0 {
					t.Fatalf("%v is refused", narrow)
				}
				r.forbid(t, after.without(before), fmt.Sprintf("%v deletes more than %q", narrow, wide.flags))
				if len(after) > 0 && len(after) < len(before) {
					shrank++
				}
				wide, before = narrow, after
			}
		}
		if shrank == 0 {
			t.Error("no limit changed what was deleted, so nothing was tested")
		}
	})
}

// Dropping all the names from a command, as an empty shell variable does, never turns it into "everything".
func TestACommandThatHasLostItsNames(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		d := newDice(seed)
		r := reading{cluster: drawCluster(d, families/6)}
		for range 25 {
			l := drawCommandLine(t, d)
			l.verb = strings.Fields("delete " + pick(d, "", "pods", "jobs", "pod", "job", "job.batch"))
			l = l.with("--yes").with(pick(d, nil, []string{"-A"}, []string{"-n", backlogNamespace})...)
			l = l.with(pick(d, nil, nil, []string{"--cause", "failed"}, []string{"--exclude-namespaces", "pay-*"})...)
			l.flags = slices.DeleteFunc(l.flags, func(flag string) bool { return flag == "--jobs-failed-ttl" || flag == "1h" })
			last := l.verb[len(l.verb)-1]
			isSingular := slices.Contains([]string{"pod", "job", "job.batch"}, last)
			lacksNamespace := last == "jobs" && !l.has("-n", "-A")
			mustRefuse := isSingular || lacksNamespace || !l.has(filterFlags...)
			if removed, code := r.carryOut(t, l, false); mustRefuse != (code == 2) || (mustRefuse && len(removed) > 0) {
				t.Errorf("%v exits %d, and deletes %d objects", l, code, len(removed))
			}
		}
	})
}
