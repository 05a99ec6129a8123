package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/report"
)

// catalogList matches any of the catalog's lists, with the comment that marks it.
var catalogList = regexp.MustCompile(`(?m)^<!-- catalog -->\n(.+\n)*`)

// withCatalog rewrites the catalog's lists on a page of the manual, which must have them in this order.
func withCatalog(page string) (string, error) {
	lists := []string{
		ownersList(catalog.Disposable),
		ownersList(catalog.UntilFinished),
		ownersList(catalog.RunsAgain),
		toolsList(true),
		toolsList(false),
	}
	prose := catalogList.Split(page, -1)
	if found := len(prose) - 1; found != len(lists) {
		return "", fmt.Errorf("%s has %d lists after <!-- catalog -->: expected %d", ownersFile, found, len(lists))
	}
	var text strings.Builder
	for i, list := range lists {
		text.WriteString(prose[i] + "<!-- catalog -->\n" + report.Wrap(list, "", proseWidth))
	}
	return text.String() + prose[len(lists)], nil
}

const proseWidth = 120

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func tableTop(headings ...string) string {
	return tableRow(headings...) + strings.Repeat("|---", len(headings)) + "|\n"
}

func codes(texts []string) string { return "`" + strings.Join(texts, "`, `") + "`" }

func ownersList(class catalog.Class) string {
	var kinds []string
	for _, o := range catalog.Owners {
		if o.Class == class {
			kinds = append(kinds, string(o.Kind))
		}
	}
	return codes(kinds)
}

// toolsList lists each tool with the labels, annotations and field managers that identify it.
func toolsList(onDemand bool) string {
	var ids []string
	keys := map[string][]string{}
	for _, tool := range catalog.DeployTools {
		if tool.OnDemand == onDemand {
			ids = append(ids, tool.ID())
			keys[tool.ID()] = slices.Concat(keys[tool.ID()], tool.Labels, tool.Annotations, tool.Managers)
		}
	}
	var tools []string
	for _, id := range slices.Compact(ids) {
		tools = append(tools, "**"+id+"** ("+codes(keys[id])+")")
	}
	return strings.Join(tools, ", ")
}
