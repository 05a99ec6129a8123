package laws

import (
	"flag"
	"fmt"
	"iter"
	"os"
	"runtime/debug"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800)             // the examples are many and small, and the collector would take half of the time
	_ = flag.Set("test.parallel", "16") // Start all laws at once, or the slowest may start last.
	os.Exit(m.Run())
}

// defaultDepth sets how many examples the laws are checked on.
var defaultDepth = depth{
	small:  [3]limits{{traits: 3, anyFacts: 2}, {traits: 3, anyFacts: 1}, {traits: 2, anyFacts: 1}},
	random: 1500,
}

var deep = flag.Bool("deep", false,
	"try every fact, not only the representative ones, and ten times as many random clusters")

// A trial checks a law on examples. For each kind of violation, it keeps the smallest example.
type trial struct {
	example
	test        *testing.T
	comparisons int
	// known is the example's result, if it has already been computed for all laws.
	known  *result
	broken map[string]string
}

// given returns the result of the unchanged example. w must be the world that was built from that example.
func (t *trial) given(w world) result {
	if t.known != nil {
		return *t.known
	}
	return w.run()
}

// someFamilies yields all the small families, or every seventh with -short.
func someFamilies(d depth) iter.Seq[example] {
	return func(yield func(example) bool) {
		const stride = 7 // a prime, so that it is in step with no loop of the generator
		n := 0
		for e := range smallFamilies(d.small) {
			n++
			if (!testing.Short() || n%stride == 0) && !yield(e) {
				return
			}
		}
	}
}

// smallResults caches the result of each small family, so that the laws don't each compute it again.
var smallResults = sync.OnceValue(func() (all []result) {
	for e := range someFamilies(defaultDepth) {
		all = append(all, e.build().run())
	}
	return all
})

// forbid records one comparison. members are the objects that violate the law, if there are any.
func (t *trial) forbid(members set, how string) {
	t.comparisons++
	if members == 0 {
		return
	}
	report := fmt.Sprintf("%v: %s\n%v", members, how, t.example)
	if t.broken[how] == "" || len(report) < len(t.broken[how]) {
		t.broken[how] = report
	}
}

// check tries a law on every small family, and on random clusters.
func check(t *testing.T, d depth, law func(*trial)) {
	t.Parallel()
	if *deep {
		d.random *= 10
		for size := range d.small {
			d.small[size].anyFacts = d.small[size].traits
		}
	}
	t.Run("small families", func(t *testing.T) {
		small, examples := &trial{test: t, broken: map[string]string{}}, 0
		for small.example = range someFamilies(d) {
			if d == defaultDepth {
				small.known = &smallResults()[examples]
			}
			examples++
			law(small)
		}
		small.report(examples)
	})
	t.Run("random clusters", func(t *testing.T) {
		random, examples := &trial{test: t, broken: map[string]string{}}, rapid.Custom(drawExample)
		for seed := range d.random {
			random.example = examples.Example(seed)
			law(random)
		}
		random.report(d.random)
	})
}

func (t *trial) report(examples int) {
	for _, report := range t.broken {
		t.test.Error(report)
	}
	t.test.Logf("%d comparisons on %d examples", t.comparisons, examples)
	if t.comparisons == 0 {
		t.test.Error("no example had anything to compare")
	}
}
