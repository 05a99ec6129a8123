// Package inspect is the commands that only look: overview, explain and diff. They judge with a run's own code.
// Their view of the cluster, survey.Reader, has no Delete.
package inspect

import (
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/survey"
)

// Inspector holds what the commands need.
type Inspector struct {
	survey.Reader
	Settings *policy.Settings
	// Selection chooses what overview and explain show. It changes no verdict.
	Selection selection.Selection
}

func (in Inspector) query(where ...policy.Scope) survey.Query {
	return survey.Query{Where: where, Settings: []*policy.Settings{in.Settings}, Selection: in.Selection}
}
