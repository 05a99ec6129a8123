package inspect

import (
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/suggest"
	"pod-cleanup/internal/survey"
)

// Preview collects the totals that "delete" shows before it asks for confirmation.
type Preview struct {
	report.Preview
	due tallies // by namespace
	// named is true if the user has named objects. The first few that are kept are then explained one by one.
	named     bool
	suggester *suggest.Suggester
}

// NewPreview returns an empty preview for the selection of a delete command.
func NewPreview(s selection.Selection) *Preview {
	return &Preview{
		Preview:   report.Preview{Kind: *s.Kind, Kept: report.Counts{}},
		due:       tallies{},
		named:     s.NamesObjects(),
		suggester: newSuggester(),
	}
}

// Add counts the decisions of one batch. A Job can match even if the command is for pods.
func (p *Preview) Add(batch survey.Batch, plan *policy.Plan) {
	suggestions := p.suggester.Suggest(batch, plan, func(v *policy.Decision) bool { return plan.Request.Chosen(v.Record) })
	for i, v := range plan.Decisions {
		switch {
		case !batch.Chosen(v.Record):
		case v.Kind != p.Kind && v.IsFinished():
			p.Jobs++
		case v.IsKept():
			p.addKept(v, suggestions[i], plan.Now)
		default:
			p.addDue(v)
		}
	}
}

func (p *Preview) addDue(v *policy.Decision) {
	p.due.of(v.Namespace).add(v)
	p.Pods += len(v.DeletedWith())
	isPodOfJob := v.Kind == facts.Pod && v.Job != nil
	if isPodOfJob && v.Outcome != facts.Disrupted {
		p.OfJobs++
	}
	if v.Kind == facts.Job && v.CronJob() != nil {
		p.OfCronJobs++
	}
	if v.Kind == facts.Job && v.Outcome == facts.Failed {
		p.FailedJobs++
	}
}

func (p *Preview) addKept(v *policy.Decision, suggestion *suggest.Suggestion, now time.Time) {
	if !p.named || len(p.KeptByName) == report.MaxReasons {
		p.Kept.Add(report.WhyDeleteKeeps(v, suggestion))
		return
	}
	var stuck *report.Stuck
	if source := obstacleSource(v, now); source != nil {
		stuck = report.StuckOf(v.Record, *source.Obstacle)
	}
	p.KeptByName = append(p.KeptByName, report.KeptByDelete(v, suggestion, stuck))
}

// Report returns the totals.
func (p *Preview) Report(now time.Time) report.Preview {
	p.Namespaces, p.Now = p.due.rows(), now
	return p.Preview
}
