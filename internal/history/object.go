// Package history is what went, and why.
package history

import (
	"strings"
	"time"
)

// Object is what a log record says of a pod or Job. Once that is deleted, nothing else is left of it.
type Object struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Reason    string    `json:"reason"`
	Override  string    `json:"override,omitempty"`
	Outcome   string    `json:"outcome"`
	Finished  time.Time `json:"finished,omitzero"`
	Owner     string    `json:"owner,omitempty"`
	UID       string    `json:"uid"`
	Node      string    `json:"node,omitempty"`
	Cause     string    `json:"cause,omitempty"`
	Message   string    `json:"message,omitempty"`
	Container string    `json:"container,omitempty"`
	Image     string    `json:"image,omitempty"`
	// ExitCode is that of a container that failed, so it is never 0.
	ExitCode int32 `json:"exitCode,omitempty"`
}

// KindAndName is the object as kubectl takes it.
func (o Object) KindAndName() string { return strings.ToLower(o.Kind) + "/" + o.Name }
