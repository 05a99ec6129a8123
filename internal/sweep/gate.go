package sweep

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
	"pod-cleanup/internal/turns"
)

// maxWorkers is enough to keep an API server busy. The token bucket sets the pace.
const maxWorkers = 16

// A gate is what every DELETE passes. It holds what is due, gives the namespaces turns, and records each outcome.
type gate struct {
	Sweeper
	journal *report.Journal
	due     *store.Lanes[deletion]
	queue   *turns.Queue[*deletion]
	packer  *store.Packer[history.Object]
	noRoom  error
	// survey is the query by which the objects are judged, and began the time before any of its reads.
	survey   survey.Query
	keys     facts.Keys
	began    time.Time
	readings readings
	// stillDue, if set, has the last word on each object.
	stillDue func(*deletion) bool
}

// newGate takes a function that stands in for the records of deletions, or nil.
func (s Sweeper) newGate(query survey.Query, done func()) *gate {
	if done == nil {
		s.Logger.Info("started", "context", s.Cluster, "server", s.Server(), "dryRun", s.Config.DryRun, "version", s.Version)
	}
	for _, notice := range s.Notices {
		s.Logger.Warn("check the settings", "hint", notice)
	}
	g := &gate{Sweeper: s, journal: report.NewJournal(s.Logger, s.Version, s.Config.DryRun), began: time.Now()}
	g.due, g.packer = store.NewLanes[deletion](s.Room), store.NewPacker[history.Object]()
	g.survey, g.keys = query, query.Keys()
	g.readings = readings{bySubject: map[Subject]*reading{}, sizes: map[Subject]int{}, byNamespace: query.ByName()}
	g.journal.Done = done
	g.queue = turns.NewQueue[*deletion](cmp.Or(s.Config.MaxDeletions, math.MaxInt), g.journal.Progress)
	g.queue.Weigh, g.queue.MaxWeight = (*deletion).size, s.Room.Share.Bytes/4
	return g
}

// hold takes the plan of one share. What there is no room for remains for the next run.
func (g *gate) hold(plan *policy.Plan, counts func(*policy.Verdict) bool) {
	g.journal.Planned(plan, counts)
	g.readings.count(plan.Records)
	for _, due := range turns.ByNamespace(plan.Due, func(v *policy.Verdict) string { return v.Namespace }) {
		namespace := namespacePremise(plan.Namespaces[due[0].Namespace])
		err := g.due.Add(due[0].Namespace, len(due), func(i int) *deletion { return g.deletionOf(due[i], namespace) })
		g.noRoom = cmp.Or(g.noRoom, err)
	}
}

// admit lets the workers have all that is held.
func (g *gate) admit() { g.queue.Add(g.due.Take()) }

func (g *gate) read(found survey.Findings) {
	found.NoRoom = cmp.Or(found.NoRoom, g.noRoom)
	g.journal.Read(found)
}

// deleteAll stops when ctx ends. It returns an error only where the server or the file can't be used any more.
func (g *gate) deleteAll(ctx context.Context) error {
	workers := maxWorkers
	if g.Config.DryRun {
		workers = 1 // so that the log has the plan's order
	}
	return g.queue.Work(ctx, workers, func(ctx context.Context, d *deletion) (counts bool, fatal error) {
		err := g.deleteOne(ctx, d)
		g.record(d, err)
		counts = err == nil || errors.Is(err, kube.ErrUnconfirmed)
		if errors.Is(err, kube.ErrUnusable) && !errors.Is(err, kube.ErrNotSent) {
			return counts, err
		}
		return counts, nil
	})
}

func (g *gate) deleteOne(ctx context.Context, d *deletion) error {
	if g.stillDue != nil && !g.stillDue(d) {
		g.journal.Changed("changed since the question", d.Object.Namespace)
		return errChanged
	}
	if err := g.recallAll(d); err != nil || g.Config.DryRun {
		return err
	}
	return g.Client.Delete(ctx, d.Version, func(ctx context.Context) error { return g.recheck(ctx, d) })
}

func (g *gate) record(d *deletion, err error) {
	switch {
	case err == nil:
		g.journal.Deleted(d.Object, g.packer.Unpack(d.Takes))
	case errors.Is(err, kube.ErrUnconfirmed):
		g.journal.Unconfirmed(d.Object, err)
	case errors.Is(err, kube.ErrNotSent): // it remains for the next run
	case errors.Is(err, kube.ErrGone), errors.Is(err, errChanged):
		g.journal.Skipped(d.Object)
	case errors.Is(err, kube.ErrRefused):
		g.journal.Refused(d.Object, err)
	default:
		g.journal.DeleteFailed(d.Object, err)
	}
}

// explainStop takes what deleteAll was given and has returned.
func (g *gate) explainStop(ctx context.Context, err error) {
	switch {
	case err != nil:
		g.journal.Error("stopped", err)
	case g.queue.ReachedLimit():
		g.journal.Stopped("maxDeletions")
	case errors.Is(context.Cause(ctx), config.ErrTimeout):
		g.journal.Stopped("timeout")
	}
}
