package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDepth is far more than any entry needs. Each level takes stack while it is decoded.
const maxDepth = 1000

var (
	// The parser would copy this directive's prefix into each tag, before we could count it.
	tagDirective = regexp.MustCompile(`%TAG[ \t]+!`)
	// tagged matches a value that begins with a tag, other than YAML's own such as !!str.
	// The text must say so, since a node shows no trace of the tag in "! retain".
	tagged    = regexp.MustCompile(`^(&\S+\s+)?!([^!]|$)`)
	lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
)

// parseYAML reads the one document of the setting overrides, and expands no alias.
func parseYAML(text string) (document yaml.Node, err error) {
	switch {
	case len(text) > MaxOverridesBytes:
		return document, fmt.Errorf("it has %d bytes: expected at most %d", len(text), MaxOverridesBytes)
	case tagDirective.MatchString(text):
		return document, errors.New("it has a %TAG directive: expected none")
	}
	text = strings.TrimPrefix(text, "\ufeff")
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return document, fmt.Errorf("%s, and quotes around a value that begins with ! or * (%w)", wantOneList, err)
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return document, errors.New(wantOneList)
	}
	if err := checkExpanded(&document, new(MaxOverridesBytes), 0); err != nil {
		return document, fmt.Errorf("%w: expected at most %d bytes", err, MaxOverridesBytes)
	}
	var lines [][]rune
	for _, line := range lineBreak.Split(text, -1) {
		lines = append(lines, []rune(line))
	}
	return document, refuseTags(&document, lines)
}

// CheckAliases refuses a file that its aliases would make more than twice as large, and over 4 MiB.
// It leaves any other fault to whoever reads the file.
func CheckAliases(file []byte) (err error) {
	decoder, room := yaml.NewDecoder(bytes.NewReader(file)), max(2*len(file), 4<<20)
	for document := new(yaml.Node); err == nil && decoder.Decode(document) == nil; {
		err = checkExpanded(document, &room, 0)
	}
	return err
}

// checkExpanded counts each key and value, with a byte to set it apart, as often as aliases repeat it.
// It stops where no room is left, so nested aliases cost no more than a text of that size.
func checkExpanded(n *yaml.Node, room *int, depth int) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	*room -= len(n.Value) + 1
	switch {
	case *room < 0:
		return errors.New("with its aliases expanded it is too large")
	case depth == maxDepth:
		return fmt.Errorf("it has over %d levels, or an alias is inside its own anchor", maxDepth)
	}
	for _, child := range n.Content {
		if err := checkExpanded(child, room, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// refuseTags is for an unquoted !retain. YAML would drop that from a selector, which would then match more.
func refuseTags(n *yaml.Node, lines [][]rune) error {
	if n.Line > 0 && n.Line <= len(lines) {
		line := lines[n.Line-1]
		rest := line[min(n.Column-1, len(line)):]
		if tagged.MatchString(string(rest[:min(len(rest), 80)])) {
			const problem = `line %d: YAML takes a word that begins with ! for a tag, and drops it: quote it, as in "!retain"`
			return fmt.Errorf(problem, n.Line)
		}
	}
	for _, child := range n.Content {
		if err := refuseTags(child, lines); err != nil {
			return err
		}
	}
	return nil
}
