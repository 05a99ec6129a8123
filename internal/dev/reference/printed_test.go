package reference

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// This file is law 11, for commands.
// A command that we print, run exactly as printed with the same credentials, reaches the same cluster and deletes
// what the text said.

func (tr trial) shell(t *testing.T, releases ...release) shell {
	objects := slices.Clone(tr.all)
	for _, r := range releases {
		objects = append(objects, r.CronJob)
	}
	return shell{t: t, objects: objects}
}

// drawSmallTrial always lets KEDA's Jobs be deleted, because a printed command has to repeat that.
func drawSmallTrial(t *testing.T, seed int) trial {
	d := newDice(seed)
	tr := trial{reading: reading{drawCluster(d, families/4), drawSettings(d, false)}, dice: d}
	tr.values["owners"] = listedKind + "," + unknownKind
	delete(tr.values, "namespaces")
	delete(tr.values, "namespaceSelector")
	d.maybe(tr.values, 3, "maxDeletions", "2")
	tr.release = tr.byHand(t)
	return tr
}

func TestEveryCommandThatOverviewPrints(t *testing.T) {
	forSeeds(t, 4, func(t *testing.T, seed int) {
		tr := drawSmallTrial(t, seed)
		other := settings{values: values{"namespaces": "ci-*", "labelSelector": "!retain"}}.byHand(t).named("ci-1/own")
		alone, beside := tr.shell(t, tr.release), tr.shell(t, tr.release, other)
		helmTest := alone
		helmTest.env = append(tr.release.environment(), "POD_CLEANUP_RELEASE="+releaseName)
		tried := 0
		for _, c := range []struct {
			typedIn, pastedIn shell
			flags             string
		}{
			{alone, alone, pick(tr.dice, "", "--cluster prod")},
			{alone, alone, pick(tr.dice, "--installed", "--defaults --max-ttl 0", "--label-selector '!retain'")},
			{beside, beside, "--cluster=prod --from-cronjob " + releaseName},
			{helmTest, alone, "--defaults"},
		} {
			overview := c.typedIn.run("pod-cleanup overview --top 0 " + c.flags).succeeds()
			for _, p := range overview.printedCommands() {
				tried++
				var promised int
				_, _ = fmt.Sscanf(p.sentence, "To make room now, run this command, which deletes %d", &promised)
				pasted := c.pastedIn.prepare(p.command, strings.Contains(c.flags, "--cluster"))
				pasted.agree()
				if deleted := len(pasted.succeeds().deleted()); deleted != promised {
					t.Errorf("overview %s says %q, but %s deletes %d", c.flags, p.sentence, p.command, deleted)
				}
			}
		}
		if tried == 0 {
			t.Error("it prints no command")
		}
	})
}

func TestEveryCommandThatARefusalPrints(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed int) {
		tr := drawSmallTrial(t, seed)
		plain := reading{cluster: tr.cluster}
		in := func(namespaces string) reading {
			return reading{tr.cluster, settings{values: values{"namespaces": namespaces}}}
		}
		jobs, failedJobs := request{objectsKey: "jobs"}, request{objectsKey: "jobs", "cause": "failed"}
		job := tr.byID[slices.Min(in(backlogNamespace).requested(jobs).members())]
		for typed, want := range map[string][]set{
			"delete job -n ci-0 --yes --cluster prod": {in(backlogNamespace).requested(jobs)},
			"delete -n 'ci-*' -l '!retain' --":        {in("ci-*").requested(request{"selector": "!retain"})},
			"delete -n ci-0 --yes":                    {in(backlogNamespace).requested(request{})},
			"delete job --cause failed --yes":         {{}, plain.requested(failedJobs)},
			"delete ci-0 job/" + job.GetName():        {{job.id(): true}},
		} {
			sh := tr.shell(t)
			refused := sh.run("pod-cleanup " + typed)
			commands := refused.printedCommands()
			if refused.exitCode() != 2 || len(refused.deleted()) > 0 || len(commands) != len(want) {
				t.Fatalf("%s exits %d, and prints:\n%s", typed, refused.exitCode(), &refused.stderr)
			}
			for i, p := range commands {
				pasted := sh.prepare(p.command, strings.Contains(typed, "--cluster"))
				pasted.agree()
				plain.same(t, p.command, pasted.succeeds().deleted(), want[i])
			}
		}
	})
}

func TestEveryCommandThatARunPrints(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawSmallTrial(t, seed)
		delete(tr.values, "maxDeletions")
		sh, plain := tr.shell(t, tr.byHand(t)), reading{cluster: tr.cluster}
		byRelease, byDefault := tr.withCollected(tr.due()), plain.withCollected(plain.due())
		inCI := reading{tr.cluster, settings{values: values{"namespaces": "ci-*"}}}
		for typed, want := range map[string][]set{
			"pod-cleanup --dry-run=false --cluster prod":           {byRelease, byDefault},
			"pod-cleanup --cluster prod":                           {byDefault},
			"pod-cleanup --cluster prod --installed":               {byRelease},
			"CLEANUP_NAMESPACES='ci-*' pod-cleanup --cluster prod": {inCI.withCollected(inCI.due())},
		} {
			first := sh.prepare(typed, true)
			first.Stdout = nil // A dry run prints its command only on a terminal.
			first.agree()
			commands := first.printedCommands()
			if len(commands) != len(want) || len(first.deleted()) > 0 {
				t.Fatalf("%s prints:\n%.3000s", typed, &first.stderr)
			}
			for i, p := range commands {
				tr.same(t, p.command, sh.prepare(p.command, true).succeeds().removed(), want[i])
			}
		}
	})
}
