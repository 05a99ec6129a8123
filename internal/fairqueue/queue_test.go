package fairqueue

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// laneOf returns a lane with the items NAMESPACE1, NAMESPACE2 and so on.
func laneOf(namespace string, n int) Lane[string] {
	taken := 0
	return Lane[string]{Len: n, Next: func() (string, error) {
		taken++
		return fmt.Sprint(namespace, taken), nil
	}}
}

func closedQueue(limit int, lanes ...Lane[string]) *Queue[string] {
	q := NewQueue[string](limit, func(int, int, time.Duration) {})
	q.Add(lanes)
	q.Close()
	return q
}

// work returns the items in the order in which they were finished.
func work(t *testing.T, q *Queue[string], workers int, do func(item string) (counts bool)) (finished []string) {
	t.Helper()
	var mu sync.Mutex
	err := q.Work(t.Context(), workers, func(_ context.Context, item string) (bool, error) {
		counts := do(item)
		mu.Lock()
		defer mu.Unlock()
		finished = append(finished, item)
		return counts, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return finished
}

func always(string) bool { return true }

func wantItems(t *testing.T, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want [%s]", got, want)
	}
}

func TestNamespacesTakeTurns(t *testing.T) {
	q := closedQueue(math.MaxInt, laneOf("a", 4), laneOf("empty", 0), laneOf("b", 1), laneOf("c", 2))
	wantItems(t, work(t, q, 1, always), "a1 b1 c1 a2 c2 a3 a4")
	if q.ReachedLimit() {
		t.Error("a queue with no limit says that it has reached it")
	}
}

func TestTheLimitIsDividedEquallyHoweverFastANamespaceIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := closedQueue(4, laneOf("slow", 9), laneOf("quick", 9))
		finished := work(t, q, 3, func(item string) bool {
			if strings.HasPrefix(item, "slow") {
				time.Sleep(time.Minute)
			}
			return true
		})
		slices.Sort(finished)
		wantItems(t, finished, "quick1 quick2 slow1 slow2")
		if !q.ReachedLimit() {
			t.Error("the queue does not say that it has reached its limit")
		}
	})
}

func TestAnItemThatDoesNotCountAdmitsAnother(t *testing.T) {
	q := closedQueue(2, laneOf("a", 9))
	wantItems(t, work(t, q, 1, func(item string) bool { return item != "a2" }), "a1 a2 a3")
}

func TestASlowNamespaceGetsFewWorkersWhileOthersHaveWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slowItem, quickItems = 2 * time.Second, 600
		var mu sync.Mutex
		began, quickLeft, inFlight, most := time.Now(), quickItems, 0, 0
		work(t, closedQueue(math.MaxInt, laneOf("slow", 100), laneOf("quick", quickItems)), 8, func(item string) bool {
			duration, slow := 100*time.Millisecond, 0
			if strings.HasPrefix(item, "slow") {
				duration, slow = slowItem, 1
			}
			mu.Lock()
			inFlight += slow
			quickLeft -= 1 - slow
			isKnownToBeSlow := time.Since(began) > 2*slowItem
			if isKnownToBeSlow && quickLeft > 8 {
				most = max(most, inFlight)
			}
			mu.Unlock()
			time.Sleep(duration)
			mu.Lock()
			defer mu.Unlock()
			inFlight -= slow
			return true
		})
		if most != maxSlow {
			t.Errorf("the slow namespace had up to %d workers, want %d", most, maxSlow)
		}
	})
}

func TestALargeBacklogKeepsMostWorkersBesideSlowNamespaces(t *testing.T) {
	const workers, quickItems, quickItem = 16, 10_000, 500 * time.Millisecond
	const alone = quickItems / workers * quickItem
	for _, slowNamespaces := range []int{1, 20} {
		synctest.Test(t, func(t *testing.T) {
			lanes := []Lane[string]{laneOf("quick", quickItems)}
			for range slowNamespaces {
				lanes = append(lanes, laneOf("slow", 200))
			}
			began := time.Now()
			var quickTook time.Duration
			lastQuick := fmt.Sprint("quick", quickItems)
			finished := work(t, closedQueue(math.MaxInt, lanes...), workers, func(item string) bool {
				if strings.HasPrefix(item, "slow") {
					time.Sleep(10 * time.Second)
					return true
				}
				time.Sleep(quickItem)
				if item == lastQuick {
					quickTook = time.Since(began)
				}
				return true
			})
			slowMeanwhile := slices.Index(finished, lastQuick) - quickItems
			if quickTook > alone*5/4 || slowMeanwhile < 50 {
				t.Errorf("beside %d slow namespaces the backlog took %v, against %v alone, and %d slow items finished",
					slowNamespaces, quickTook, alone, slowMeanwhile)
			}
		})
	}
}

// A namespace is known to be slow only once one of its items has finished.
func TestANamespaceWhoseItemsHangDoesNotCollectTheWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := closedQueue(math.MaxInt, laneOf("hangs", 20), laneOf("quick", 20))
		finished := work(t, q, 4, func(item string) bool {
			if strings.HasPrefix(item, "hangs") {
				time.Sleep(time.Hour)
			}
			time.Sleep(100 * time.Millisecond)
			return true
		})
		if slices.ContainsFunc(finished[:20], func(item string) bool { return strings.HasPrefix(item, "hangs") }) {
			t.Errorf("quick items waited for those that hang: %v", finished)
		}
	})
}

func TestNoItemStartsWhileThoseInProgressAreTooHeavy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := closedQueue(math.MaxInt, laneOf("a", 6))
		q.Weigh, q.MaxWeight = func(string) int { return 10 }, 15
		began := time.Now()
		work(t, q, 6, func(string) bool {
			time.Sleep(time.Second)
			return true
		})
		if took := time.Since(began); took != 3*time.Second {
			t.Errorf("six items of one second took %v, want 3s: two at a time", took)
		}
	})
}

func TestWorkersWaitForMoreUntilTheQueueIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue[string](math.MaxInt, func(int, int, time.Duration) {})
		time.AfterFunc(time.Minute, func() {
			q.Add([]Lane[string]{laneOf("late", 2)})
			q.Close()
		})
		wantItems(t, work(t, q, 1, always), "late1 late2")
	})
}

func TestALaneThatIsAddedLaterGetsWhatIsLeftOfTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue[string](5, func(int, int, time.Duration) {})
		q.Add([]Lane[string]{laneOf("early", 3)})
		time.AfterFunc(time.Minute, func() {
			q.Add([]Lane[string]{laneOf("late", 3)})
			q.Close()
		})
		wantItems(t, work(t, q, 1, always), "early1 early2 early3 late1 late2")
	})
}

func TestProgressIsReportedEveryTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reports []string
		q := closedQueue(math.MaxInt, laneOf("a", 8))
		q.Progress = func(done, total int, elapsed time.Duration) {
			reports = append(reports, fmt.Sprintf("%v:%d/%d", elapsed, done, total))
		}
		work(t, q, 1, func(string) bool {
			time.Sleep(3 * time.Second)
			return true
		})
		wantItems(t, reports, "10s:3/8 20s:6/8")
	})
}

func TestAnErrorStopsTheWork(t *testing.T) {
	errFatal, calls := errors.New("fatal"), 0
	err := closedQueue(math.MaxInt, laneOf("a", 9)).Work(t.Context(), 1, func(context.Context, string) (bool, error) {
		calls++
		return false, errFatal
	})
	if !errors.Is(err, errFatal) || calls != 1 {
		t.Errorf("got %v after %d items, want the error of the first item", err, calls)
	}
}

func TestUpcomingShowsTheNextItemsWithoutTakingThem(t *testing.T) {
	q := closedQueue(math.MaxInt, laneOf("a", 3), laneOf("b", 1))
	wantItems(t, q.Upcoming(3), "a1 b1 a2")
	wantItems(t, q.Upcoming(99), "a1 b1 a2 a3")
	wantItems(t, work(t, q, 1, always), "a1 b1 a2 a3")
}
