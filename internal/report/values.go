package report

import (
	"slices"

	"pod-cleanup/internal/config"
)

const commentWidth = 100

// ValuesFile combines the suggestions that override no existing setting into one change.
type ValuesFile struct {
	config.Change
	suggestions []*OverviewSuggestion
}

// ValuesFileOf returns the file for the suggestions that have InValuesFile set. It keeps the others for its comments.
func ValuesFileOf(suggestions []*OverviewSuggestion) ValuesFile {
	file := ValuesFile{config.Change{Settings: config.Entry{}}, suggestions}
	for _, a := range suggestions {
		if a.InValuesFile {
			file.Settings.Add(a.change.Settings)
		}
	}
	return file
}

// LeaveOutSmallest returns the file without its smallest suggestion. It is used if the suggestions are each safe, but
// together would delete a dependent before its TTL.
func (f ValuesFile) LeaveOutSmallest() ValuesFile {
	for _, a := range slices.Backward(f.suggestions) {
		if a.InValuesFile {
			a.InValuesFile = false
			a.Text = a.summary + ". " + cutShortWords
			break
		}
	}
	return ValuesFileOf(f.suggestions)
}

// Text formats the file. base has the settings that the file adds to, source describes where they come from, and d has
// the effects of the file.
func (f ValuesFile) Text(source string, base config.Values, d *Diff) string {
	// The leading space keeps this line a comment if it is appended to a file that has no final newline.
	text := " # " + Sanitize("These values add to "+source+".") + "\n"
	if len(f.Settings) == 0 {
		text += comment("There are none, because no remaining suggestion is safe to apply without review.")
	} else {
		text += comment("Apply them with helm upgrade --reuse-values -f, or append them to your own values. " +
			"You can remove any line. " + d.Sentence())
	}
	for _, line := range f.Lines(base) {
		for _, a := range f.suggestions {
			if a.InValuesFile && config.TopLevelKey(a.mainSetting) == line.Key {
				text += comment(a.summary + ". " + a.caution)
			}
		}
		text += line.Text + "\n"
	}
	overruling := 0
	for _, a := range f.suggestions {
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
