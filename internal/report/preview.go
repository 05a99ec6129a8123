package report

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/suggest"
)

// Preview describes the objects that "delete" would delete, and the matching objects that it would keep.
type Preview struct {
	Kind       facts.Kind
	Namespaces []*Tally
	// KeptByName has a sentence for each of the first few named objects that are kept. Kept counts the
	// other kept objects.
	KeptByName []string
	Kept       Counts
	// OfCronJobs and FailedJobs count the Jobs to be deleted that users are most likely to still want.
	OfCronJobs, FailedJobs int
	// OfJobs counts the pods to be deleted that belong to a finished Job, and so have that Job's logs.
	OfJobs int
	// Pods counts the pods that would be deleted with a Job. Jobs counts the matching Jobs if the command
	// is only for pods.
	Pods, Jobs int
	Now        time.Time
}

// MaxReasons limits the number of lines that say why objects are kept.
const MaxReasons = 12

// Due is the number of objects that would get a DELETE.
func (p Preview) Due() int { return Sum("", p.Namespaces...).Due }

// Text formats the preview. It lists every namespace, so that a user never confirms a deletion without seeing it.
func (p Preview) Text(width int) (text string) {
	if len(p.Namespaces) > 0 {
		rows := [][]string{{"NAMESPACE", strings.ToUpper(p.Kind.Noun()) + "S", "OLDEST", "MOSTLY"}}
		for _, t := range p.Namespaces {
			rows = append(rows, []string{t.Name, Number(t.Due), age(t.Oldest, p.Now), t.Mostly})
		}
		text = table(rows, width) + "\n"
	}
	if p.OfJobs > 0 {
		const words = "That includes %s of finished Jobs. The Jobs are kept, but those logs are lost."
		text += Wrap(fmt.Sprintf(words, Plural(p.OfJobs, "pod")), "", width)
	}
	for _, sentence := range p.KeptByName {
		text += Wrap(sentence, "", width)
	}
	if len(p.Kept) > 0 {
		text += "Of those that match:\n"
	}
	return text + keptText(p.Kept, MaxReasons, width)
}

// keptText returns a line for each of the most common reasons.
func keptText(kept Counts, limit, width int) (text string) {
	reasons := kept.MostFirst()
	for _, why := range reasons[:min(len(reasons), limit)] {
		text += Wrap(Number(kept[why])+" kept: "+why, indent, width)
	}
	return text
}

// HasKept reports whether an object matches and is kept.
func (p Preview) HasKept() bool { return len(p.KeptByName) > 0 || len(p.Kept) > 0 }

// Description describes the objects to be deleted, as in "12 Jobs (3 that a CronJob keeps, 2 that failed)".
func (p Preview) Description() string {
	what := Plural(p.Due(), p.Kind.Noun())
	var groups []string
	if p.OfCronJobs > 0 {
		groups = append(groups, Number(p.OfCronJobs)+" that a CronJob keeps")
	}
	if p.FailedJobs > 0 {
		groups = append(groups, Number(p.FailedJobs)+" that failed")
	}
	if groups != nil {
		what += " (" + strings.Join(groups, ", ") + ")"
	}
	if p.Pods > 0 {
		what += " with " + Plural(p.Pods, "pod") + " and their logs"
	}
	return what
}

// WhyDeleteKeeps says why "delete" keeps an object. The text has no object names, so that callers can group by it.
func WhyDeleteKeeps(v *policy.Decision, suggestion *suggest.Suggestion) string {
	if !v.IsFinished() {
		return "It has not finished, and delete removes only finished objects."
	}
	if suggestion != nil {
		return why(v) + " " + flagsSentence(suggestion)
	}
	return why(v)
}

// KeptByDelete says that a named object exists, and why "delete" keeps it.
func KeptByDelete(v *policy.Decision, suggestion *suggest.Suggestion, stuck *Stuck) string {
	text := ObjectOf(v).KindAndName() + " exists in " + v.Namespace + ", and is kept. " + WhyDeleteKeeps(v, suggestion)
	if stuck != nil {
		text += fmt.Sprintf(" It is stuck (%s): %s. %s", stuck.Kind, strings.TrimRight(stuck.Message, ". "), stuck.Fix)
	}
	return text
}

// ConfirmationPrompt returns the question that "delete" asks. what describes the objects, and cluster
// names the cluster.
func ConfirmationPrompt(what string, requests int, cluster string, settings *config.Config) string {
	question := fmt.Sprintf("Delete %s in %s?", what, Sanitize(cluster))
	const longest = float64(1 << 33) // about the most seconds that fit in a Duration
	estimate := time.Duration(min(float64(requests)/settings.Rate, longest)) * time.Second
	if !settings.AutoRate && estimate >= 10*time.Second {
		question += fmt.Sprintf(" That takes about %s at --rate %g.", duration.HumanDuration(estimate), settings.Rate)
	}
	return question + " [y/N] "
}
