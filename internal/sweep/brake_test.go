package sweep

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/survey"
)

func deleteAllPods(t *testing.T, s Sweeper) report.Summary {
	return s.Delete(t.Context(), Order{
		Selection: selection.Selection{Kind: new(facts.Pod)},
		Show:      func(*policy.Verdict, time.Time) {},
		Confirm:   func(context.Context, survey.Findings) Answer { return NotAsked },
		Ended:     func() {},
	})
}

// The clock is a fake one, so the times are exact.
func TestAPinOnANamespaceStopsTheDeletingThereWithin15Seconds(t *testing.T) {
	run := func(t *testing.T, s Sweeper) report.Summary { return s.Run(t.Context()) }
	for name, command := range map[string]func(*testing.T, Sweeper) report.Summary{"run": run, "delete": deleteAllPods} {
		for _, settings := range [][]string{{"RATE=10"}, {"RATE=10", "NAMESPACES=a,b"}, {"RATE=0.5", "TIMEOUT=1h"}} {
			for _, pinAfter := range []time.Duration{time.Second, 10500 * time.Millisecond, 17 * time.Second} {
				synctest.Test(t, func(t *testing.T) {
					m := simulated.New()
					m.AddPods("a", 289)
					m.AddPods("b", 200)
					s, log := sweeper(t, m, append(settings, "BURST=1")...)
					var last atomic.Int64
					m.Before = func(r memserver.Request) {
						if r.Verb == "delete" && r.Namespace == "a" {
							last.Store(time.Now().UnixNano())
						}
					}
					pinned := time.Now().Add(pinAfter)
					time.AfterFunc(pinAfter, func() { m.Put(f.Namespace("a", f.Annotated(facts.KeepKey, "true"))) })

					summary := command(t, s)

					if late := time.Unix(0, last.Load()).Sub(pinned); late > 15*time.Second {
						t.Errorf("%s %v: it deleted there %v after the pin", name, settings, late)
					}
					addsUp := summary.Skipped == 289-m.DeletedIn("a") && summary.Success
					if !addsUp || m.DeletedIn("b") != 200 || log.Count("changed during the run") != 1 {
						t.Errorf("%s %v: %d went in b, and the summary is %+v", name, settings, m.DeletedIn("b"), summary)
					}
				})
			}
		}
	}
}

func TestWhereTheBrakeCannotReadNothingMoreGoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.AddPods("a", 300)
		s, _ := sweeper(t, m, "RATE=10", "BURST=1")
		var reads atomic.Int32
		m.Intercept = func(_ context.Context, r memserver.Request) error {
			if r.Resource == "namespaces" && reads.Add(1) > 1 {
				return errBroken
			}
			return nil
		}
		if summary := s.Run(t.Context()); summary.Success || summary.Remaining < 150 {
			t.Errorf("the summary is %+v", summary)
		}
	})
}

func TestTheWaitForAnotherWorkersReadMakesNoNamespaceSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		m.Delays["list namespaces"] = 3 * time.Second
		s, _ := sweeper(t, m)
		g := s.newGate(nil)
		g.brake.judged.Store(&map[string]*facts.Namespace{})
		time.Sleep(brakeInterval + time.Second)
		go func() { _ = g.brakes(t.Context(), "a") }()
		synctest.Wait()

		ctx, excused := kube.CountWaits(t.Context())
		_ = g.brakes(ctx, "b")

		if *excused != 3*time.Second {
			t.Errorf("%v of the wait is not held against the namespace", *excused)
		}
	})
}
