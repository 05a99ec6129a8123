package report

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/selection"
	"pod-cleanup/internal/survey"
)

// Read logs and counts the findings of a survey, such as failed reads.
func (j *Journal) Read(found survey.Findings) {
	LogFindings(j.logger, found)
	j.update(func(s *Summary) {
		for _, failure := range found.Failures {
			s.recordError(failure.Err)
		}
		for namespace, n := range found.Unevaluated {
			s.Unevaluated += n
			s.Left[namespace] += n
		}
	})
}

// LogFindings logs everything that a survey could not read or evaluate, and each setting that is probably a mistake.
func LogFindings(logger *slog.Logger, found survey.Findings) {
	for _, f := range found.Failures {
		var hint string
		if f.Namespace == "" && f.Refused() {
			hint = "if you may read only some namespaces, name them with -n NAMESPACE, or in the setting namespaces"
		}
		logger.Error("read failed", optional("namespace", f.Namespace), optional("hint", hint), "error", f.Err)
	}
	for _, name := range found.Namespaces.NotFound {
		logger.Warn("namespace not found", "namespace", name)
	}
	if found.Namespaces.NoneMatch {
		logger.Warn("no namespace is covered", "hint", "check namespaces, excludeNamespaces and namespaceSelector")
	}
	for _, w := range found.Warnings {
		logger.Warn(w.Problem, "setting", string(w.Setting), "entry", w.Entry, "hint", w.Hint)
	}
	if found.FileBytes > 0 {
		logger.Info("using a file", "objects", found.Listed, "bytes", found.FileBytes)
	}
	if found.NoRoom != nil {
		logger.Warn("no room for all objects", "error", found.NoRoom, "hint",
			"give TMPDIR a writable volume, as the chart does, or raise spool.sizeLimit; "+
				"until then, each run evaluates a different part of the objects")
	}
	if found.OwnersUnread > 0 {
		logger.Warn("owners not read", "owners", found.OwnersUnread,
			"hint", "their pods and Jobs are kept until a later run reads them; raise rate or the timeout to get further")
	}
	if len(found.Unevaluated) > 0 && errors.Is(found.Cut, config.ErrTimeout) {
		logger.Warn("time ran out", "hint", "raise the timeout or rate, or look at one namespace")
	}
}

// MissWords explains why a filter matched no object.
func MissWords(miss selection.Miss) string {
	switch {
	case miss.Flag == "":
		return "Each filter matches something, but nothing matches them all."
	case len(miss.Nearest) == 0:
		return fmt.Sprintf("Nothing matches %s %s.", miss.Flag, miss.Pattern)
	}
	const words = "Nothing matches %s %s. The nearest that exist: %s."
	return fmt.Sprintf(words, miss.Flag, miss.Pattern, strings.Join(miss.Nearest, ", "))
}

// MissingWords returns the message for named objects that do not exist.
func MissingWords(s selection.Selection, names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, strconv.Quote(name))
	}
	words := "there is no " + s.Noun() + " " + strings.Join(quoted, " or ") + " in " + namespacesOf(s)
	// pflag reads the value in "--dry-run client" as an argument, so such a value arrives here as a name.
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(switchValues, name) }) {
		words += ". If that is the value of a flag, put = before it, as in --dry-run=client"
	}
	return words
}

var switchValues = []string{"true", "false", "client", "server", "none"}

// NothingWords returns the message for a selection that has no filter and found no object.
func NothingWords(s selection.Selection) string {
	switch {
	case len(s.Names) > 0:
		return "No " + s.Noun() + " in " + namespacesOf(s) + " matches " + strings.Join(s.Names, " or ") + "."
	case s.Kind != nil:
		return "There are no " + s.Noun() + "s in " + namespacesOf(s) + "."
	}
	return "There are no pods or Jobs in " + namespacesOf(s) + "."
}

func namespacesOf(s selection.Selection) string {
	return cmp.Or(strings.Join(s.Namespaces, ", "), "the cluster")
}
