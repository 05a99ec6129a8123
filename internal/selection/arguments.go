package selection

import (
	"errors"
	"fmt"
	"strings"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Arguments are the kind and the names on a command line.
type Arguments struct {
	// Kind is nil if there are no arguments, or only names.
	Kind *facts.Kind
	// Singular is true if the kind was written as pod or job, which usually comes before a name.
	Singular bool
	Names    policy.Globs
}

// ErrMixedForms means that some arguments have the form KIND/NAME and others do not.
var ErrMixedForms = errors.New("the forms KIND NAME and KIND/NAME can't be mixed")

// kindWords has the words that kubectl accepts for a pod and a Job.
var kindWords = map[string]Arguments{
	"po":         {Kind: new(facts.Pod), Singular: true},
	"pod":        {Kind: new(facts.Pod), Singular: true},
	"pods":       {Kind: new(facts.Pod)},
	"job":        {Kind: new(facts.Job), Singular: true},
	"job.batch":  {Kind: new(facts.Job), Singular: true},
	"jobs":       {Kind: new(facts.Job)},
	"jobs.batch": {Kind: new(facts.Job)},
}

// IsKind reports whether a word means pods or Jobs.
func IsKind(word string) bool { return kindOf(word).Kind != nil }

func kindOf(word string) Arguments { return kindWords[strings.ToLower(strings.TrimSpace(word))] }

// Plural is the argument for all objects of a kind.
func Plural(kind facts.Kind) string { return strings.ToLower(kind.String()) + "s" }

// ParseArguments reads kubectl's grammar, which is KIND [NAME...] or KIND/NAME..., for a single kind.
// A name may be a glob. The kind may be missing, and the caller decides whether its command allows that.
func ParseArguments(args []string) (Arguments, error) {
	if len(args) == 0 {
		return Arguments{}, nil
	}
	for _, arg := range args {
		if strings.Contains(arg, "/") != strings.Contains(args[0], "/") {
			return Arguments{}, fmt.Errorf("%.200q: %w", strings.Join(args, " "), ErrMixedForms)
		}
	}
	if strings.Contains(args[0], "/") {
		return parseQualifiedNames(args)
	}
	parsed := kindOf(args[0])
	if parsed.Kind != nil {
		args = args[1:]
	}
	for _, name := range args {
		if err := parsed.addName(name); err != nil {
			return Arguments{}, fmt.Errorf("%.200q: %w", name, err)
		}
	}
	return parsed, nil
}

// parseQualifiedNames reads arguments that all have the form KIND/NAME.
func parseQualifiedNames(args []string) (Arguments, error) {
	var parsed Arguments
	for _, arg := range args {
		word, name, _ := strings.Cut(arg, "/")
		kind := kindOf(word).Kind
		if kind == nil {
			return Arguments{}, fmt.Errorf("%.200q: expected pod/NAME or job/NAME, and the namespace after -n", arg)
		}
		if parsed.Kind != nil && *parsed.Kind != *kind {
			return Arguments{}, fmt.Errorf("%.200q: one command takes either pods or Jobs, so run one for each", arg)
		}
		parsed.Kind = kind
		if err := parsed.addName(name); err != nil {
			return Arguments{}, fmt.Errorf("%.200q: %w", arg, err)
		}
	}
	return parsed, nil
}

func (a *Arguments) addName(text string) error {
	names, err := parsePatterns(text, nameSyntax, "name", "a name or a glob, such as report-*")
	if err != nil {
		return err
	}
	for _, name := range names {
		// After --, a flag such as --dry-run arrives here. The command must not run without it.
		if strings.HasPrefix(name, "-") {
			return errors.New("a name can't begin with a dash: put every flag before --")
		}
	}
	a.Names = append(a.Names, names...)
	return nil
}
