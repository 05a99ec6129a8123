package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
)

// catalogTable matches any of the catalog's tables.
var catalogTable = regexp.MustCompile(`(?m)^\|.* Read in \|\n(\|.*\n)*`)

// withCatalog rewrites the catalog's tables on a page of the manual, which must have them in this order.
func withCatalog(page string) (string, error) {
	tables := []string{
		ownersTable(catalog.Disposable),
		ownersTable(catalog.UntilItEnds),
		ownersTable(catalog.RunsAgain),
		ownersTable(catalog.NoClaim),
		toolsTable(),
		sidecarsTable(),
	}
	prose := catalogTable.Split(page, -1)
	if found := len(prose) - 1; found != len(tables) {
		return "", fmt.Errorf("%s has %d tables with the column \"Read in\": want %d", ownersFile, found, len(tables))
	}
	var text strings.Builder
	for i, table := range tables {
		text.WriteString(prose[i] + table)
	}
	return text.String() + prose[len(tables)], nil
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func tableTop(headings ...string) string {
	return tableRow(headings...) + strings.Repeat("|---", len(headings)) + "|\n"
}

func source(e catalog.Evidence) string { return e.Project + "@" + e.Version }

func codes(texts []string) string { return "`" + strings.Join(texts, "`, `") + "`" }

// ownersTable has one row for all the kinds that were read in one version of a project.
func ownersTable(class catalog.Class) string {
	var sources []string
	kinds := map[string][]string{}
	for _, o := range catalog.Owners {
		if o.Class != class {
			continue
		}
		from := source(o.Evidence)
		if kinds[from] == nil {
			sources = append(sources, from)
		}
		kinds[from] = append(kinds[from], string(o.Kind))
	}
	text := tableTop("Kinds", "Read in")
	for _, from := range sources {
		text += tableRow(codes(kinds[from]), from)
	}
	return text
}

func toolsTable() string {
	text := tableTop("Tool", "Marks", "Read in")
	for _, tool := range catalog.DeployTools {
		marks := slices.Concat(tool.Labels, tool.Annotations, tool.Managers)
		text += tableRow(code(tool.ID()), codes(marks), source(tool.Evidence))
	}
	return text
}

func sidecarsTable() string {
	text := tableTop("Containers", "Read in")
	for _, sidecar := range catalog.Sidecars {
		names := codes(sidecar.Containers)
		if sidecar.DoesTheWork {
			names = "Any other, once " + names + " has ended"
		}
		text += tableRow(names, source(sidecar.Evidence))
	}
	return text + tableRow(codes(catalog.HandWritten), "")
}
