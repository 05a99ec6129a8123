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

// Number formats a count with commas as thousands separators.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Plural formats a count and its noun, as in "1 pod" or "2 pods".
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

// Counts maps a text to the number of its occurrences.
type Counts map[string]int

// maxCounts limits the number of different texts, since they come from the cluster and can all differ.
const maxCounts = 1000

// Add counts a text. It ignores an empty text, and ignores a new text once there are maxCounts of them.
func (c Counts) Add(text string) {
	hasRoom := c[text] > 0 || len(c) < maxCounts
	if text != "" && hasRoom {
		c[text]++
	}
}

// MostFirst returns the texts, the one with the highest count first.
func (c Counts) MostFirst() []string {
	return slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) })
}

// list formats the most common texts with their counts, as in "Workflow (12), TaskRun (3)".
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

// WriteJSON writes a value as indented JSON. It returns no error, because w records its own write errors and all our
// types can be encoded.
func WriteJSON[T any](w io.Writer, value T) {
	text, _ := json.MarshalIndent(value, "", "  ")
	for line := range strings.SplitSeq(string(text), "\n") {
		fmt.Fprintln(w, facts.Sanitize(line, math.MaxInt))
	}
}

// JSONList writes a JSON array one item at a time, since there can be millions of items.
type JSONList[T any] struct {
	Out io.Writer
	// Head is written before the array.
	Head  string
	begun bool
}

// Add writes one item.
func (l *JSONList[T]) Add(item T) {
	before := ","
	if !l.begun {
		before = l.Head + "["
		l.begun = true
	}
	line, _ := json.Marshal(item)
	fmt.Fprintf(l.Out, "%s\n  %s", before, facts.Sanitize(string(line), math.MaxInt))
}

// End closes the array, and writes tail after it.
func (l *JSONList[T]) End(tail string) {
	if !l.begun {
		fmt.Fprint(l.Out, l.Head+"[")
	}
	fmt.Fprintln(l.Out, "\n]"+tail)
}
