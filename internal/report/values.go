package report

import (
	"pod-cleanup/internal/config"
)

const commentWidth = 100

// ValuesFile is the suggestions that overrule nobody, as one change.
type ValuesFile struct {
	config.Change
	advice []*Advice
}

// ValuesFileOf takes all of overview's suggestions.
func ValuesFileOf(advice []*Advice) ValuesFile {
	file := ValuesFile{config.Change{Settings: config.Entry{}}, advice}
	for _, a := range advice {
		if a.InValuesFile {
			file.Settings.Add(a.change.Settings)
		}
	}
	return file
}

// Text takes the settings that the file is for, in words and as values, and all that the file would change.
func (f ValuesFile) Text(source string, base config.Values, d *Diff) string {
	text := "# " + Inert("These values add to "+source+".") + "\n"
	text += comment("Apply them with helm upgrade --reuse-values -f, or append them to your own values. " +
		"You can remove any line. " + d.Sentence())
	for _, line := range f.Lines(base) {
		for _, a := range f.advice {
			if a.InValuesFile && config.TopLevelKey(a.topic) == line.Key {
				text += comment(a.summary + ".")
			}
		}
		text += line.Text + "\n"
	}
	overruling := 0
	for _, a := range f.advice {
		if !a.change.IsTopLevel() {
			overruling++
		} else if !a.InValuesFile {
			text += comment("Left out: " + a.Text)
		}
	}
	if overruling > 0 {
		text += comment("The command overview shows " + Plural(overruling, "more suggestion") + ", each with its risk.")
	}
	return text
}

func comment(text string) string { return Wrap(text, "# ", commentWidth) }
