package main

import (
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/report"
)

var valuesKey = regexp.MustCompile(`^( *)(\w+):`)

// withComments rewrites the comment above each setting in values.yaml. It leaves the chart's own values alone.
func withComments(values string) string {
	var lines []string
	var group string
	for line := range strings.Lines(values) {
		if match := valuesKey.FindStringSubmatch(line); match != nil {
			indent, key := match[1], match[2]
			if indent == "" {
				group = key
			} else {
				key = group + "." + key
			}
			lines = replaceComment(lines, key, indent)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "")
}

// replaceComment is given the lines before a key.
func replaceComment(lines []string, key, indent string) []string {
	i := slices.IndexFunc(config.Variables(), func(v config.Variable) bool { return chartValue(v) == key })
	if i < 0 {
		return lines
	}
	for len(lines) > 0 && strings.HasPrefix(lines[len(lines)-1], indent+"#") {
		lines = lines[:len(lines)-1]
	}
	return append(lines, report.Wrap(config.Variables()[i].Meaning, indent+"# ", 120))
}
