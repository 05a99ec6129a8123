package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// This file runs the commands again with the settings that they suggest.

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

// Following a suggestion affects as many objects as its count says.
func TestTheCountsOfSuggestions(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		suggestions := tr.overview(t).Advice
		if len(suggestions) == 0 {
			t.Fatal("there is no suggestion to test")
		}
		for _, suggestion := range suggestions {
			more, longer := tr.moves(t, tr.command(t, nil, append([]string{"diff"}, suggestion.Flags...)...))
			if suggestion.Count != more || suggestion.Longer != longer {
				t.Errorf("%q is said to delete %d and keep %d, but diff says %d and %d",
					suggestion.Flags, suggestion.Count, suggestion.Longer, more, longer)
			}
		}
	})
}

// The values file has only suggestions that overrule nobody, and its count is true.
func TestTheValuesOfOverview(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed*3)
		overview := tr.command(t, nil, "overview").with(tr.release)
		overview.Args[len(overview.Args)-1] = "--output=values"
		file := overview.succeeds().stdout.Bytes()
		var proposed struct {
			Jobs                   values
			Owners, FinishedOwners []string
		}
		// That refuses a key that is there twice, and any that must not be proposed.
		if err := yaml.UnmarshalStrict(file, &proposed); err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}

		if slices.Contains(proposed.Owners, "CronJob.batch") && !strings.Contains(tr.values["owners"], "CronJob") {
			t.Errorf("it overrules the history limits:\n%s", file)
		}
		for _, key := range []string{"supersededTTL", "pendingTTL"} {
			if proposed.Jobs[key] != "" && proposed.Jobs[key] != tr.values["jobs."+key] {
				t.Errorf("it changes jobs.%s:\n%s", key, file)
			}
		}

		next := settings{values{}, tr.overrides}
		maps.Copy(next.values, tr.values)
		changes := values{}
		changes["owners"] = strings.Join(proposed.Owners, ",")
		changes["finishedOwners"] = strings.Join(proposed.FinishedOwners, ",")
		for key, ttl := range proposed.Jobs {
			changes["jobs."+key] = ttl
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
		want := fmt.Sprintf("would delete %d objects", more)
		if more == 0 { // These settings leave nothing to suggest. With seed 0 there is something.
			want = "These values add to"
		}
		if !strings.Contains(said, want) || (seed == 0 && more == 0) {
			t.Errorf("%d more are deleted with\n%s", more, file)
		}
	})
}

// Law 11: with the flags that explain suggests for an object, that object is deleted, or becomes due sooner.
func TestTheSuggestionsOfExplain(t *testing.T) {
	type explained struct {
		named
		Verdict, Why string
		Due          time.Time
		Suggestion   struct{ Flags []string }
	}
	forSeeds(t, 1, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		explain := func(args ...string) map[id]explained {
			all := map[id]explained{}
			command := tr.command(t, nil, append([]string{"explain"}, args...)...).succeeds()
			for _, r := range parse[[]explained](t, command.stdout.Bytes()) {
				all[r.id()] = r
			}
			return all
		}
		suggestedFor := map[string][]explained{}
		for _, r := range explain("-A") {
			if flags := strings.Join(r.Suggestion.Flags, "\n"); flags != "" {
				suggestedFor[flags] = append(suggestedFor[flags], r)
			}
		}
		all := slices.Sorted(maps.Keys(suggestedFor))
		if len(all) < 8 {
			t.Fatalf("it suggests only %q", all)
		}
		const tries = 6
		for i := 0; i < len(all); i += len(all)/tries + 1 {
			objects := suggestedFor[all[i]]
			after := explain(append([]string{"-A"}, objects[0].Suggestion.Flags...)...)
			for _, before := range objects {
				r := after[before.id()]
				isSooner := !r.Due.IsZero() && (before.Due.IsZero() || r.Due.Before(before.Due))
				// It reads only so many owners, so it says "once its owner has finished".
				awaitsOwner := strings.Contains(r.Why, "It is kept until its owner")
				if r.Verdict != "delete" && !isSooner && !awaitsOwner {
					t.Errorf("with %q, %s is still kept", before.Suggestion.Flags, before.id())
				}
			}
		}
	})
}
