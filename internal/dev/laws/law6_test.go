package laws

import (
	"testing"
	"time"
)

// An object that is due because a timer has expired is still due at any later time.
func TestLaw6AnObjectThatIsDueByATimerStaysDue(t *testing.T) {
	// One time lies between each two TTLs.
	times := []time.Time{now.Add(-5 * day), now, now.Add(100 * day), now.Add(2 * year)}
	check(t, defaultDepth, func(t *trial) {
		if t.options.counts() && t.options.superseded == never && len(t.members) <= 6 {
			return // the same family is tried without the threshold
		}
		w := t.build()
		var due set
		for _, later := range times {
			run := world.run
			if later.Equal(now) {
				run = t.given
			}
			r := run(w.at(later))
			t.forbid(due&^r.removed, "it was due, but is not due at a later time")
			due = r.removed &^ r.counted
		}
	})
}
