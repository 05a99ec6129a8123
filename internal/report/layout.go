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

// cells is the width of a text on a terminal. A Chinese character or an emoji takes two, and an accent none.
var cells = uniseg.StringWidth

// clip shortens text to a width. It never parts a letter from its accent, or an emoji.
func clip(text string, width int) string {
	room := width - len(ellipsis)
	for characters := uniseg.NewGraphemes(text); cells(text) > width && characters.Next(); {
		room -= characters.Width()
		if start, _ := characters.Positions(); room < 0 {
			return text[:start] + ellipsis
		}
	}
	return text
}

// Wrap breaks text into inert, indented lines. It breaks no word, since people copy names into commands.
func Wrap(text, indent string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(facts.Sanitize(text, math.MaxInt)) {
		if last := len(lines) - 1; last >= 0 && cells(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(append(lines, ""), "\n")
}

// Command prints a shell command, indented. It never wraps or shortens it, because that could change what it deletes.
func Command(command string) string {
	var lines []string
	for line := range strings.SplitSeq(command, "\n") { // A quoted value can have several lines.
		lines = append(lines, facts.Sanitize(line, math.MaxInt))
	}
	return "  " + strings.Join(lines, "\n") + "\n"
}

// align makes an inert line of each row, with the fields in columns. It cuts only the last, to fit the width.
func align(rows [][]string, width int) []string {
	lines := make([]string, len(rows))
	for column := range len(rows[0]) - 1 {
		widest := 0
		for _, fields := range rows {
			widest = max(widest, cells(Sanitize(fields[column])))
		}
		for i, fields := range rows {
			field := Sanitize(fields[column])
			lines[i] += field + strings.Repeat(" ", widest+columnGap-cells(field))
		}
	}
	const leastRoom = 20
	for i, fields := range rows {
		last := clip(Sanitize(fields[len(fields)-1]), max(width-cells(lines[i]), leastRoom))
		lines[i] = strings.TrimRight(lines[i]+last, " ") + "\n"
	}
	return lines
}

func table(rows [][]string, width int) string { return strings.Join(align(rows, width), "") }

// Screen is the room for a text.
type Screen struct {
	Width int
	// Top is the most rows that a list has.
	Top int
}

// top returns the first items of a list, and a line that counts the others.
func top[T any](s Screen, all []T) (shown []T, more string) {
	if len(all) <= s.Top {
		return all, ""
	}
	return all[:s.Top], "  And " + Number(len(all)-s.Top) + " more. To see all, add --top 0.\n"
}
