//go:build cluster

package cluster

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

func TestAnOddTimeSpoilsNoOtherAnswer(t *testing.T) {
	w := e2e.NewWorld(t)
	lastHour := time.Date(9999, 12, 31, 23, 0, 0, 0, time.UTC)
	w.Have(e2e.DuePod(w.NS, "old"), f.Pod(w.NS, "late", f.Crashed, lastHour))

	// In UTC this is the year 10000. The pod is alone in its namespace, so it is the oldest there.
	beyond := f.Pod(w.Namespace("b"), "beyond", f.Crashed, lastHour)
	w.Have(beyond)
	const patch = `[{"op": "replace", "path": "/status/containerStatuses/0/state/terminated/finishedAt",
		"value": "9999-12-31T23:00:00-12:00"}]`
	e2e.Check(t, w.Status().Patch(t.Context(), beyond, client.RawPatch(types.JSONPatchType, []byte(patch))))

	rows := e2e.ParseJSON[[]e2e.Row](t, w.Start(nil, "explain", w.NS, "-o", "json").Exits(0).Stdout.String())
	if len(rows) != 2 || rows[0].Due.Year() != 9000 || rows[1].Verdict != "delete" {
		t.Errorf("explain gave %+v", rows)
	}

	overview := e2e.ParseJSON[e2e.Overview](t, w.Start(nil, "overview", "-o", "json").Exits(0).Stdout.String())
	if len(overview.Namespaces) != 2 {
		t.Errorf("overview gave %+v", overview)
	}

	log := w.Run("LOG_LEVEL=debug").Ends(0, e2e.Counts{Deleted: 1})
	kept := slices.Concat(log.In(w.NS), log.In(beyond.Namespace)).With("kept")
	e2e.SameNames(t, "kept", kept.Decisions(), "Pod/late waiting", "Pod/beyond waiting")
	if slices.ContainsFunc(kept, func(r e2e.Record) bool { return r.Due.Year() != 9000 }) {
		t.Errorf("the run logged %+v", kept)
	}
}
