package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"pod-cleanup/internal/config"
)

// base has the values that only the chart reads, and the rules that span several values.
//
//go:embed chart.schema.json
var base []byte

// object is a JSON object.
type object map[string]json.RawMessage

// chartSchema adds each setting to the base.
func chartSchema() (string, error) {
	var root object
	var named struct{ Properties, Definitions object }
	if err := json.Unmarshal(base, &root); err != nil {
		return "", err
	}
	if err := json.Unmarshal(base, &named); err != nil {
		return "", err
	}
	groups := map[string]object{}
	for _, v := range config.Variables() {
		if v.ChartValue == "" || v.IsYAML() { // _overrides.tpl checks that, since a schema's error can't name an entry
			continue
		}
		syntax, known := syntaxes[v.Type]
		if !known {
			return "", fmt.Errorf("%s: add the type %s to syntaxes", v.Name, v.Type)
		}
		named.Definitions[v.Type.Name()] = syntax.schema()
		value := reference(v.Type.Name(), syntax)
		if group, key, nested := strings.Cut(v.ChartValue, "."); nested {
			if groups[group] == nil {
				groups[group] = object{}
			}
			groups[group][key] = value
		} else {
			named.Properties[v.ChartValue] = value
		}
	}
	for name, group := range groups {
		named.Properties[name] = fill(`{"type": ["object", "null"], "additionalProperties": false, "properties": %s}`, encode(group))
	}
	root["properties"], root["definitions"] = encode(named.Properties), encode(named.Definitions)

	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(root)
	return text.String(), err
}

// reference points a value at its definition. A list may be a YAML list, or text with commas.
func reference(definition string, s syntax) json.RawMessage {
	ref := fill(`{"$ref": %s}`, encode("#/definitions/"+definition))
	if s.list {
		ref = fill(`{"if": {"type": "array"}, "then": {"items": %[1]s}, "else": %[1]s}`, ref)
	}
	if s.narrows {
		const blank = `{"anyOf": [
			{"type": "array", "minItems": 1, "items": {"type": ["string", "null"], "pattern": "^[\\s,]*$"}},
			{"type": "string", "pattern": "^\\s*,[\\s,]*$"}]}`
		ref = fill(`{"allOf": [%s, {"if": %s, "then": {"const": "some names, or null or [] for the default"}}]}`, ref, json.RawMessage(blank))
	}
	return ref
}

// schema holds a bad value against a const that says what would be right, which Helm then prints.
func (s syntax) schema() json.RawMessage {
	good := fill(`{"type": ["string", "null"], "pattern": %s}`, encode(s.anchored()))
	if s.unquoted != "" {
		good = fill(`{"anyOf": [%s, %s]}`, json.RawMessage(s.unquoted), good)
	}
	schema := fill(`{"if": %s, "else": {"const": %s}}`, good, encode(s.want))
	for _, e := range s.except {
		schema = fill(`{"if": {"type": "string", "pattern": %s}, "then": {"const": %s}, "else": %s}`, encode(e.pattern), encode(e.want), schema)
	}
	return schema
}

func fill(format string, parts ...json.RawMessage) json.RawMessage {
	args := make([]any, len(parts))
	for i, part := range parts {
		args[i] = part
	}
	return fmt.Appendf(nil, format, args...)
}

func encode[T string | object](value T) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // a fragment in this package is no JSON
	}
	return text
}
