package sweep

import (
	"context"
	"errors"
	"time"

	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// maxEventReads bounds how many stuck objects have their events looked up.
const maxEventReads = 25

// ErrNothingRead means that there is no overview to show. The log has the cause.
var ErrNothingRead = errors.New("the cluster could not be read")

// Overview judges all that a run would, and adds it to the overview. It logs each fault, and reports whether there was none.
func (s Sweeper) Overview(signalled context.Context, o *report.Overview) (success bool, err error) {
	ctx, cancel := s.withTimeout(signalled)
	defer cancel()
	began := time.Now()
	journal := report.NewJournal(s.Logger, true, began)
	scope := s.readScope(ctx)
	if s.logFaults(scope, journal); scope.hopeless || (len(scope.Namespaces) == 0 && !journal.Summary().Success) {
		return false, ErrNothingRead
	}

	r, now := s.newReader(scope.Namespaces), s.now(began)
	r.findsStuck, o.Warned, o.NoneCovered = true, s.warnings(ctx), len(scope.Namespaces) == 0
	for read := range r.all(ctx) {
		if s.logFaults(read, journal); read.hopeless {
			break
		}
		plan := policy.Decide(read.Snapshot, s.Config.Settings, now)
		o.Add(plan, policy.Advise(plan, read.Snapshot, s.Config.Settings, now), now)
	}
	if r.first() {
		return false, ErrNothingRead
	}
	if !r.done() && timedOut(ctx) {
		s.Logger.Warn("time ran out", "hint", "raise --timeout or --rate, or look at one namespace with -n")
	}
	success = journal.Summary().Success && signalled.Err() == nil
	o.Incomplete = !success || !r.done()
	return success, nil
}

// warnings returns a function that gives an object's last warning event. Only
// an event says why a Job has no pods, but a release has no right to read one.
func (s Sweeper) warnings(ctx context.Context) func(*policy.Record) string {
	left := maxEventReads
	return func(r *policy.Record) (message string) {
		if left--; left >= 0 {
			var err error
			if message, err = s.Cluster.LastWarning(ctx, r); err != nil {
				left = 0
			}
		}
		return message
	}
}
