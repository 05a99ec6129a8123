package facts

import (
	"bytes"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pod-cleanup/internal/catalog"
	f "pod-cleanup/internal/dev/fixture"
)

func kindOf(engine f.Engine) catalog.Kind { return catalog.Kind(engine.GroupKind().String()) }

// endOf reads a status that was last written at written.
func endOf(t *testing.T, engine f.Engine, status string) time.Time {
	t.Helper()
	object := engine.Owner("ns", "o", status, end)
	object.SetManagedFields([]metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(written))}})
	text, err := object.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	found, err := ReadOwner(Owner{Kind: kindOf(engine), UID: UID(object.GetUID())}, bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return found.FinishedAt
}

func TestOnlyAFinishedOwnerHasAFinishTime(t *testing.T) {
	for _, engine := range append([]f.Engine{f.Homemade}, f.Catalogued...) {
		ending := catalog.Find(kindOf(engine)).FinishedStatus()
		want := end
		if ending.Time == "" && ending.Conditions == nil {
			want = written
		}
		for _, status := range append([]string{engine.Ended}, engine.OtherEnds...) {
			if got := endOf(t, engine, status); !got.Equal(want) {
				t.Errorf("%s with %s finished at %v, want %v", kindOf(engine), status, got, want)
			}
		}
		for _, status := range []string{engine.Running, engine.Retried, "", `"text"`, `{"conditions": 1, "state": []}`} {
			if got := endOf(t, engine, status); !got.IsZero() {
				t.Errorf("%s with %s counts as finished", kindOf(engine), status)
			}
		}
	}
}

func TestEachRowThatReadsAFinishTimeHasSamples(t *testing.T) {
	for _, row := range catalog.Owners {
		sampled := slices.ContainsFunc(f.Catalogued, func(e f.Engine) bool { return kindOf(e) == row.Kind })
		if sampled != (row.Finished != nil) {
			t.Errorf("%s: it has an end or samples in fixture.Catalogued, but not both", row.Kind)
		}
	}
}
