package report

import (
	"math"
	"strings"

	"github.com/rivo/uniseg"

	"pod-cleanup/internal/facts"
)

const (
	indent    = "    "
	columnGap = 2
	ellipsis  = "..."
)

// displayWidth returns the number of terminal columns that a text needs. A Chinese character or an emoji needs two, and
// a combining accent needs none.
var displayWidth = uniseg.StringWidth

// clip shortens text to a width. It never splits an emoji, or a letter from its accent.
func clip(text string, width int) string {
	room := width - len(ellipsis)
	for characters := uniseg.NewGraphemes(text); displayWidth(text) > width && characters.Next(); {
		room -= characters.Width()
		if start, _ := characters.Positions(); room < 0 {
			return text[:start] + ellipsis
		}
	}
	return text
}

// Wrap removes control characters from text, and breaks it into indented lines. It never splits a word, because users
// copy names into commands.
func Wrap(text, indent string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(facts.Sanitize(text, math.MaxInt)) {
		if last := len(lines) - 1; last >= 0 && displayWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(append(lines, ""), "\n")
}

// Command formats a shell command with an indent. It never wraps or shortens the command, because that could change
// what it deletes.
func Command(command string) string {
	var lines []string
	for line := range strings.SplitSeq(command, "\n") { // A quoted value can have several lines.
		lines = append(lines, facts.Sanitize(line, math.MaxInt))
	}
	return "  " + strings.Join(lines, "\n") + "\n"
}

// align formats each row as one line, with the fields in columns and control characters removed. It shortens only the
// last column to fit the width.
func align(rows [][]string, width int) []string {
	lines := make([]string, len(rows))
	for column := range len(rows[0]) - 1 {
		widest := 0
		for _, fields := range rows {
			widest = max(widest, displayWidth(Sanitize(fields[column])))
		}
		for i, fields := range rows {
			field := Sanitize(fields[column])
			lines[i] += field + strings.Repeat(" ", widest+columnGap-displayWidth(field))
		}
	}
	const leastRoom = 20
	for i, fields := range rows {
		last := clip(Sanitize(fields[len(fields)-1]), max(width-displayWidth(lines[i]), leastRoom))
		lines[i] = strings.TrimRight(lines[i]+last, " ") + "\n"
	}
	return lines
}

func table(rows [][]string, width int) string { return strings.Join(align(rows, width), "") }

// Screen describes the space that is available for output.
type Screen struct {
	Width int
	// Top is the maximum number of rows in a list.
	Top int
}

// firstItems returns the first s.Top items of a list, and a line that counts the others.
func firstItems[T any](s Screen, all []T) (shown []T, more string) {
	if len(all) <= s.Top {
		return all, ""
	}
	return all[:s.Top], "  And " + Number(len(all)-s.Top) + " more. To see all, add --top 0.\n"
}
