package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	"pod-cleanup/internal/policy"
)

const indent = "    "

// Table is what explain prints: a row for each verdict, and under it the reason in words.
func Table(verdicts []*policy.Verdict, now time.Time, width int) string {
	rows := [][]string{{"NAME", "OUTCOME", "VERDICT", "REASON", "DUE"}}
	verdicts = slices.SortedFunc(slices.Values(verdicts), func(a, b *policy.Verdict) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	for _, v := range verdicts {
		verdict, due := "delete", "now"
		if v.IsKept() {
			verdict, due = "keep", dueIn(v, now)
		}
		rows = append(rows, []string{strings.ToLower(v.Kind.String()) + "/" + Inert(v.Name), v.Outcome.String(), verdict, v.Reason.String(), due})
	}

	widths, room := make([]int, len(rows[0])), width
	for column := len(widths) - 1; column >= 0; column-- {
		for _, row := range rows {
			// Names get the room that is left. A longer one is never cut, but has a line to itself.
			if size := len(row[column]) + 2; column > 0 || size <= room {
				widths[column] = max(widths[column], size)
			}
		}
		room -= widths[column]
	}
	widths[0] = max(widths[0], len("NAME  "))

	var table strings.Builder
	for i, row := range rows {
		if len(row[0])+2 > widths[0] {
			table.WriteString(row[0] + "\n")
			row[0] = ""
		}
		fmt.Fprintf(&table, "%-*s%-*s%-*s%-*s%s\n", widths[0], row[0], widths[1], row[1], widths[2], row[2], widths[3], row[3], row[4])
		if i > 0 {
			table.WriteString(wrap(verdicts[i-1].Why(), width) + wrap(warning(verdicts[i-1]), width))
		}
	}
	return table.String()
}

func dueIn(v *policy.Verdict, now time.Time) string {
	switch v.Reason {
	case policy.Waiting:
		return "in " + duration.HumanDuration(v.Due.Sub(now))
	case policy.WithJob:
		return dueIn(v.Job, now)
	default:
		return "-"
	}
}

// wrap breaks text into indented lines.
func wrap(text string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(Inert(text)) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(append(lines, ""), "\n")
}
