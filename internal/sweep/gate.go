package sweep

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/fairqueue"
	"pod-cleanup/internal/history"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
)

// maxWorkers is enough to keep an API server busy. The token bucket sets the pace.
const maxWorkers = 16

// Every DELETE goes through a gate. It queues the due objects, divides the workers among namespaces, and records each
// result.
type gate struct {
	Sweeper
	journal *report.Journal
	due     *store.Lanes[deletion]
	queue   *fairqueue.Queue[*deletion]
	packer  *store.Packer[history.Object]
	noRoom  error
	// survey is the query that read the objects. began is a time before its first read.
	survey   survey.Query
	keys     facts.Keys
	began    time.Time
	readings readings
	// stillDue, if set, is called before each deletion. The object is skipped if it returns false.
	stillDue func(*deletion) bool
}

// logStart writes the first record of the log.
func (s Sweeper) logStart() {
	s.Logger.Info("started", "context", s.Cluster, "server", s.Server(), "dryRun", s.Config.DryRun, "version", s.Version)
}

// newGate logs the notices about the settings, and returns a gate with nothing queued.
func (s Sweeper) newGate(query survey.Query) *gate {
	for _, notice := range s.Notices {
		s.Logger.Warn("check the settings", "hint", notice)
	}
	g := &gate{Sweeper: s, journal: report.NewJournal(s.Logger, s.Version, s.Config.DryRun), began: time.Now()}
	g.due, g.packer = store.NewLanes[deletion](s.Room), store.NewPacker[history.Object]()
	g.survey, g.keys = query, query.Keys()
	g.readings = readings{bySubject: map[Subject]*reading{}, sizes: map[Subject]int{}, byNamespace: query.ByName()}
	g.queue = fairqueue.NewQueue[*deletion](cmp.Or(s.Config.MaxDeletions, math.MaxInt), g.journal.Progress)
	g.queue.Weigh, g.queue.MaxWeight = (*deletion).size, s.Room.Batch.Bytes/4
	return g
}

// addPlan records the decisions about one batch, and stores its due objects until releaseToWorkers is called. Objects
// that there is no room for are left for the next run.
func (g *gate) addPlan(plan *policy.Plan, counts func(*policy.Decision) bool) {
	g.journal.Planned(plan, counts)
	g.readings.count(plan.Records)
	for _, due := range fairqueue.ByNamespace(plan.ToDelete, func(v *policy.Decision) string { return v.Namespace }) {
		namespace := namespacePremise(plan.Namespaces[due[0].Namespace])
		err := g.due.Add(due[0].Namespace, len(due), func(i int) *deletion { return g.deletionOf(due[i], namespace) })
		if g.noRoom == nil {
			g.noRoom = err
		}
	}
}

// releaseToWorkers queues everything that addPlan has stored, so that the workers can delete it.
func (g *gate) releaseToWorkers() { g.queue.Add(g.due.Take()) }

func (g *gate) recordFindings(found survey.Findings) {
	if found.NoRoom == nil {
		found.NoRoom = g.noRoom
	}
	g.journal.Read(found)
}

// deleteAll deletes the queued objects until none is left or ctx ends. It returns an error only if the API server or
// the temporary file can't be used any more.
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
	if err := g.checkAllCached(d); err != nil {
		return err
	}
	if g.Config.DryRun {
		return nil
	}
	return g.Client.Delete(ctx, d.Version, func(ctx context.Context) error { return g.recheck(ctx, d) })
}

func (g *gate) record(d *deletion, err error) {
	switch {
	case err == nil:
		g.journal.Deleted(d.Object, g.packer.Unpack(d.Dependents))
	case errors.Is(err, kube.ErrUnconfirmed):
		g.journal.Unconfirmed(d.Object, err)
	case errors.Is(err, kube.ErrNotSent): // it remains for the next run
	case kube.IsNotFoundOrConflict(err), errors.Is(err, errChanged):
		g.journal.Skipped(d.Object)
	case errors.Is(err, kube.ErrRefused):
		g.journal.Refused(d.Object, err)
	default:
		g.journal.DeleteFailed(d.Object, err)
	}
}

// explainStop logs why deleting stopped early, if it did. Pass it the context and the result of deleteAll.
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
