// Package survey reads the cluster for every command. It lists pods and Jobs once, puts them in a store, and passes
// them to the caller in batches. Each batch fits in memory and consists of whole families. This package never deletes.
package survey

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/fairqueue"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/store"
)

// Reader is a connection to a cluster, with the memory and time that a command may use to read it.
type Reader struct {
	*kube.Reader
	Room    store.Room
	Timeout time.Duration
	// Logger gets a progress record every ten seconds.
	Logger *slog.Logger
	// Progress, if set, is called several times a second instead of logging. Ended is called once after the last call.
	Progress func(objects int)
	Ended    func()
}

// Query says which namespaces to read, which settings will be evaluated, and which objects the user has selected.
type Query struct {
	// Where selects the namespaces to read. A namespace is read if any of the scopes covers it.
	Where []policy.Scope
	// Settings say which labels to keep, and which owners and quotas to read. diff has two sets.
	Settings []*policy.Settings
	// OtherScopes have further selectors whose labels and fields must be kept.
	OtherScopes []policy.Scope
	// Selection chooses objects. With OnlyFinished, it chooses none that is unfinished.
	Selection    selection.Selection
	OnlyFinished bool
	// RunningPods keeps the selected pods that simply run. Without it, only those that the selection names are kept.
	RunningPods bool
	// OwnersOfChosen reads only the owners that can affect the decision about a selected object.
	OwnersOfChosen bool
	// Quotas reads ResourceQuotas even if no setting needs them, provided that the user has permission.
	Quotas bool
	// DeferUnfinished lists finished pods first, and unfinished pods only in namespaces where something may be deleted.
	// Scheduled runs use it, to reduce the load on the API server.
	DeferUnfinished bool

	// OnOutOfScope, if set, is called for each listed object in a namespace that the query does not cover. These
	// objects are not stored, so they use no memory.
	OnOutOfScope func(*facts.Record)
	// OnIdle, if set, is called when no further batch is ready. More batches follow only if some lists are slow.
	OnIdle func()
}

// A Batch is a set of whole families that fits in memory. Its records are sorted by namespace and name.
type Batch struct {
	policy.Snapshot
	Chosen func(*facts.Record) bool
	// ReadOwners reads more owners, only to add detail to the output. A failed read does not make the survey
	// incomplete.
	ReadOwners func([]facts.OwnerRef)
}

type surveyor struct {
	Reader
	Query
	keys    facts.Keys
	store   *store.Store
	tracker *selection.Tracker
	seen    atomic.Int64
	// ownersDeadline limits the reading of owners to half of the remaining time, so that the rest is left for deleting.
	ownersDeadline time.Time

	mu sync.Mutex
	Findings
	versions    map[string]string // the resourceVersion of each list of pods, by namespace
	failedKinds map[kindInNamespace]error
	reported    map[kindInNamespace]bool
}

// roomForRecords returns the memory that is left for records, after namespaces and owners have been allowed for.
func (s *surveyor) roomForRecords() store.Room {
	const namespaceSize = 1200 // in bytes, with its lane and its counts
	room, bytes := s.Room, s.Room.Batch.Bytes
	if slices.ContainsFunc(s.Settings, (*policy.Settings).AwaitsOwners) {
		bytes -= bytes / 4
	}
	forNamespaces := len(s.Namespaces.Covered) * namespaceSize
	room.Batch.Bytes = max(bytes-forNamespaces, bytes/4)
	return room
}

// clockMargin allows for rounding: an object's timestamps and the server's Date header only have whole seconds.
const clockMargin = 2 * time.Second

// Survey reads the cluster, and calls visit for each batch until none is left or ctx ends.
func Survey(ctx context.Context, reader Reader, query Query, visit func(Batch)) Findings {
	s := &surveyor{
		Reader:      reader,
		Query:       query,
		keys:        query.Keys(),
		tracker:     selection.NewTracker(query.Selection),
		versions:    map[string]string{},
		failedKinds: map[kindInNamespace]error{},
		reported:    map[kindInNamespace]bool{},
		Findings:    Findings{Gaps: Gaps{Unevaluated: map[string]int{}}, OwnerKinds: config.SeenKinds{}},
	}
	began := time.Now()
	s.Namespaces = ReadNamespaces(ctx, s.Reader.Reader, query)
	s.Failures = s.Namespaces.Failures
	s.Namespaces.NoneMatch = len(s.Namespaces.Covered)+len(s.Namespaces.NotFound)+len(s.Failures) == 0
	s.store = store.New(s.roomForRecords())
	s.Now = evaluationTime(began, s.FirstAnswer())

	stopProgress := s.showProgress()
	for listed := range s.inGroups(ctx, s.firstLists(), maxLists, nil) {
		tasks, complete := s.secondLists(listed)
		for ready := range s.inGroups(ctx, tasks, maxSecondLists, complete) {
			s.visitBatches(ctx, ready, visit)
		}
	}
	stopProgress()
	s.Cut, s.NoRoom, s.FileBytes = context.Cause(ctx), s.store.NoRoom(), s.Room.File.Size()
	s.Misses, s.Unseen = s.tracker.Misses(), s.tracker.MissingNames()
	s.Warnings = config.Warnings(s.Settings[len(s.Settings)-1], s.OwnerKinds)
	return s.Findings
}

// evaluationTime returns a time that is before the first list of pods, by our clock and by the API server's. So a Job
// that finished after that list is not due, and its deletion can't remove a pinned pod that the list lacks.
// serverTime is zero if the server did not send a Date header.
func evaluationTime(began, serverTime time.Time) time.Time {
	earliest := began
	if !serverTime.IsZero() && serverTime.Before(began) {
		earliest = serverTime
	}
	return earliest.Add(-clockMargin).UTC()
}

// Keys lists the labels and fields that the records keep.
func (q Query) Keys() facts.Keys {
	scopes := slices.Concat(q.Where, q.OtherScopes, []policy.Scope{q.Selection.Scope()})
	for _, settings := range q.Settings {
		scopes = append(scopes, settings.Scopes()...)
		for _, release := range settings.ReleaseScopes {
			scopes = append(scopes, release.Scope)
		}
	}
	return policy.KeysOf(scopes)
}

func (s *surveyor) showProgress() (stop func()) {
	if s.Progress != nil {
		stop := fairqueue.Every(time.Second/4, func() { s.Progress(int(s.seen.Load())) })
		return func() {
			stop()
			s.Ended()
		}
	}
	return fairqueue.Every(fairqueue.ProgressInterval, func() { s.Logger.Info("reading", "objects", s.seen.Load()) })
}

// visitBatches divides namespaces that are completely listed into batches, and calls visit for each.
func (s *surveyor) visitBatches(ctx context.Context, names []string, visit func(Batch)) {
	s.ownersDeadline = time.Time{}
	batches, err := s.store.Batches(names)
	s.fail(kube.AllNamespaces, err)
	evaluated := map[string]int{}
	for i := 0; i < len(batches) && ctx.Err() == nil; i++ {
		switch snapshot, err := s.read(batches[i]); {
		case errors.Is(err, store.ErrTooLarge):
			s.fail(snapshot.Records[0].Namespace, err)
		case err != nil:
			s.fail(kube.AllNamespaces, err)
		default:
			for _, r := range snapshot.Records {
				evaluated[r.Namespace]++
			}
			visit(s.batchOf(ctx, snapshot))
		}
	}
	for _, name := range names {
		listed := s.store.Forget(name)
		s.Listed += listed
		if listed > evaluated[name] {
			s.Unevaluated[name] = listed - evaluated[name]
		}
	}
	s.Read += len(names)
	if s.OnIdle != nil {
		s.OnIdle()
	}
}

func (s *surveyor) read(batch store.Batch) (policy.Snapshot, error) {
	records, partial, err := s.store.Read(batch)
	slices.SortFunc(records, func(a, b *facts.Record) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return policy.Snapshot{
		Now: s.Now, Records: records, Namespaces: s.Namespaces.Covered, Partial: partial, OwnerStatuses: ownerStatuses{},
	}, err
}

// batchOf applies the selection to a snapshot, and reads the owners that the filter and the settings need.
func (s *surveyor) batchOf(ctx context.Context, snapshot policy.Snapshot) Batch {
	chosen := s.choose(ctx, snapshot.Records)
	needed := func(r *facts.Record) bool { return !s.OwnersOfChosen || chosen(r) }
	for _, settings := range s.Settings {
		if settings.AwaitsOwners() {
			s.readOwners(ctx, policy.Link(snapshot, settings).OwnersToRead(needed), snapshot.OwnerStatuses, true)
		}
	}
	s.noteKinds(snapshot)
	readOptional := func(owners []facts.OwnerRef) { s.readOwners(ctx, owners, snapshot.OwnerStatuses, false) }
	return Batch{Snapshot: snapshot, Chosen: chosen, ReadOwners: readOptional}
}

// maxOwnerKinds limits how many kinds are recorded, because an ownerReference can have any text as its kind.
const maxOwnerKinds = 1000

func (s *surveyor) noteKinds(snapshot policy.Snapshot) {
	for _, r := range snapshot.Records {
		for _, o := range r.Owners {
			status := snapshot.OwnerStatuses[facts.OwnerRef{Namespace: r.Namespace, Owner: o}]
			if state, known := s.OwnerKinds[o.Kind]; known || len(s.OwnerKinds) < maxOwnerKinds {
				s.OwnerKinds[o.Kind] = max(state, status.State)
			}
		}
	}
}

// fail records a read that has failed permanently. It does nothing if err is nil.
func (s *surveyor) fail(namespace string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.Failures = append(s.Failures, Failure{namespace, err})
	}
}

func sorted[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }
