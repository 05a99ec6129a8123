// Package inspect is the commands that only look: overview, explain and diff. They judge with a run's own code.
// Their view of the cluster, survey.Reader, has no Delete.
package inspect

import (
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/suggest"
	"pod-cleanup/internal/survey"
)

// Inspector holds what the commands need.
type Inspector struct {
	survey.Reader
	Settings *policy.Settings
	// Values has the same settings as they were typed, for a suggestion to repeat.
	Values config.Values
	// Selection chooses what overview and explain show. It changes no verdict.
	Selection selection.Selection
}

func (in Inspector) query(where ...policy.Scope) survey.Query {
	return survey.Query{Where: where, Settings: []*policy.Settings{in.Settings}, Selection: in.Selection}
}

// newSuggester reads only a few owners, because a person is waiting for an answer about some objects.
func newSuggester() *suggest.Suggester {
	return &suggest.Suggester{ReadsLeft: 25, ReadsUnknownKinds: true}
}
