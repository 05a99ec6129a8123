package sweep

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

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
	return s.Delete(t.Context(), DeleteOptions{
		Selection: selection.Selection{Kind: new(facts.Pod)},
		Show:      func(survey.Batch, *policy.Plan) {},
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
						t.Errorf("%s %v: %d were deleted in b, and the summary is %+v", name, settings, m.DeletedIn("b"), summary)
					}
				})
			}
		}
	}
}

func TestNothingMoreIsDeletedWhereTheNamespacesCannotBeReadAgain(t *testing.T) {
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
		g := s.newGate(s.query())
		time.Sleep(readingLife + time.Second)
		go func() { _ = g.reread(t.Context(), namespacePremise(&facts.Namespace{Name: "a"})) }()
		synctest.Wait()

		ctx, excused := kube.CountWaits(t.Context())
		_ = g.reread(ctx, namespacePremise(&facts.Namespace{Name: "b"}))

		if *excused != 3*time.Second {
			t.Errorf("%v of the wait is not counted against the namespace", *excused)
		}
	})
}

// lastDelete records when the last DELETE in a namespace arrives.
func lastDelete(m *simulated.Cluster, namespace string) func() time.Time {
	var last atomic.Int64
	next := m.Intercept
	m.Intercept = func(ctx context.Context, r memserver.Request) error {
		err := next(ctx, r)
		if err == nil && r.Verb == "delete" && r.Namespace == namespace {
			last.Store(time.Now().UnixNano())
		}
		return err
	}
	return func() time.Time { return time.Unix(0, last.Load()) }
}

// answerLate makes the lists of a resource show the cluster as it was when the request arrived, as a slow server does.
func answerLate(m *simulated.Cluster, resource string, delay time.Duration) {
	m.After = func(r memserver.Request) {
		if r.Verb == "list" && r.Resource == resource {
			time.Sleep(delay)
		}
	}
}

func TestAPinOnANamespaceTakes15SecondsOnAStrugglingServerToo(t *testing.T) {
	for name, struggle := range map[string]func(*simulated.Cluster){
		"slow lists of namespaces": func(m *simulated.Cluster) { answerLate(m, "namespaces", 8*time.Second) },
		"429 for two DELETEs in three": func(m *simulated.Cluster) {
			var requests atomic.Int32
			m.Intercept = func(_ context.Context, r memserver.Request) error {
				if r.Verb == "delete" && requests.Add(1)%3 > 0 {
					return memserver.Status(http.StatusTooManyRequests, "busy")
				}
				return nil
			}
		},
	} {
		for pinAfter := 9 * time.Second; pinAfter < 40*time.Second; pinAfter += 2500 * time.Millisecond {
			synctest.Test(t, func(t *testing.T) {
				m := simulated.New()
				m.AddPods("a", 400)
				struggle(m)
				last, pinned := lastDelete(m, "a"), time.Now().Add(pinAfter)
				time.AfterFunc(pinAfter, func() { m.Put(f.Namespace("a", f.Annotated(facts.KeepKey, "true"))) })
				s, _ := sweeper(t, m, "RATE=5", "BURST=1")

				summary := s.Run(t.Context())

				if late := last().Sub(pinned); late > 15*time.Second || summary.Skipped == 0 {
					t.Errorf("%s: it deleted %v after the pin, and skipped %d", name, late, summary.Skipped)
				}
			})
		}
	}
}

func TestAJobStaysIfItsPodStartsDuringAnyWait(t *testing.T) {
	for name, slow := range map[string]string{"for a token": "", "for the namespaces": "namespaces"} {
		for startAfter := 2 * time.Second; startAfter < 40*time.Second; startAfter += 1700 * time.Millisecond {
			synctest.Test(t, func(t *testing.T) {
				m := simulated.New()
				pods := addUnstartedJobs(m, 60)
				answerLate(m, slow, 5*time.Second)
				last, started := lastDelete(m, "a"), time.Now().Add(startAfter)
				time.AfterFunc(startAfter, func() {
					for _, pod := range pods {
						pod.Status = f.Pod("a", "pod", f.Running, time.Now()).Status
						m.Put(pod)
					}
				})
				s, _ := sweeper(t, m, "RATE=2.1", "BURST=1", "JOBS_PENDING_TTL=1h")

				s.Run(t.Context())

				if last().After(started) || (startAfter > 20*time.Second && len(m.Deleted()) == 0) {
					t.Errorf("%s: %d were deleted, the last %v after the start", name, len(m.Deleted()), last().Sub(started))
				}
			})
		}
	}
}

func addUnstartedJobs(m *simulated.Cluster, n int) (pods []*corev1.Pod) {
	for i := range n {
		job := f.Job("a", fmt.Sprint("job", i), f.Active, f.Ago(f.Day))
		m.Add(job)
		pod := f.Pod("a", fmt.Sprint("pod", i), f.NoImage, f.Ago(f.Day), podOf(job)...)
		pod.CreationTimestamp.Time = f.Ago(f.Day)
		m.Add(pod)
		pods = append(pods, pod)
	}
	return pods
}
