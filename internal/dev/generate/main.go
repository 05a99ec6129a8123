// Command generate writes what follows from the settings and the catalog: the chart's schema,
// its list of variables, the comments on its settings, its README, and the manual's tables. Run it with make generate.
package main

import (
	"log"
	"os"
	"path/filepath"
)

const (
	chart        = "charts/pod-cleanup/"
	valuesFile   = chart + "values.yaml"
	schemaFile   = chart + "values.schema.json"
	templateFile = chart + "templates/_variables.tpl"
	ownersFile   = "docs/owners.md"
	rulesFile    = "docs/protections.md"
	readmeFile   = chart + "README.md"
	manualFile   = "docs/settings.md"
)

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the expected text of each file, by its path in the checkout.
func generate(checkout string) (map[string]string, error) {
	schema, err := chartSchema()
	if err != nil {
		return nil, err
	}
	values, err := os.ReadFile(filepath.Join(checkout, valuesFile))
	if err != nil {
		return nil, err
	}
	values = []byte(withComments(string(values)))
	files := map[string]string{valuesFile: string(values), schemaFile: schema, templateFile: variablesTemplate()}
	if files[readmeFile], err = chartReadme(values); err != nil {
		return nil, err
	}
	for path, rewrite := range map[string]func(page string) (string, error){
		manualFile: func(page string) (string, error) { return withTable(page, values) },
		ownersFile: withCatalog,
		rulesFile:  withRules,
	} {
		page, err := os.ReadFile(filepath.Join(checkout, path))
		if err != nil {
			return nil, err
		}
		if files[path], err = rewrite(string(page)); err != nil {
			return nil, err
		}
	}
	return files, nil
}
