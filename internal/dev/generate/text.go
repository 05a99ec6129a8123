package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/config"
)

// chartValue is empty for the timeout, which the chart works out itself.
func chartValue(v config.Variable) string {
	if v.Key == "timeout" {
		return ""
	}
	return string(v.Key)
}

// variablesTemplate tells the chart's templates which value goes into which environment variable.
func variablesTemplate() string {
	var text strings.Builder
	text.WriteString("{{/* Written by make generate: each variable's chart value, and the binary's default. */}}\n")
	text.WriteString("{{- define \"pod-cleanup.variables\" -}}\n")
	for _, v := range config.Variables() {
		if chartValue(v) == "" {
			continue
		}
		name := strings.TrimPrefix(v.Name, config.Prefix)
		fmt.Fprintf(&text, "%s: {value: %s, default: %q, list: %t}\n", name, chartValue(v), v.Default, v.IsList())
	}
	return text.String() + "{{- end }}\n"
}

const tableHead = "| Chart value | Environment variable | Default | Meaning |\n|---|---|---|---|\n"

var table = regexp.MustCompile(regexp.QuoteMeta(tableHead) + `(\|.*\n)*`)

// withTable rewrites the table of settings on a page of the manual.
func withTable(page string, values []byte) (string, error) {
	if !table.MatchString(page) {
		return "", fmt.Errorf("%s has no table that begins %q", manualFile, tableHead)
	}
	var rows strings.Builder
	for _, v := range config.Variables() {
		defaults := cmp.Or(code(v.Default), "empty")
		if chartValue(v) != "" {
			inChart, err := lookUp(values, chartValue(v))
			if err != nil {
				return "", err
			}
			if inChart != v.Default {
				defaults += ", in the chart " + code(inChart)
			}
		}
		meaning := strings.ReplaceAll(v.Meaning, "*", `\*`)
		fmt.Fprintf(&rows, "| %s | %s | %s | %s |\n", code(chartValue(v)), code(v.Name), defaults, meaning)
	}
	return table.ReplaceAllLiteralString(page, tableHead+rows.String()), nil
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// lookUp returns a value in values.yaml as a variable would spell it.
func lookUp(values []byte, path string) (string, error) {
	for key := range strings.SplitSeq(path, ".") {
		var group map[string]json.RawMessage
		if err := yaml.Unmarshal(values, &group); err != nil {
			return "", err
		}
		values = group[key]
		if values == nil {
			return "", fmt.Errorf("add %s to values.yaml", path)
		}
	}
	return strings.Trim(string(values), `"[]`), nil
}
