package sweep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/survey"
)

// A pin must stop a deletion within 15 s. So a reading can be used for readingLife from its start, which leaves
// deleteTime for the DELETE to arrive. A slower reading can be used for deleteTime from its end, or nothing would be
// deleted at all.
const (
	readingLife = 13 * time.Second
	deleteTime  = 2 * time.Second
)

// errChanged means that something has changed since the object was evaluated, so the object is skipped.
var errChanged = errors.New("changed since it was evaluated")

// A reading is one read of some subjects. Workers that need it while it is in progress wait for it.
type reading struct {
	done chan struct{}
	// These are set before done is closed.
	expires      time.Time
	fingerprints fingerprints
	err          error
}

func (r *reading) hasEnded() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *reading) hasExpired() bool { return r.hasEnded() && hasPassed(r.expires) }

// hasPassed also checks the wall clock, because Go's monotonic clock stops while a laptop sleeps.
func hasPassed(deadline time.Time) bool {
	now := time.Now()
	return now.After(deadline) || now.Round(0).After(deadline.Round(0))
}

// readings caches the recent readings, by the subjects that they cover.
type readings struct {
	mu        sync.Mutex
	bySubject map[Subject]*reading
	// sizes counts the Jobs and pods that were evaluated, in each namespace and in the whole cluster.
	sizes map[Subject]int
	// byNamespace is true where a list of pods or Jobs may not cover the whole cluster.
	byNamespace bool
}

func (rs *readings) count(records []*facts.Record) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, r := range records {
		rs.sizes[Subject{Kind: kindOf(r), Namespace: r.Namespace}]++
		rs.sizes[Subject{Kind: kindOf(r)}]++
	}
}

// find returns a reading that covers the subject and has not expired, or nil. The caller holds the lock.
func (rs *readings) find(s Subject) *reading {
	for _, key := range []Subject{s, {Kind: s.Kind, Namespace: s.Namespace}, {Kind: s.Kind}} {
		if r := rs.bySubject[key]; r != nil && !r.hasExpired() {
			return r
		}
	}
	return nil
}

// recheck verifies the premises of a deletion. It runs before each attempt at the DELETE, after the wait for a token.
func (g *gate) recheck(ctx context.Context, d *deletion) error {
	for premises := d.Premises; ; {
		// A premise for which this call has waited is not read again, or two slow reads could take turns for ever.
		var others []premise
		for _, p := range premises {
			switch known, err := g.checkCached(p); {
			case err != nil:
				return err
			case known:
				others = append(others, p)
			default:
				if err := g.reread(ctx, p); err != nil {
					return err
				}
			}
		}
		if err := g.rereadUnstartedPods(ctx, d); err != nil {
			return err
		}
		if !slices.ContainsFunc(others, g.isUnknown) {
			return nil
		}
		premises = others
	}
}

// checkAllCached checks the premises against cached readings only. It sends no request, so an object can be skipped
// without using a token.
func (g *gate) checkAllCached(d *deletion) error {
	for _, p := range d.Premises {
		if _, err := g.checkCached(p); err != nil {
			return err
		}
	}
	return nil
}

// checkCached checks a premise against a recent reading, if there is one.
func (g *gate) checkCached(p premise) (known bool, err error) {
	if !hasPassed(g.began.Add(readingLife)) { // The survey itself is recent enough.
		return true, nil
	}
	g.readings.mu.Lock()
	r := g.readings.find(p.Subject)
	g.readings.mu.Unlock()
	if r == nil || !r.hasEnded() || errors.Is(r.err, errClusterListFailed) {
		return false, nil
	}
	return true, g.compare(p, r)
}

func (g *gate) isUnknown(p premise) bool {
	known, err := g.checkCached(p)
	return !known || err != nil
}

// reread checks a premise against a new reading, or against one that another worker has begun.
func (g *gate) reread(ctx context.Context, p premise) error {
	r, request := g.joinOrBegin(p)
	if request != nil {
		g.performLookup(ctx, request, r)
	} else {
		began := time.Now()
		<-r.done
		kube.CountWait(ctx, began) // Waiting for another worker does not make a namespace count as slow.
	}
	if errors.Is(r.err, errClusterListFailed) {
		return g.reread(ctx, p)
	}
	return g.compare(p, r)
}

// joinOrBegin returns the reading that covers a premise. If that reading is new, it also returns the lookup that the
// caller must perform.
func (g *gate) joinOrBegin(p premise) (*reading, *lookup) {
	g.readings.mu.Lock()
	defer g.readings.mu.Unlock()
	if r := g.readings.find(p.Subject); r != nil {
		return r, nil
	}
	maps.DeleteFunc(g.readings.bySubject, func(_ Subject, r *reading) bool { return r.hasExpired() })
	r, request := &reading{done: make(chan struct{})}, g.lookupFor(p)
	for _, s := range request.covers {
		g.readings.bySubject[s] = r
	}
	return r, request
}

// errClusterListFailed means that a cluster-wide list has failed. Each namespace is then listed separately.
var errClusterListFailed = errors.New("the list of all namespaces failed")

func (g *gate) performLookup(ctx context.Context, request *lookup, r *reading) {
	defer close(r.done)
	began := time.Now()
	r.fingerprints, r.err = g.fetch(ctx, request)
	r.expires = facts.Later(began.Add(readingLife), time.Now().Add(deleteTime))
	switch {
	case r.err == nil, errors.Is(r.err, kube.ErrUnusable): // ErrUnusable ends the command.
	case errors.Is(r.err, kube.ErrNoTime):
		r.err = kube.ErrNotSent
	case request.kind != aNamespace && request.where.Namespace == kube.AllNamespaces:
		g.readings.mu.Lock()
		defer g.readings.mu.Unlock()
		g.readings.byNamespace = true
		r.err, r.expires = errClusterListFailed, time.Time{}
	default:
		failure := survey.Failure{Namespace: request.where.Namespace, Err: r.err}
		g.journal.Read(survey.Findings{Gaps: survey.Gaps{Failures: []survey.Failure{failure}}})
		r.err = kube.ErrNotSent // the object remains for the next run
	}
}

// rereadUnstartedPods shares its reading with no other DELETE, because a pod can start at any moment,
// and the resourceVersion of its Job does not change when it does.
func (g *gate) rereadUnstartedPods(ctx context.Context, d *deletion) error {
	if d.UnstartedPods == nil {
		return nil
	}
	r := &reading{done: make(chan struct{})}
	g.performLookup(ctx, podsLookup([]premise{*d.UnstartedPods}), r)
	return g.compare(*d.UnstartedPods, r)
}

func (g *gate) compare(p premise, r *reading) error {
	if r.err == nil && r.fingerprints.of(p.Namespace, p.UID) != p.Fingerprint {
		g.journal.Changed("changed during the run", p.Namespace)
		return errChanged
	}
	return r.err
}
