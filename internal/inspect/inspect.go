// Package inspect implements the read-only commands "overview", "explain" and "diff". They evaluate objects with the
// same code as a run. They reach the cluster through survey.Reader, which has no Delete method.
package inspect

import (
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/suggest"
	"pod-cleanup/internal/survey"
)

// Inspector contains the reader, the settings and the selection that the commands use.
type Inspector struct {
	survey.Reader
	Settings *policy.Settings
	// Values has the same settings as they were typed, so that a suggestion can repeat them.
	Values config.Values
	// Selection chooses the objects that "overview" and "explain" show. It does not affect any decision.
	Selection selection.Selection
}

func (in Inspector) query(where ...policy.Scope) survey.Query {
	return survey.Query{Where: where, Settings: []*policy.Settings{in.Settings}, Selection: in.Selection}
}

// newSuggester returns a Suggester that reads only a few owners, because a user is waiting for the result.
func newSuggester() *suggest.Suggester {
	return &suggest.Suggester{ReadsLeft: 25, ReadsUnknownKinds: true}
}
