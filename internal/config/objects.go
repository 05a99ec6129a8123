package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// Objects are those that the arguments of delete or history name.
type Objects struct {
	Kind *facts.Kind // nil where none is named
	// Names may be globs. None means all.
	Names policy.Globs
}

// ParseObjects reads kubectl's grammar: KIND [NAME...] or KIND/NAME..., for one kind. The kind may be left out.
func ParseObjects(args []string) (o Objects, err error) {
	for i, arg := range args {
		word, name, hasSlash := strings.Cut(strings.ToLower(strings.TrimSpace(arg)), "/")
		switch kind, isKind := kinds[word]; {
		case isKind && i == 0 && !hasSlash:
			o.Kind = &kind
			continue
		case !hasSlash:
			name = word
		case !isKind || *cmp.Or(o.Kind, &kind) != kind:
			return o, fmt.Errorf("%.200q: want pod/NAME or job/NAME, all of one kind, and the namespace after -n", arg)
		default:
			o.Kind = &kind
		}
		names, err := ByName.parse(name)
		if err != nil {
			return o, fmt.Errorf("%.200q: %w", arg, err)
		}
		o.Names = slices.Concat(o.Names, names)
	}
	return o, nil
}

// Has reports whether an object of that kind and name is among them.
func (o Objects) Has(kind, name string) bool {
	return (o.Kind == nil || o.Kind.String() == kind) && (len(o.Names) == 0 || o.Names.Match(name))
}
