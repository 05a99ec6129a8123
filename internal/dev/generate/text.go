package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/policy"
)

// variablesTemplate tells the chart's templates which value goes into which variable.
func variablesTemplate() string {
	var text strings.Builder
	text.WriteString("{{/* Written by make generate: each variable's chart value, and the binary's default. */}}\n")
	text.WriteString("{{- define \"pod-cleanup.variables\" -}}\n")
	for _, v := range config.Variables() {
		if v.ChartValue != "" {
			fmt.Fprintf(&text, "%s: {value: %s, default: %q, list: %t}\n",
				strings.TrimPrefix(v.Name, config.Prefix), v.ChartValue, v.Default, syntaxes[v.Type].list)
		}
	}
	text.WriteString("{{- end }}\n\n{{/* What an entry of overrides may have, and what the binary takes for each. */}}\n")
	text.WriteString("{{- define \"pod-cleanup.overrideSyntax\" -}}\n")
	fmt.Fprintf(&text, "entries: %d\nbytes: %d\nnameLength: %d\nkeys:\n", policy.MaxOverrides, config.MaxOverridesBytes, config.MaxNameLength)
	for _, v := range config.Variables() {
		if s := syntaxes[v.Type]; v.InOverrides() {
			except := object{}
			for _, e := range s.except {
				except[e.pattern] = encode(e.want)
			}
			fmt.Fprintf(&text, "  %s: {list: %t, matcher: %t, want: %q, pattern: %s, except: %s}\n",
				v.ChartValue, s.list, slices.Contains(config.Matchers, v.ChartValue), s.want, encode(s.anchored()), encode(except))
		}
	}
	return text.String() + "{{- end }}\n"
}

const tableHead = "| Chart value | Variable | Default | Meaning |\n|---|---|---|---|\n"

var table = regexp.MustCompile(regexp.QuoteMeta(tableHead) + `(\|.*\n)*`)

// withTable rewrites the table of settings on a page of the manual.
func withTable(page string, values []byte) (string, error) {
	if !table.MatchString(page) {
		return "", fmt.Errorf("%s has no table that begins %q", manualFile, tableHead)
	}
	var rows strings.Builder
	for _, v := range config.Variables() {
		standard := cmp.Or(code(v.Default), "empty")
		if v.ChartValue != "" {
			inChart, err := lookUp(values, v.ChartValue)
			if err != nil {
				return "", err
			}
			if inChart != v.Default {
				standard += ", in the chart " + code(inChart)
			}
		}
		fmt.Fprintf(&rows, "| %s | %s | %s | %s |\n", code(v.ChartValue), code(v.Name), standard, v.Meaning)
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
		if values = group[key]; values == nil {
			return "", fmt.Errorf("add %s to values.yaml", path)
		}
	}
	return strings.Trim(string(values), `"[]`), nil
}
