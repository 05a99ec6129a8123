package policy

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"pod-cleanup/internal/facts"
)

// A quarter of the records are Jobs with one pod each, and the rest are pods with no owner. Every setting is on.
func BenchmarkDecide(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		random := rand.New(rand.NewPCG(1, 1))
		snapshot := Snapshot{Now: now, Namespaces: map[string]*facts.Namespace{}}
		for i := range size / 4 {
			name, namespace := fmt.Sprint("job-", i), fmt.Sprint("team-", i%200)
			snapshot.Namespaces[namespace] = &facts.Namespace{Name: namespace, Quotas: []facts.Quota{{Hard: size / 4 / 200}}}
			age := func() time.Duration { return time.Duration(random.Int64N(int64(2 * day))) }
			snapshot.Records = append(snapshot.Records,
				job(name, Succeeded, age(), in(namespace)), pod(name+"-a", Succeeded, age(), in(namespace), of(name)),
				pod(name+"-b", Failed, age(), in(namespace)), pod(name+"-c", Disrupted, age(), in(namespace)))
		}
		settings := defaults()
		settings.TTLs[JobsSucceededTTL] = TTL(day)
		settings.TTLs[JobsSupersededTTL], settings.QuotaHeadroom, settings.Threshold = 0, 50, 1000
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				Decide(snapshot, &settings, nil)
			}
		})
	}
}
