package report

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

const (
	rerunRisk = "A tool that we don't know may run a missing Job again."
	logsRisk  = "Their logs go too."
)

// adviceWords has, for each setting, the objects that it is meant for and what to check first.
var adviceWords = map[policy.Key]struct{ about, check string }{
	policy.JobsSucceededTTL:  {"that succeeded, with no TTL", rerunRisk},
	policy.JobsFailedTTL:     {"that failed, with no TTL", rerunRisk},
	policy.JobsSupersededTTL: {"that failed before a later run of the same CronJob succeeded", logsRisk},
	policy.JobsPendingTTL:    {"whose pods have never started", "The work is dropped, and a CronJob can run again."},
	policy.PodsPendingTTL:    {"that never started", "The work is dropped, unless an owner makes another pod."},
	policy.MaxTTL: {
		"with a stated TTL of more than 7d (by maxTTL: 7d, which -o values leaves to you)",
		"That cuts short every TTL that a pod, a Job or a namespace states, even never."},
	policy.Owners:         {"that $kinds have left", logsRisk + " $note"},
	policy.FinishedOwners: {"of $kinds that have finished", logsRisk + " $note"},
}

// Trial is a change of settings that overview has tried out.
type Trial struct {
	Advice
	// Key is the setting that it is about, and Owner the kind that it adds there, if it does.
	Key   policy.Key
	Owner catalog.Kind
	// Aimed counts by kind those of the objects that it is meant for, and Makers who made them.
	Aimed  [2]int
	Makers Counts
}

// Worded returns the advice, with its words.
func (t *Trial) Worded() *Advice {
	a, words := t.Advice, adviceWords[t.Key]
	expand := strings.NewReplacer("$kind", t.Owner.Short(), "$note", catalog.Find(t.Owner).Note).Replace
	var aimed []string
	for kind, n := range t.Aimed {
		if n > 0 {
			aimed = append(aimed, Plural(n, facts.Kind(kind).Noun()))
		}
	}
	a.Line = strings.Join(aimed, " and ") + " " + expand(words.about)
	if others := a.Count - t.Aimed[0] - t.Aimed[1]; others > 0 {
		a.Line += ", and by the same settings " + Plural(others, "other object")
	}
	if a.Longer > 0 {
		a.Line += ", but " + Number(a.Longer) + " would stay longer"
	}
	if a.AtMost {
		a.Line = "Up to " + a.Line
	}
	a.Text = strings.TrimSpace(a.Line + ". " + expand(words.check))
	if len(t.Makers) > 0 && words.check == rerunRisk {
		a.Text += " Their field managers show what made them: " + t.Makers.list(3) + "."
	}
	a.Flags = a.Change.Flags()
	a.Values, _ = yaml.YAMLToJSON([]byte(a.Change.YAML(nil))) // config has checked each value
	return &a
}

// Values is all the advice, as one change.
type Values struct {
	Change   config.Entry
	comments map[policy.Key][]string
}

// ValuesOf joins the pieces. It leaves out maxTTL, so that one step overrules no TTL that someone has stated.
func ValuesOf(advice []*Advice) Values {
	values := Values{config.Entry{}, map[policy.Key][]string{}}
	for _, piece := range advice {
		if piece.Change[policy.MaxTTL] != "" {
			continue
		}
		values.Change.Add(piece.Change)
		for key := range piece.Change {
			values.comments[key] = slices.AppendSeq(values.comments[key], strings.Lines(Wrap(piece.Text, "# ", 100)))
		}
	}
	return values
}

// Text is the file. It takes what it is to be laid over, in words, and what it would do.
func (v Values) Text(over string, d *Diff) string {
	head := "Values to lay over " + over + ", as helm upgrade --reuse-values -f does. " + d.Sentence()
	return Wrap(head, "# ", 100) + v.Change.YAML(v.comments)
}
