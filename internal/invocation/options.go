package invocation

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/selection"
)

// Format is the value of -o.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	Names  Format = "name"
	Values Format = "values"
)

// Formats lists the output formats that the command supports.
func (c Command) Formats() []Format {
	switch c {
	case Overview:
		return []Format{Text, JSON, Values}
	case Explain:
		return []Format{Text, JSON, Names}
	default:
		return []Format{Text, JSON}
	}
}

// Options are the parsed flags that are neither settings nor part of the selection.
type Options struct {
	Output Format
	// By is empty without --by.
	By selection.Dimension
	// Top is the largest number of rows in a list.
	Top       int
	OlderThan facts.TTL
	// Since is never without --since.
	Since facts.TTL
}

func parseOptions(line CommandLine) (o Options, err error) {
	if err := checkContradictions(line); err != nil {
		return o, err
	}
	o.Output = cmp.Or(Format(strings.ToLower(strings.TrimSpace(line.Output))), Text)
	if formats := line.Command.Formats(); !slices.Contains(formats, o.Output) {
		return o, fmt.Errorf("unsupported output format %.80q: this command supports %s", line.Output, JoinFormats(formats))
	}
	o.By = selection.Dimension(strings.ToLower(strings.Trim(line.By, " ,")))
	if line.By != "" && !slices.Contains(selection.Dimensions, o.By) {
		return o, fmt.Errorf("--by %.80q: expected node, cause or owner", line.By)
	}
	if o.Top, err = config.ParseCount(cmp.Or(line.Top, "15")); err != nil {
		return o, fmt.Errorf("--top %.80q: %w", line.Top, err)
	}
	o.Top = cmp.Or(o.Top, math.MaxInt)
	if o.OlderThan, err = parseAge("--older-than", line.OlderThan, policy.MinAge); err != nil {
		return o, err
	}
	o.Since, err = parseAge("--since", line.Since, facts.Never)
	return o, err
}

func checkContradictions(line CommandLine) error {
	if line.AllNamespaces && (len(line.Namespaces) > 0 || line.Settings.Namespaces.IsGiven()) {
		return errors.New("-n names some namespaces and -A all of them: give only one")
	}
	if line.Command == Status && line.Defaults {
		return errors.New("--defaults ignores every release, so status would have nothing to show: leave it out")
	}
	if (line.Installed && line.FromCronJob != "") || (line.Defaults && line.namesRelease()) {
		return errors.New("--installed finds the release, --from-cronjob names it, and --defaults ignores it: give only one")
	}
	return nil
}

func parseAge(flag, text string, byDefault facts.TTL) (facts.TTL, error) {
	if text == "" {
		return byDefault, nil
	}
	age, err := config.ParseAge(text)
	if err != nil {
		return age, fmt.Errorf("%s %.80q: %w", flag, text, err)
	}
	return age, nil
}

// JoinFormats writes a list such as "text, json or name".
func JoinFormats(formats []Format) string {
	var names []string
	for _, format := range formats {
		names = append(names, string(format))
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
