package report

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"pod-cleanup/internal/facts"
)

// Preview is what pod-cleanup delete would delete, and what matches and stays.
type Preview struct {
	Kind       facts.Kind
	Namespaces []*Tally
	Staying    Counts
	// OfJobs counts those that would go, and whose logs are a finished Job's.
	OfJobs int
	// Pods counts those that would go with a Job, and Jobs those that match where only pods were asked for.
	Pods, Jobs int
	Now        time.Time
}

const maxReasons = 12

// Due is the number of objects that would get a DELETE.
func (p Preview) Due() int { return Sum("", p.Namespaces...).Due }

// Text has every namespace, however many there are: nobody should agree to what they have not seen.
func (p Preview) Text(width int) (text string) {
	if len(p.Namespaces) > 0 {
		rows := [][]string{{"NAMESPACE", strings.ToUpper(p.Kind.Noun()) + "S", "OLDEST", "MOSTLY"}}
		for _, t := range p.Namespaces {
			rows = append(rows, []string{t.Name, Number(t.Due), age(t.Oldest, p.Now), t.Mostly})
		}
		text = table(rows, width) + "\n"
	}
	if p.OfJobs > 0 {
		text += Wrap("That includes "+Plural(p.OfJobs, "pod")+" of finished Jobs. The Jobs stay, without those logs.", "",
			width)
	}
	reasons := p.Staying.MostFirst()
	if reasons != nil {
		text += "Of those that match:\n"
	}
	for _, why := range reasons[:min(len(reasons), maxReasons)] {
		text += Wrap(Number(p.Staying[why])+" would stay: "+why, indent, width)
	}
	return text
}

// Question asks for leave to delete some objects from the cluster. Both are named in words.
func Question(what string, requests int, cluster string, rate float64) string {
	question := fmt.Sprintf("Delete %s in %s?", what, Inert(cluster))
	const longest = float64(1 << 33) // seconds that a Duration can hold
	if takes := time.Duration(min(float64(requests)/rate, longest)) * time.Second; takes >= 10*time.Second {
		question += fmt.Sprintf(" That takes about %s at --rate %g.", duration.HumanDuration(takes), rate)
	}
	return question + " [y/N] "
}
