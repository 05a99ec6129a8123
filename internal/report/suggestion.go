package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/suggest"
)

// Suggestion is a change of settings, both as flags and as Helm values.
type Suggestion struct {
	Flags  []string        `json:"flags"`
	Values json.RawMessage `json:"values"`

	// Overrides is the line for a values file, if this is a change of overrides.
	Overrides string `json:"-"`
	// sentence says how to delete one object.
	sentence string
}

// SuggestionOf formats a suggestion. base has the settings to which it applies.
func SuggestionOf(s *suggest.Suggestion, base config.Values) *Suggestion {
	worded := &Suggestion{Flags: s.Arguments(base), Values: s.JSON(base)}
	how := "use " + shellescape.QuoteCommand(worded.Flags) + " (in the chart, " + joinKeys(s.Settings.Keys()) + ")."
	if !s.IsTopLevel() {
		how = whereToSet(s) + "."
		worded.Overrides = s.Lines(base)[0].Text
	}
	worded.sentence = strings.TrimSpace(toDelete(s, "it and similar objects") + ", " + how + " " + risksOf(s))
	return worded
}

// flagsSentence says which flags would make "delete" include a kept object.
func flagsSentence(s *suggest.Suggestion) string {
	flags := shellescape.QuoteCommand(s.Arguments(config.Values{}))
	// The flags affect only what the command selects, so most risks do not apply.
	var risks []string
	for _, step := range s.Steps {
		if step.Key.IsList() {
			risks = append(risks, riskOf(step))
		}
	}
	return strings.TrimSpace(toDelete(s, "it") + ", add " + flags + ". " + strings.Join(risks, " "))
}

func toDelete(s *suggest.Suggestion, objects string) string {
	if s.Has(policy.FinishedOwners) {
		return "To delete " + objects + " once the owner has finished"
	}
	return "To delete " + objects
}

func whereToSet(s *suggest.Suggestion) string {
	keys := joinKeys(s.Settings.Keys())
	if s.Override != "" {
		return "set " + keys + " in the override " + s.Override
	}
	return "set " + keys + " in an override for " + namespaceWords(s.Namespaces)
}

func namespaceWords(names []string) string {
	if len(names) == 1 {
		return "the namespace " + names[0]
	}
	return "the namespaces " + joinWords(names)
}

func joinKeys(keys []policy.Key) string {
	var names []string
	for _, key := range keys {
		names = append(names, string(key))
	}
	return joinWords(names)
}

// joinWords writes a list such as "a, b and c".
func joinWords(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

const pendingTTLRisk = "That also deletes healthy pods that are waiting to start, such as for a GPU."

var risks = map[policy.Key]string{
	policy.PodsStayWithJob:   "The Jobs are kept, but the logs of their pods are lost.",
	policy.JobsSupersededTTL: "That overrides failedJobsHistoryLimit, and ends any alert on those Jobs.",
	policy.JobsPendingTTL:    pendingTTLRisk,
	policy.PodsPendingTTL:    pendingTTLRisk,
	policy.MaxTTL:            "That shortens every TTL that a pod, a Job or a namespace sets there, including never.",
	policy.DeployTools:       "The tool may create a deleted object again when it is next run.",
}

func risksOf(s *suggest.Suggestion) string {
	var sentences []string
	for _, step := range s.Steps {
		if risk := riskOf(step); risk != "" && !slices.Contains(sentences, risk) {
			sentences = append(sentences, risk)
		}
	}
	return strings.Join(sentences, " ")
}

func riskOf(step suggest.Step) string {
	kind := catalog.Kind(step.Value)
	switch isOwner := step.Key == policy.Owners || step.Key == policy.FinishedOwners; {
	case step.Value == catalog.Hooks:
		return "In some charts, pods need the hook Job to exist when they start, so check your chart first."
	case isOwner && catalog.Find(kind).Class == catalog.Unknown:
		return "Do that only if you know that the " + kind.Short() + " does not create a deleted pod or Job again."
	case isOwner:
		return catalog.Find(kind).Risk
	}
	return risks[step.Key]
}

// appliedWords returns the warning about a Job that an unknown program manages.
func appliedWords(job *facts.Record) string {
	return "The field manager " + job.Evidence.AppliedBy + " manages the Job " + job.Namespace + "/" + job.Name +
		" by server-side apply, so it may create that Job again if it is deleted."
}

// mainStep returns the step that describes the objects best. A Job TTL is chosen only if there is no other step.
func mainStep(s *suggest.Suggestion) suggest.Step {
	rank := func(step suggest.Step) int {
		if step.Key == policy.JobsSucceededTTL || step.Key == policy.JobsFailedTTL {
			return 1
		}
		return 0
	}
	return slices.MinFunc(s.Steps, func(a, b suggest.Step) int { return cmp.Compare(rank(a), rank(b)) })
}
