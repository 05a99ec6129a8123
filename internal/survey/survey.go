// Package survey is the one read that every command makes. It lists pods and Jobs once, holds them in a store, and
// hands them out in shares: parts that fit the memory and are made of whole families. Nothing here can delete.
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
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/turns"
)

// Reader is a cluster, and the room and time that a command has for it.
type Reader struct {
	*kube.Reader
	Room    store.Room
	Timeout time.Duration
	// Logger is told every ten seconds how far the read has come.
	Logger *slog.Logger
	// Progress, if set, is told several times a second instead, and Ended once after that.
	Progress func(objects int)
	Ended    func()
}

// Query says where to look, by which settings the shares will be judged, and what is chosen.
type Query struct {
	// Where has the namespaces to read: those that any of the scopes covers.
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
	// OwnersOfChosen reads only the owners that bear on what is chosen.
	OwnersOfChosen bool
	// Quotas reads them even if no setting needs them, where the user may.
	Quotas bool
	// Frugal lists unfinished pods only where something may go. It is for a run, which comes again and again.
	Frugal bool

	// PassOver, if set, gets each listed record of the other namespaces. None is held, so they cost no memory.
	PassOver func(*facts.Record)
	// Paused, if set, is called when no further share is ready. More follow only where some lists are slow.
	Paused func()
}

// A Share is whole families, by namespace and name, and no more of them than fit the memory.
type Share struct {
	policy.Snapshot
	Chosen func(*facts.Record) bool
	// ReadOwners reads further owners, as a detail. No failure of those counts.
	ReadOwners func([]facts.OwnerRef)
}

type surveyor struct {
	Reader
	Query
	keys    facts.Keys
	store   *store.Store
	tracker *selection.Tracker
	seen    atomic.Int64
	// ownersDeadline leaves half of a batch's time for deleting what its owners let go.
	ownersDeadline time.Time

	mu sync.Mutex
	Findings
	versions    map[string]string // at which each list of pods began
	failedKinds map[kindInNamespace]error
	reported    map[kindInNamespace]bool
}

// roomForRecords leaves room for the namespaces, and for the owners that are read.
func (s *surveyor) roomForRecords() store.Room {
	const namespaceSize = 1200 // in bytes, with its lane and its counts
	room, bytes := s.Room, s.Room.Share.Bytes
	if slices.ContainsFunc(s.Settings, (*policy.Settings).AwaitsOwners) {
		bytes -= bytes / 4
	}
	room.Share.Bytes = max(bytes-len(s.Namespaces.Covered)*namespaceSize, bytes/4)
	return room
}

// clockMargin covers the API's whole seconds, in an object's times and in the server's Date.
const clockMargin = 2 * time.Second

// Survey reads, and visits every share until none is left or ctx ends.
func Survey(ctx context.Context, reader Reader, query Query, visit func(Share)) Findings {
	s := &surveyor{
		Reader:      reader,
		Query:       query,
		keys:        query.Keys(),
		tracker:     selection.NewTracker(query.Selection),
		versions:    map[string]string{},
		failedKinds: map[kindInNamespace]error{},
		reported:    map[kindInNamespace]bool{},
		Findings:    Findings{Gaps: Gaps{Unjudged: map[string]int{}}, OwnerKinds: config.SeenKinds{}},
	}
	began := time.Now()
	s.Namespaces = ReadNamespaces(ctx, s.Reader.Reader, query)
	s.Failures = s.Namespaces.Failures
	s.Namespaces.NoneMatch = len(s.Namespaces.Covered)+len(s.Namespaces.NotFound)+len(s.Failures) == 0
	s.store = store.New(s.roomForRecords())
	// By both clocks this is before the first list of pods. So a Job that ended after that list is not due,
	// and can't take a pinned pod that the list lacks.
	s.Now = slices.MinFunc([]time.Time{began, cmp.Or(s.FirstAnswer(), began)}, time.Time.Compare).Add(-clockMargin).UTC()

	stopProgress := s.showProgress()
	for listed := range s.inBatches(ctx, s.firstLists(), maxLists, nil) {
		looks, idle := s.secondLooks(listed)
		for ready := range s.inBatches(ctx, looks, maxSecondLists, idle) {
			s.handOut(ctx, ready, visit)
		}
	}
	stopProgress()
	s.Cut, s.NoRoom, s.FileBytes = context.Cause(ctx), s.store.NoRoom(), s.Room.File.Size()
	s.Misses, s.Unseen = s.tracker.Misses(), s.tracker.MissingNames()
	s.Warnings = config.Warnings(s.Settings[len(s.Settings)-1], s.OwnerKinds)
	return s.Findings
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
		stop := turns.Every(time.Second/4, func() { s.Progress(int(s.seen.Load())) })
		return func() {
			stop()
			s.Ended()
		}
	}
	return turns.Every(turns.ProgressInterval, func() { s.Logger.Info("reading", "objects", s.seen.Load()) })
}

// handOut visits the shares of namespaces whose lists are done.
func (s *surveyor) handOut(ctx context.Context, names []string, visit func(Share)) {
	s.ownersDeadline = time.Time{}
	parts, err := s.store.Parts(names)
	s.fail(kube.AllNamespaces, err)
	judged := map[string]int{}
	for i := 0; i < len(parts) && ctx.Err() == nil; i++ {
		switch snapshot, err := s.read(parts[i]); {
		case errors.Is(err, store.ErrTooLarge):
			s.fail(snapshot.Records[0].Namespace, err)
		case err != nil:
			s.fail(kube.AllNamespaces, err)
		default:
			for _, r := range snapshot.Records {
				judged[r.Namespace]++
			}
			visit(s.share(ctx, snapshot))
		}
	}
	for _, name := range names {
		listed := s.store.Forget(name)
		s.Listed += listed
		if listed > judged[name] {
			s.Unjudged[name] = listed - judged[name]
		}
	}
	s.Read += len(names)
	if s.Paused != nil {
		s.Paused()
	}
}

func (s *surveyor) read(part store.Part) (policy.Snapshot, error) {
	records, partial, err := s.store.Read(part)
	slices.SortFunc(records, func(a, b *facts.Record) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return policy.Snapshot{
		Now: s.Now, Records: records, Namespaces: s.Namespaces.Covered, Partial: partial, OwnerEnds: ownerEnds{},
	}, err
}

// share reads the owners that the filter and the settings need.
func (s *surveyor) share(ctx context.Context, snapshot policy.Snapshot) Share {
	chosen := s.choose(ctx, snapshot.Records)
	needed := func(r *facts.Record) bool { return !s.OwnersOfChosen || chosen(r) }
	for _, settings := range s.Settings {
		if settings.AwaitsOwners() {
			s.readOwners(ctx, policy.Link(snapshot, settings).OwnersToRead(needed), snapshot.OwnerEnds, true)
		}
	}
	s.noteKinds(snapshot)
	return Share{snapshot, chosen, func(owners []facts.OwnerRef) { s.readOwners(ctx, owners, snapshot.OwnerEnds, false) }}
}

// maxOwnerKinds bounds the kinds that are noted, since a kind can be any text.
const maxOwnerKinds = 1000

func (s *surveyor) noteKinds(snapshot policy.Snapshot) {
	for _, r := range snapshot.Records {
		for _, o := range r.Owners {
			end := snapshot.OwnerEnds[facts.OwnerRef{Namespace: r.Namespace, Owner: o}]
			if state, known := s.OwnerKinds[o.Kind]; known || len(s.OwnerKinds) < maxOwnerKinds {
				s.OwnerKinds[o.Kind] = max(state, end.State)
			}
		}
	}
}

// fail notes a read that has failed for good, if there is an error.
func (s *surveyor) fail(namespace string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.Failures = append(s.Failures, Failure{namespace, err})
	}
}

func sorted[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }
