package reference

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// This file passes what the commands propose back in.

// moves counts what diff shows by its change. A Job that has never started is counted, and not its pods.
func (tr trial) moves(t *testing.T, diff *command) (more, longer int) {
	t.Helper()
	moves := map[string]int{}
	for _, c := range parse[struct{ Objects []change }](t, diff.succeeds().stdout.Bytes()).Objects {
		if o := tr.byID[c.id()]; o.finished() || len(o.jobs()) == 0 {
			moves[c.Change]++
		}
	}
	return moves["goes"] + moves["sooner"], moves["stays"] + moves["later"]
}

// The count beside advice is what following it does.
func TestAdvice(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		advice := tr.overview(t).Advice
		if len(advice) == 0 {
			t.Fatal("there is no advice to try")
		}
		for _, piece := range advice {
			more, longer := tr.moves(t, tr.command(t, nil, append([]string{"diff"}, piece.Flags...)...))
			if piece.Count != more || piece.Longer != longer {
				t.Errorf("%q is said to let %d go and keep %d, and diff says %d and %d",
					piece.Flags, piece.Count, piece.Longer, more, longer)
			}
		}
	})
}

// `-o values` prints the advice as one values file, to lay over the release's own.
// It leaves `maxTTL` to you
func TestTheValuesOfOverview(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed*3)
		overview := tr.command(t, nil, "overview").with(tr.release)
		overview.Args[len(overview.Args)-1] = "--output=values"
		file := overview.succeeds().stdout.Bytes()
		var proposed struct {
			Pods, Jobs             values
			Owners, FinishedOwners []string
		}
		// That refuses a key that is there twice, and any that must not be proposed.
		if err := yaml.UnmarshalStrict(file, &proposed); err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}

		next := settings{values{}, tr.overrides}
		maps.Copy(next.values, tr.values)
		changes := values{}
		changes["owners"] = strings.Join(proposed.Owners, ",")
		changes["finishedOwners"] = strings.Join(proposed.FinishedOwners, ",")
		for group, ttls := range map[string]values{"pods.": proposed.Pods, "jobs.": proposed.Jobs} {
			for key, ttl := range ttls {
				changes[group+key] = ttl
			}
		}
		maps.DeleteFunc(changes, func(_, value string) bool { return value == "" })
		maps.Copy(next.values, changes)
		for _, list := range []string{"owners", "finishedOwners"} {
			if !strings.HasPrefix(next.values[list], tr.values[list]) {
				t.Errorf("%s was %q, and is %q", list, tr.values[list], next.values[list])
			}
		}

		after := reading{tr.cluster, next}
		due := after.due()
		maps.Copy(due, after.where(after.superseded))
		more := len(after.withCollected(due).without(tr.withCollected(tr.due())))
		said := plain(strings.NewReplacer("#", "", ",", "").Replace(string(file)))
		if more == 0 || !strings.Contains(said, fmt.Sprintf("would delete %d objects", more)) {
			t.Errorf("%d more go under\n%s", more, file)
		}
	})
}

var proposal = regexp.MustCompile(`use (--\S+ \S+) \(in the chart`)

// Each flag that explain proposes is taken, and lifts that hold.
func TestTheFlagsOfExplain(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		whys := func(flags ...string) map[id]string {
			all := map[id]string{}
			explain := tr.command(t, nil, append([]string{"explain", "-A"}, flags...)...).succeeds()
			for _, r := range parse[[]struct {
				named
				Why string
			}](t, explain.stdout.Bytes()) {
				all[r.id()] = r.Why
			}
			return all
		}
		proposedFor := map[string][]id{}
		for member, why := range whys() {
			for _, match := range proposal.FindAllStringSubmatch(why, -1) {
				proposedFor[match[1]] = append(proposedFor[match[1]], member)
			}
		}
		if len(proposedFor) < 8 {
			t.Errorf("it proposes only %q", slices.Collect(maps.Keys(proposedFor)))
		}
		for flags, members := range proposedFor {
			after := whys(strings.Fields(flags)...)
			for _, member := range members {
				o := tr.byID[member]
				endsLater := o.finished() && (reading{cluster: tr.cluster}).lastEnd(o).After(now)
				if !endsLater && strings.Contains(after[member], "use "+flags+" ") {
					t.Fatalf("with %s, %s is still told: %s", flags, member, after[member])
				}
			}
		}
	})
}
