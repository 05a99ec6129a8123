package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The annotations that a Pod, a Job or a Namespace can carry. KeepKey works as a label too.
const (
	KeepKey      = "pod-cleanup/keep"
	TTLKey       = "pod-cleanup/ttl"
	FailedTTLKey = "pod-cleanup/failed-ttl"
)

// SpecTTLField is where a Job states a TTL to Kubernetes itself.
const SpecTTLField = "spec.ttlSecondsAfterFinished"

// Marks is what people, tools and controllers have put on an object to say how long it is needed.
type Marks struct {
	Keep           bool
	Selected       OverrideSet // the overrides whose selector matches its labels
	TTL, FailedTTL StatedTTL
	SpecTTL        StatedTTL // a Job's spec.ttlSecondsAfterFinished
	Mistake        Mistake
	// KeepMistake is for a pin whose value seems meant to do something else. The pin still holds.
	KeepMistake Mistake
	Finalizers  Finalizers
	ManagedBy   Manager
	DeployTool  DeployTool
}

type (
	// Mistake says which of our labels or annotations is wrong, and what would be right.
	Mistake string
	// Finalizers lists what a deletion that has begun is waiting for. It is empty until one has begun.
	Finalizers string
	// Manager is a controller that holds an object without owning it.
	Manager string
	// DeployTool is the tool that applied an object.
	DeployTool string
)

// StatedTTL is a TTL that may be absent.
type StatedTTL struct {
	TTL    TTL
	Stated bool
}

// ReadMarks reads our own labels and annotations. The keys in selectedBy are labels that the user's selectors name.
func ReadMarks(labels, annotations map[string]string, selectedBy ...string) Marks {
	m := Marks{Keep: pins(labels) || pins(annotations)}
	m.KeepMistake = cmp.Or(keepMistake(annotations[KeepKey]), keepMistake(labels[KeepKey]))
	var mistakes []Mistake
	for key := range labels {
		switch right := spelling(key); {
		case right == "", key == KeepKey, key != right && slices.Contains(selectedBy, key):
		case right == TTLKey || right == FailedTTLKey:
			mistakes = append(mistakes, Mistake(fmt.Sprintf("the label %.80q: want the annotation %s", key, right)))
		default:
			mistakes = append(mistakes, Mistake(fmt.Sprintf("the label %.80q: want %s", key, right)))
		}
	}
	for key, text := range annotations {
		switch right := spelling(key); {
		case right == "", key == KeepKey:
		case key != right:
			mistakes = append(mistakes, Mistake(fmt.Sprintf("the annotation %.80q: want %s", key, right)))
		default:
			switch ttl, err := ParseTTL(text); {
			case err != nil:
				mistakes = append(mistakes, Mistake(fmt.Sprintf("%s=%.40q: %v", key, text, err)))
			case key == TTLKey:
				m.TTL = StatedTTL{ttl, true}
			default:
				m.FailedTTL = StatedTTL{ttl, true}
			}
		}
	}
	if len(mistakes) > 0 {
		m.Mistake = slices.Min(mistakes) // the same one in each run
	}
	return m
}

const anyKey = KeepKey + ", " + TTLKey + " or " + FailedTTLKey

// nearlyOurs matches any key under our prefix, and one that has our name in another form and then a word of ours.
var nearlyOurs = regexp.MustCompile(`(?i)^pod-cleanup/|^pods?[-_.]?clean[-_.]?up.*[-_./](keep|(failed.?)?ttl)$`)

// spelling returns the key of ours that was most likely meant, or nothing where the key is not like ours.
func spelling(key string) string {
	if !nearlyOurs.MatchString(key) {
		return ""
	}
	switch name := strings.ToLower(key); {
	case strings.Contains(name, "fail"):
		return FailedTTLKey
	case strings.Contains(name, "ttl"):
		return TTLKey
	case strings.Contains(name, "keep"):
		return KeepKey
	}
	return anyKey
}

func pins(set map[string]string) bool {
	value, ok := set[KeepKey]
	return ok && !strings.EqualFold(strings.TrimSpace(value), "false")
}

// notForEver matches the values of a pin that read as a duration, a date or a no.
var notForEver = regexp.MustCompile(`(?i)^(\d.+|[02-9]|p(t?\d+[a-z])+|no|off)$`)

func keepMistake(value string) Mistake {
	if !notForEver.MatchString(strings.TrimSpace(value)) {
		return ""
	}
	const text = "%s=%.40q keeps it for ever, as any value but false does: for a limited time, use the annotation %s"
	return Mistake(fmt.Sprintf(text, KeepKey, value, TTLKey))
}

// annotation returns the TTL annotation that applies to r, and its key. The key is empty if none does.
func (m Marks) annotation(r *Record) (TTL, Key) {
	switch {
	case r.Failure && m.FailedTTL.Stated:
		return m.FailedTTL.TTL, FailedTTLKey
	case m.TTL.Stated:
		return m.TTL.TTL, TTLKey
	}
	return Never, ""
}

// statedTTL is annotation, or else the TTL in a Job's spec.
func (m Marks) statedTTL(r *Record) (TTL, Key) {
	if ttl, key := m.annotation(r); key != "" || !m.SpecTTL.Stated {
		return ttl, key
	}
	return m.SpecTTL.TTL, SpecTTLField
}

// without returns the marks less the annotation with that key.
func (m Marks) without(key Key) Marks {
	if key == FailedTTLKey {
		m.FailedTTL = StatedTTL{}
	} else {
		m.TTL = StatedTTL{}
	}
	return m
}
