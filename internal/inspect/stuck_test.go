package inspect

import (
	"testing"
	"testing/synctest"
	"time"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/simulated"
)

func TestWhatIsStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const margin = 2 * time.Second // by which a command's clock is behind
		m, want := simulated.New(), map[string]string{}
		job := func(name string, shape f.JobShape, stuck string) f.Edit {
			j := f.Job("a", name, shape, f.Ago(time.Hour))
			m.Add(j)
			want[name] = stuck
			return f.OwnedBy(j)
		}
		pod := func(name string, shape f.PodShape, ago time.Duration, stuck string, edits ...f.Edit) {
			m.Add(f.Pod("a", name, shape, f.Ago(ago), edits...))
			want[name] = stuck
		}
		pod("before", f.NoImage, 10*time.Minute+margin-time.Second, "")
		pod("at", f.NoImage, 10*time.Minute+margin, "image")
		all, some := job("all", f.Active, "image"), job("some", f.Active, "")
		pod("all-1", f.Unschedulable, f.Day, "unschedulable", all)
		pod("all-2", f.NoImage, time.Hour, "image", all)
		pod("all-3", f.Crashed, f.Day, "", all)
		pod("some-1", f.Unschedulable, f.Day, "unschedulable", some)
		pod("some-2", f.Running, 0, "", some)
		job("podless", f.Started, "no-pods")
		pod("uncounted-1", f.Crashed, 0, "", job("uncounted", f.Started, ""))

		rows, _, _ := explain(t, inspector(t, m), "")
		for _, row := range rows {
			if row.Stuck != want[row.Name] {
				t.Errorf("%s is stuck as %q, want %q", row.Name, row.Stuck, want[row.Name])
			}
		}
		// It counts a stuck Job, and not its pods.
		if o, _ := overview(t, inspector(t, m)); len(rows) != len(want) || o.Namespaces[0].Stuck != 4 {
			t.Errorf("%d rows, and %d are stuck", len(rows), o.Namespaces[0].Stuck)
		}
	})
}
