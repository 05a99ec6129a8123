package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/config"
)

//go:embed chart.schema.json
var written []byte

// base has the values that only the chart reads, the rules that span several values,
// and a definition for each type that a setting has.
var base = bytes.Replace(written, []byte("TOOLS"), []byte(toolsPattern()), 1)

// toolsPattern lets a hyphen stand anywhere in a name, as in argo-cd.
func toolsPattern() string {
	var ids []string
	for _, id := range catalog.ToolIDs() {
		ids = append(ids, strings.Join(strings.Split(id, ""), "[ -]*"))
	}
	return strings.Join(ids, "|")
}

// object is a JSON object. What is in it stays as it was written.
type object map[string]json.RawMessage

// emptyGroup is the schema of a group such as pods, before it has its settings.
const emptyGroup = `{"type": ["object", "null"], "additionalProperties": false}`

// chartSchema points each setting at the definition of its type: at the top level, and in an entry of overrides.
func chartSchema() (string, error) {
	root := decode(base)
	definitions := decode(root["definitions"])
	override := decode(definitions["override"])
	for _, v := range config.Variables() {
		if chartValue(v) == "" || v.IsYAML() { // the base has overrides
			continue
		}
		typeName := v.Type
		if definitions[typeName] == nil {
			return "", fmt.Errorf("%s: add the definition %s to chart.schema.json", v.Name, typeName)
		}
		reference := fmt.Appendf(nil, `{"$ref": "#/definitions/%s"}`, typeName)
		addProperty(root, chartValue(v), reference)
		if v.InOverrides() {
			addProperty(override, chartValue(v), reference)
		}
	}
	definitions["override"] = encode(override)
	root["definitions"] = encode(definitions)
	text, err := json.MarshalIndent(root, "", "  ")
	return string(text) + "\n", err
}

// addProperty puts a value's schema at a path such as pods.failedTTL.
func addProperty(schema object, path string, value json.RawMessage) {
	properties := decode(schema["properties"])
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		if properties[key] == nil {
			properties[key] = json.RawMessage(emptyGroup)
		}
		group := decode(properties[key])
		addProperty(group, rest, value)
		value = encode(group)
	}
	properties[key] = value
	schema["properties"] = encode(properties)
}

// decode treats empty text as an empty object.
func decode(text []byte) object {
	decoded := object{}
	if text == nil {
		return decoded
	}
	if err := json.Unmarshal(text, &decoded); err != nil {
		panic(fmt.Errorf("chart.schema.json: %w", err))
	}
	return decoded
}

func encode(value object) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // each part was decoded before, or is written in this file
	}
	return text
}
