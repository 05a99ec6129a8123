package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pod-cleanup/internal/facts"
)

func record(kind facts.Kind, namespace string, n int) *facts.Record {
	return &facts.Record{Version: facts.Version{Kind: kind, Namespace: namespace,
		UID: facts.UID(fmt.Sprint(namespace, n))}}
}

// drawRecords draws pods and Jobs, any of which may own any other.
func drawRecords(random *rand.Rand) (records []*facts.Record) {
	for i := range 10 + random.IntN(70) {
		records = append(records, record(facts.Kind(random.IntN(2)), []string{"a", "a", "a", "b"}[random.IntN(4)], i))
	}
	for range random.IntN(len(records) * 2 / 3) {
		owner, dependent := records[random.IntN(len(records))], records[random.IntN(len(records))]
		kind := map[facts.Kind]facts.Owner{facts.Pod: {Kind: facts.PodOwner},
			facts.Job: {Kind: facts.JobOwner}}[owner.Kind].Kind
		dependent.Owners = append(dependent.Owners, facts.Owner{Kind: kind, UID: owner.UID})
	}
	return records
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// The policy gives a whole family the same decisions whatever else is in its batch, so this makes batches safe.
// With no room, an object may lack a pod that owns it: no protection depends on that.
func TestEachObjectIsInOneBatchWithAllOfItsFamilyOrInNone(t *testing.T) {
	var complete, withNoRoom int
	dir := t.TempDir()
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		records := drawRecords(random)
		s := New(Room{
			Batch: Load{1 + random.IntN(40), oneOf(random, 1<<10, 4<<10, 16<<10, 1<<20)},
			File:  &File{Dir: dir, Limit: oneOf[int64](random, 0, 1<<10, 4<<10, 1<<30, 1<<30)},
			Seed:  seed,
		})
		for _, r := range records {
			s.Add(r)
		}
		batchOf, tooLarge := placeEach(t, s, records)
		for _, r := range records {
			for _, owner := range r.Owners {
				sameNamespace, lostPod := owner.UID[0] == r.UID[0], !owner.IsJob() && batchOf[owner.UID] == 0
				if sameNamespace && !lostPod && batchOf[r.UID] != batchOf[owner.UID] {
					t.Fatalf("seed %d: %s is in batch %d, and its owner in %d", seed, r.UID, batchOf[r.UID], batchOf[owner.UID])
				}
			}
		}
		switch listed := s.Forget("a") + s.Forget("b"); {
		case listed != len(records):
			t.Fatalf("seed %d: %d of %d are counted", seed, listed, len(records))
		case len(batchOf) == listed:
			complete++
		case s.NoRoom() != nil:
			withNoRoom += min(len(batchOf), 1)
		case !tooLarge:
			t.Fatalf("seed %d: %d are in no batch, in silence", seed, listed-len(batchOf))
		}
	}
	if complete < 150 || withNoRoom < 100 {
		t.Errorf("too little was shown: %d were evaluated in full, and %d with no room", complete, withNoRoom)
	}
}

// placeEach numbers the batches from 1, and checks each by itself.
func placeEach(t *testing.T, s *Store, all []*facts.Record) (batchOf map[facts.UID]int, tooLarge bool) {
	listed, batchOf := map[string]int{}, map[facts.UID]int{}
	for _, r := range all {
		listed[r.Namespace]++
	}
	batches, err := s.Batches([]string{"a", "b"})
	for i, batch := range batches {
		records, partial, unread := s.Read(batch)
		if errors.Is(unread, ErrTooLarge) {
			tooLarge = true
			continue
		}
		err = errors.Join(err, unread)
		load, present := Load{}, map[string]int{}
		for _, r := range records {
			if batchOf[r.UID] != 0 {
				t.Fatalf("%s is there twice", r.UID)
			}
			batchOf[r.UID], load = i+1, load.plus(Load{1, r.Size()})
			present[r.Namespace]++
		}
		for name, n := range present {
			if partial[name] != (n < listed[name]) || !load.fits(s.room.Batch) {
				t.Fatalf("a batch of %v has %d of %d in %s, and partial is %v", load, n, listed[name], name, partial[name])
			}
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return batchOf, tooLarge
}

func filled(t *testing.T, maxObjects int, counts map[string]int) (*Store, []Batch) {
	s := New(Room{Batch: Load{maxObjects, 44 << 20}, File: &File{Dir: t.TempDir(), Limit: 1 << 30}})
	for namespace, n := range counts {
		for i := range n {
			s.Add(record(facts.Pod, namespace, i))
		}
	}
	batches, err := s.Batches(slices.Collect(maps.Keys(counts)))
	if err != nil {
		t.Fatal(err)
	}
	return s, batches
}

func TestWhatFitsIsOneBatchAndNeedsNoFile(t *testing.T) {
	if s, batches := filled(t, 100_000, map[string]int{"a": 3000, "b": 10}); len(batches) != 1 || s.room.File.file != nil {
		t.Errorf("%d batches, and a file of %d bytes", len(batches), s.room.File.Size())
	}
}

func TestANamespaceThatFitsIsWholeAndComesBeforeALargeBacklog(t *testing.T) {
	s, batches := filled(t, 100, map[string]int{"a": 1000, "b": 95})
	if records, _, _ := s.Read(batches[0]); len(records) != 95 || records[0].Namespace != "b" {
		t.Errorf("the first batch has %d, such as %s", len(records), records[0].UID)
	}
}

func TestTheFileHasNoNameIsPrivateAndShowsDamage(t *testing.T) {
	s, batches := filled(t, 100, map[string]int{"a": 1000})
	info, _ := s.room.File.file.Stat()
	if names, _ := os.ReadDir(s.room.File.Dir); len(names) > 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("the folder has %v, and the file the mode %v", names, info.Mode())
	}
	if _, err := s.room.File.file.WriteAt([]byte("damage"), 100); err != nil {
		t.Fatal(err)
	}
	if _, _, err := s.Read(batches[0]); err == nil {
		t.Error("a damaged block was read")
	}
}

func TestLanesKeepTheirOrderAndTheFileItsLimit(t *testing.T) {
	const limit = 16 << 10
	room := Room{Batch: Load{1, 8 << 10}, File: &File{Dir: t.TempDir(), Limit: limit}}
	lanes := NewLanes[int](room)
	err := lanes.Add("a", 1_000_000, func(i int) *int { return &i })
	lane := lanes.Take()[0]
	if err == nil || room.File.Size() == 0 || room.File.Size() > limit {
		t.Fatalf("%v, with a file of %d bytes", err, room.File.Size())
	}
	for want := range lane.Len {
		if got, err := lane.Next(); err != nil || *got != want {
			t.Fatalf("item %d: %v", want, err)
		}
	}
}
