package inspect

import (
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
)

// Preview adds up what pod-cleanup delete shows before it asks.
type Preview struct {
	report.Preview
	due tallies // by namespace
}

// NewPreview returns an empty one.
func NewPreview() *Preview { return &Preview{report.Preview{Staying: report.Counts{}}, tallies{}} }

// Add takes the verdict on an object that was chosen.
func (p *Preview) Add(v *policy.Verdict) {
	if !v.IsDue() {
		p.Staying.Add(report.Why(v))
		return
	}
	p.due.of(v.Namespace).add(v)
	if v.Job != nil && v.Outcome != facts.Disrupted {
		p.OfJobs++
	}
}

// Report returns the sums.
func (p *Preview) Report(now time.Time) report.Preview {
	p.Namespaces, p.Now = p.due.rows(), now
	return p.Preview
}
