package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/suggest"
)

// OverviewSuggestion is a suggestion that "overview" shows, with its effects.
type OverviewSuggestion struct {
	// Count is the number of additional objects that are deleted, now or once their new TTL has passed. Longer is the
	// number of objects that are kept for longer.
	Count  int    `json:"count"`
	Longer int    `json:"longer"`
	Text   string `json:"text"`
	*Suggestion
	// InValuesFile is true if "overview -o values" includes the suggestion.
	InValuesFile bool `json:"inValuesFile"`
	// AtMost is true if the count includes the dependents of owners that were not read.
	AtMost bool `json:"atMost,omitempty"`

	// Objects counts the objects for which the suggestion is made. No object is counted in two suggestions.
	Objects int `json:"-"`
	change  config.Change
	// mainSetting is the setting that best characterises the suggestion, and summary describes its objects.
	mainSetting policy.Key
	summary     string
	// caution has what else the user should know, such as a note on the kind of owner. It may be empty.
	caution string
}

// SuggestionGroup is a suggestion, with the data that "overview" has collected about its objects.
type SuggestionGroup struct {
	suggest.Suggestion
	// Objects counts, by kind, the objects for which the suggestion is made. FieldManagers counts their field managers,
	// and Example is one of the objects.
	Objects       [2]int
	FieldManagers Counts
	Example       *facts.Record
	// Count, Longer and AtMost have the same meaning as in OverviewSuggestion.
	Count, Longer int
	AtMost        bool
	// CutsShort is true if the suggestion would delete a dependent before a TTL that a user has chosen for it.
	CutsShort bool
	// AppliedJob is set if the suggestion would delete a Job that an unknown program manages.
	AppliedJob *facts.Record
	// HistoryLimits are the limits of the example's CronJob, or nil if they could not be read.
	HistoryLimits *facts.HistoryLimits
}

// descriptions complete a phrase such as "12 Jobs".
var descriptions = map[policy.Key]string{
	policy.JobsSucceededTTL:  "that succeeded, with no TTL",
	policy.JobsFailedTTL:     "that failed, with no TTL",
	policy.JobsSupersededTTL: "that failed before a later run of the same CronJob succeeded",
	policy.JobsPendingTTL:    "whose pods have never started",
	policy.PodsPendingTTL:    "that never started",
	policy.PodsStayWithJob:   "kept only because their finished Job is kept",
	policy.MaxTTL:            "older than 7d, with a longer TTL",
	policy.DeployTools:       "that a deploy tool ran as a hook",
	policy.Owners:            "that a $kind owns",
	policy.FinishedOwners:    "whose $kind has finished",
}

// Describe converts the group into an OverviewSuggestion. base has the settings to which the suggestion applies.
func (g *SuggestionGroup) Describe(base config.Values) *OverviewSuggestion {
	a := &OverviewSuggestion{
		Count:      g.Count,
		Longer:     g.Longer,
		AtMost:     g.AtMost,
		Suggestion: SuggestionOf(&g.Suggestion, base),
	}
	a.Objects = g.Objects[facts.Job] + g.Objects[facts.Pod]
	a.InValuesFile = g.IsTopLevel() && g.AppliedJob == nil && !g.CutsShort
	step := mainStep(&g.Suggestion)
	a.change = g.Change
	a.mainSetting = step.Key
	a.summary = g.summary(step)

	sentences := []string{a.summary + "."}
	if cronJob := g.Example.CronJob(); cronJob != nil && step.Key == policy.Owners {
		sentences = append(sentences, g.historyWords(cronJob.Name))
	}
	if !g.IsTopLevel() {
		sentences = append(sentences, "To delete those, "+whereToSet(&g.Suggestion)+".", risksOf(&g.Suggestion))
	} else if !a.InValuesFile {
		sentences = append(sentences, "To delete those, use "+strings.Join(a.Flags, " ")+".")
	}
	if others := a.Count - a.Objects; others > 0 {
		objects := Plural(others, "other object")
		sentences = append(sentences, "The change also deletes "+objects+", now or sooner than the current settings do.")
	}
	if a.Longer > 0 {
		sentences = append(sentences, "It keeps "+Plural(a.Longer, "object")+" for longer.")
	}
	if g.CutsShort {
		sentences = append(sentences, cutShortWords)
	}
	a.caution = g.caution(step)
	sentences = append(sentences, a.caution)
	a.Text = strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
	return a
}

const cutShortWords = "Some pods would be deleted with their owners, before a TTL that the settings give them."

func (g *SuggestionGroup) summary(step suggest.Step) string {
	var counts []string
	for kind, n := range g.Objects {
		if n > 0 {
			counts = append(counts, Plural(n, facts.Kind(kind).Noun()))
		}
	}
	description := strings.ReplaceAll(descriptions[step.Key], "$kind", catalog.Kind(step.Value).Short())
	if g.AtMost {
		return "Up to " + joinWords(counts) + " " + description
	}
	return joinWords(counts) + " " + description
}

func (g *SuggestionGroup) historyWords(name string) string {
	limits := "successfulJobsHistoryLimit and failedJobsHistoryLimit"
	if g.HistoryLimits != nil {
		const format = "successfulJobsHistoryLimit of %d and failedJobsHistoryLimit of %d"
		limits = fmt.Sprintf(format, g.HistoryLimits.Successful, g.HistoryLimits.Failed)
	}
	return "The CronJob " + g.Example.Namespace + "/" + name + " keeps them by its " + limits + ". Lower those if you can."
}

// maxFieldManagers limits the number of field managers that a suggestion names.
const maxFieldManagers = 3

func (g *SuggestionGroup) caution(step suggest.Step) string {
	switch {
	case g.AppliedJob != nil && g.IsTopLevel():
		return appliedWords(g.AppliedJob) + " So the values file has no Job TTL until you pin that Job."
	case g.AppliedJob != nil:
		return appliedWords(g.AppliedJob)
	case step.Key == policy.Owners || step.Key == policy.FinishedOwners:
		return catalog.Find(catalog.Kind(step.Value)).Note
	case g.IsTopLevel() && len(g.FieldManagers) > 0:
		return "According to their managedFields, they were created by " + g.FieldManagers.list(maxFieldManagers) + "."
	}
	return ""
}

const valuesHint = `To print Helm values for these, run "overview -o values". ` +
	"It leaves out any suggestion that would override an existing setting."

// maxSuggestions limits the number of suggestions in the text output of "overview".
const maxSuggestions = 3

func (o *Overview) suggestionsText(s Screen) string {
	if s.Top != math.MaxInt {
		s.Top = min(s.Top, maxSuggestions)
	}
	const title = "Other settings would also delete these, now or after a TTL:"
	text := listSection(s, title, o.Suggestions, func(a *OverviewSuggestion) string {
		if a.InValuesFile {
			return Wrap(a.summary+" ("+joinKeys(a.change.Settings.Keys())+")", "  ", s.Width)
		}
		text := Wrap(a.summary, "  ", s.Width) + Wrap(strings.TrimPrefix(a.Text, a.summary+"."), indent, s.Width)
		if a.Overrides != "" {
			text += indent + Command(a.Overrides)
		}
		return text
	})
	if slices.ContainsFunc(o.Suggestions, func(a *OverviewSuggestion) bool { return a.InValuesFile }) {
		text += Wrap(valuesHint, "", s.Width)
	}
	return text
}
