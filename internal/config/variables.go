package config

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// Variable describes one setting.
type Variable struct {
	Name             string
	ChartValue       string // empty where the chart works it out
	Default, Meaning string
	Type             reflect.Type
}

// Variables lists what Config reads, in its order. envconfig's own listing uses
// text/template, which makes the linker keep every method: 3 MB more.
func Variables() []Variable { return variablesOf(reflect.TypeFor[Config](), prefix+"_", "") }

var (
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)
	firstWord = regexp.MustCompile(`^[A-Z]+`)
)

func variablesOf(group reflect.Type, namePrefix, valuePrefix string) (variables []Variable) {
	for field := range group.Fields() {
		v := Variable{
			Name:       namePrefix + strings.ToUpper(wordBreak.ReplaceAllString(field.Name, "${1}_$2")),
			ChartValue: valuePrefix + firstWord.ReplaceAllStringFunc(field.Name, strings.ToLower),
			Default:    field.Tag.Get("default"),
			Meaning:    field.Tag.Get("desc"),
			Type:       field.Type,
		}
		if field.Tag.Get("chart") == "-" {
			v.ChartValue = ""
		}
		switch {
		case field.Anonymous:
			variables = append(variables, variablesOf(field.Type, namePrefix, valuePrefix)...)
		case v.Meaning == "":
			variables = append(variables, variablesOf(field.Type, v.Name+"_", v.ChartValue+".")...)
		default:
			variables = append(variables, v)
		}
	}
	return variables
}

// Help lists the variables, for --help.
func Help() string {
	var list strings.Builder
	for _, v := range Variables() {
		fmt.Fprintf(&list, "  %s=%s\n      %s\n", v.Name, v.Default, v.Meaning)
	}
	return list.String()
}

// closest returns the variable whose name has the most three-letter runs in common with name.
func closest(variables []Variable, name string) (best string) {
	bestScore := -1.0
	for _, v := range variables {
		if v.Name == name {
			return name
		}
		shared := 0
		for i := len(prefix); i+3 <= len(v.Name); i++ {
			if strings.Contains(name, v.Name[i:i+3]) {
				shared++
			}
		}
		if score := float64(shared) / float64(len(v.Name)+len(name)); score > bestScore {
			best, bestScore = v.Name, score
		}
	}
	return best
}
