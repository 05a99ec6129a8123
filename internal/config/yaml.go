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

// maxDepth is far more than any entry needs. It is limited because decoding uses stack space for each level.
const maxDepth = 1000

var (
	// tagDirective is rejected before parsing. The parser would copy the directive's prefix into each tag before we
	// could check the size.
	tagDirective = regexp.MustCompile(`%TAG[ \t]+!`)
	// tagged matches a value that begins with a tag, other than YAML's own tags such as !!str. It is matched against
	// the source text, because the parsed node does not show the tag in "! retain".
	tagged    = regexp.MustCompile(`^(&\S+\s+)?!([^!]|$)`)
	lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
)

// parseYAML parses the setting overrides, which must be a single document. It does not expand aliases.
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
		return document, fmt.Errorf("%s, and quotes around a value that begins with ! or * (%w)", expectedOneList, err)
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return document, errors.New(expectedOneList)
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

// CheckAliases rejects a file that would be more than twice as large, and over 4 MiB, with its aliases expanded. It
// ignores other errors, which the caller finds when it parses the file.
func CheckAliases(file []byte) (err error) {
	decoder, bytesLeft := yaml.NewDecoder(bytes.NewReader(file)), max(2*len(file), 4<<20)
	for document := new(yaml.Node); err == nil && decoder.Decode(document) == nil; {
		err = checkExpanded(document, &bytesLeft, 0)
	}
	return err
}

// checkExpanded subtracts the expanded size of n from bytesLeft. Each key and value counts with one byte
// for a separator, as often as aliases repeat it. It stops when no bytes are left, so nested aliases cost
// no more than a text of that size.
func checkExpanded(n *yaml.Node, bytesLeft *int, depth int) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	*bytesLeft -= len(n.Value) + 1
	switch {
	case *bytesLeft < 0:
		return errors.New("with its aliases expanded it is too large")
	case depth == maxDepth:
		return fmt.Errorf("it has over %d levels, or an alias is inside its own anchor", maxDepth)
	}
	for _, child := range n.Content {
		if err := checkExpanded(child, bytesLeft, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// refuseTags rejects a YAML tag such as an unquoted !retain. YAML would drop it from a selector, which
// would then match more objects.
func refuseTags(n *yaml.Node, lines [][]rune) error {
	if n.Line > 0 && n.Line <= len(lines) {
		line := lines[n.Line-1]
		rest := line[min(n.Column-1, len(line)):]
		if tagged.MatchString(string(rest[:min(len(rest), 80)])) {
			const problem = `line %d: YAML reads a word that begins with ! as a tag, and drops it: quote it, as in "!retain"`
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
