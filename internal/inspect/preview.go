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
func NewPreview(kind facts.Kind) *Preview {
	return &Preview{report.Preview{Kind: kind, Staying: report.Counts{}}, tallies{}}
}

// Add takes the verdict on an object that matches, of either kind.
func (p *Preview) Add(v *policy.Verdict) {
	switch {
	case v.Kind == p.Kind && v.IsDue():
		p.due.of(v.Namespace).add(v)
		p.Pods += len(v.Takes())
		if v.Kind == facts.Pod && v.Job != nil && v.Outcome != facts.Disrupted {
			p.OfJobs++
		}
	case v.Kind == p.Kind:
		p.Staying.Add(report.Why(v))
	case v.Kind == facts.Job:
		p.Jobs++
	}
}

// Report returns the sums.
func (p *Preview) Report(now time.Time) report.Preview {
	p.Namespaces, p.Now = p.due.rows(), now
	return p.Preview
}
