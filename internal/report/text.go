package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"pod-cleanup/internal/facts"
)

// Number writes a count with commas.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Plural writes a count and its noun.
func Plural(n int, noun string) string {
	if noun == "Pod" {
		noun = "pod"
	}
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

func age(since, now time.Time) string {
	if since.IsZero() {
		return "-"
	}
	return duration.ShortHumanDuration(max(now.Sub(since), 0))
}

// Counts counts by a text.
type Counts map[string]int

// maxCounts bounds the texts, since the cluster can give any number of them.
const maxCounts = 1000

// Add leaves out an empty text, and a new one for which there is no room.
func (c Counts) Add(text string) {
	if text != "" && (c[text] > 0 || len(c) < maxCounts) {
		c[text]++
	}
}

// MostFirst returns the texts, the one with the highest count first.
func (c Counts) MostFirst() []string {
	return slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) })
}

// list names the most common, as in "Workflow (12), TaskRun (3)".
func (c Counts) list(top int) string {
	var items []string
	for i, name := range c.MostFirst() {
		if i == top {
			return strings.Join(items, ", ") + " and others"
		}
		items = append(items, name+" ("+Number(c[name])+")")
	}
	return strings.Join(items, ", ")
}

// WriteJSON leaves it to the writer to note its own failures. None of our types can fail to be encoded.
func WriteJSON[T any](w io.Writer, value T) {
	text, _ := json.MarshalIndent(value, "", "  ")
	for line := range strings.SplitSeq(string(text), "\n") {
		fmt.Fprintln(w, facts.Sanitize(line, math.MaxInt))
	}
}

// JSONList writes each item as it comes, since there can be millions.
type JSONList[T any] struct {
	Out io.Writer
	// Head comes before the list.
	Head  string
	begun bool
}

// Add writes one item.
func (l *JSONList[T]) Add(item T) {
	before := ","
	if !l.begun {
		before, l.begun = l.Head+"[", true
	}
	line, _ := json.Marshal(item)
	fmt.Fprintf(l.Out, "%s\n  %s", before, facts.Sanitize(string(line), math.MaxInt))
}

// End closes the list, and writes what follows it.
func (l *JSONList[T]) End(tail string) {
	if !l.begun {
		fmt.Fprint(l.Out, l.Head+"[")
	}
	fmt.Fprintln(l.Out, "\n]"+tail)
}
