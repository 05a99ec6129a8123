package facts

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The annotations that a Pod, a Job or a Namespace can carry. KeepKey works as a label too.
const (
	KeepKey      = "pod-cleanup/keep"
	TTLKey       = "pod-cleanup/ttl"
	FailedTTLKey = "pod-cleanup/failed-ttl"
)

// SpecTTLField is the field in which a Job sets a TTL for Kubernetes' own controller.
const SpecTTLField = "spec.ttlSecondsAfterFinished"

// Metadata has the labels, annotations and fields with which people, tools and controllers say how long an object is
// needed.
type Metadata struct {
	Keep                    bool
	TTL, FailedTTL, SpecTTL ExplicitTTL
	// Mistake says which of our annotations is wrong, and what would be right.
	Mistake string
	// KeepMistake is set if a pin has a value such as 7d, which suggests that something else was meant. The object is
	// still pinned.
	KeepMistake string
	// Labels has the labels that a selector names, and those that resemble our keys: see LabelMistake.
	Labels labels.Set
	// Finalizers lists what a deletion that has begun is waiting for. It is empty until one has begun.
	Finalizers string
	// ManagedBy names a controller that manages the object without owning it.
	ManagedBy string
	// AirflowAwaits is true if an Airflow task has not read the pod's result yet.
	AirflowAwaits bool
	// DeployTools has the catalog's IDs of the tools that applied the object. It is empty if the object has an owner.
	DeployTools []string
	// HookOf has those of the tools that ran the object as a hook.
	HookOf []string
}

// ExplicitTTL is a TTL, and the annotation or field that sets it. Key is empty if no TTL is set.
type ExplicitTTL struct {
	Key string
	TTL TTL
}

func (k Keys) metadata(meta *metav1.ObjectMeta) Metadata {
	m := Metadata{Keep: pins(meta.Labels) || pins(meta.Annotations)}
	m.KeepMistake = cmp.Or(keepMistake(meta.Annotations[KeepKey]), keepMistake(meta.Labels[KeepKey]))
	for key, value := range meta.Labels {
		if k[key] || LabelMistake(key, value) != "" {
			m.Labels = with(m.Labels, key, value)
		}
	}
	for key, text := range meta.Annotations {
		mistake := m.readAnnotation(key, text)
		// A map has no order, so choose the first mistake in alphabetical order. Each run then names the same one.
		if mistake != "" && (m.Mistake == "" || mistake < m.Mistake) {
			m.Mistake = mistake
		}
	}
	return m
}

// with adds an entry to a map, which it allocates only when the first entry is added.
func with(set map[string]string, key, value string) map[string]string {
	if set == nil {
		set = map[string]string{}
	}
	set[key] = value
	return set
}

func (m *Metadata) readAnnotation(key, text string) (mistake string) {
	right := intendedKey(key, text)
	if right == "" || key == KeepKey {
		return ""
	}
	switch ttl, err := ParseTTL(text); {
	case key != right:
		return fmt.Sprintf("the annotation %.80q: expected %s", key, right)
	case err != nil:
		return fmt.Sprintf("%s=%.40q: %v", key, text, err)
	case key == TTLKey:
		m.TTL = ExplicitTTL{key, ttl}
	default:
		m.FailedTTL = ExplicitTTL{key, ttl}
	}
	return ""
}

// LabelMistake says what is wrong with a label that looks like one of our keys. It is empty for any other label.
func LabelMistake(key, value string) string {
	right := intendedKey(key, value)
	switch {
	case right == "" || key == KeepKey:
		return ""
	case right == TTLKey || right == FailedTTLKey:
		right = "the annotation " + right
	}
	return fmt.Sprintf("the label %.80q: expected %s", key, right)
}

// nearlyOurs matches a key that ends with one of our words, and has something like our name before that, such as
// podcleanup, pod-clenaup or pod-cleaner. It has no (?i), which would make it slow for the many keys that are not ours.
var nearlyOurs = regexp.MustCompile(`pods?[-_.]?cl[aenpu]{2}.*[-_./](keep|pin|(failed.?)?ttl)$`)

// intendedKey returns the key of ours that was most likely meant. It is empty if the key is not like ours.
func intendedKey(key, value string) string {
	switch name := strings.ToLower(key); {
	case name == "pod-cleanup" && strings.EqualFold(strings.TrimSpace(value), "keep"):
		return KeepKey
	case !strings.HasPrefix(name, "pod-cleanup/") && !nearlyOurs.MatchString(name):
		return ""
	case strings.Contains(name, "fail"):
		return FailedTTLKey
	case strings.Contains(name, "ttl"):
		return TTLKey
	case strings.Contains(name, "keep"), strings.HasSuffix(name, "pin"):
		return KeepKey
	}
	return KeepKey + ", " + TTLKey + " or " + FailedTTLKey
}

func pins(set map[string]string) bool {
	value, ok := set[KeepKey]
	return ok && !strings.EqualFold(strings.TrimSpace(value), "false")
}

// notForever matches the values of a pin that look like a duration, a date or a "no".
var notForever = regexp.MustCompile(`(?i)^(\d.+|[02-9]|p(t?\d+[a-z])+|no|off)$`)

func keepMistake(value string) string {
	if !notForever.MatchString(strings.TrimSpace(value)) {
		return ""
	}
	const text = "%s=%.40q keeps it permanently, as any value but false does. For a limited time, use the annotation %s"
	return fmt.Sprintf(text, KeepKey, value, TTLKey)
}

// Annotations lists the TTL annotations that apply to an object, in order of precedence.
func (m *Metadata) Annotations(r *Record) (ttls []ExplicitTTL) {
	if r.Failure && m.FailedTTL.Key != "" {
		ttls = append(ttls, m.FailedTTL)
	}
	if m.TTL.Key != "" {
		ttls = append(ttls, m.TTL)
	}
	return ttls
}

// OwnTTLs lists the TTLs that an object sets itself, in order of precedence.
func (r *Record) OwnTTLs() []ExplicitTTL {
	if r.Metadata.SpecTTL.Key == "" {
		return r.Metadata.Annotations(r)
	}
	return append(r.Metadata.Annotations(r), r.Metadata.SpecTTL)
}
