package policy

import (
	"fmt"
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
	TTL, FailedTTL StatedTTL
	SpecTTL        StatedTTL // a Job's spec.ttlSecondsAfterFinished
	Mistake        Mistake
	Finalizers     Finalizers
	ManagedBy      Manager
	DeployTool     DeployTool
}

type (
	// Mistake says which of our labels or annotations is wrong, and what would be right.
	Mistake string
	// Finalizers lists what a deletion that has begun is waiting for.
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

// ReadMarks reads our own labels and annotations.
func ReadMarks(labels, annotations map[string]string) Marks {
	m := Marks{Keep: pins(labels) || pins(annotations)}
	read := func(key string) StatedTTL {
		text, ok := annotations[key]
		if !ok {
			return StatedTTL{}
		}
		ttl, err := ParseTTL(text)
		if err != nil {
			m.Mistake = Mistake(fmt.Sprintf("%s=%.40q: %v", key, text, err))
		}
		return StatedTTL{ttl, err == nil}
	}
	m.TTL = read(TTLKey)
	m.FailedTTL = read(FailedTTLKey)
	return m
}

func pins(set map[string]string) bool {
	value, ok := set[KeepKey]
	return ok && !strings.EqualFold(strings.TrimSpace(value), "false")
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
