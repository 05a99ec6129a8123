// Package facts converts a Pod, a Job or a Namespace into a record, which has everything that a command needs to know
// about it. It does no I/O, reads no clock and uses no setting. The package policy decides what a record means for
// deletion.
//
// pod.go and job.go say how and when an object finished, metadata.go reads our annotations, and unstarted.go says
// whether an object has ever started. obstacle.go and running.go are only for overview and explain.
package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/fields"
)

// Kind is the kind of object that a record describes. The kinds are ordered: Jobs are deleted before pods.
type Kind uint8

// The kinds.
const (
	Job Kind = iota
	Pod
)

func (k Kind) String() string { return [...]string{Job: "Job", Pod: "Pod"}[k] }

// Noun is the kind as it is written in a sentence.
func (k Kind) Noun() string { return [...]string{Job: "Job", Pod: "pod"}[k] }

// Outcome is how an object finished. The outcomes of finished objects are ordered from the least worth keeping to the
// most, and policy sorts by that order.
type Outcome uint8

// The outcomes.
const (
	NotFinished Outcome = iota
	// Pending is for an object that has never started, and to which a pendingTTL applies. Only policy sets it.
	Pending
	// Disrupted is for a pod that something outside has ended, such as an eviction or its node's shutdown.
	Disrupted
	Succeeded
	Failed
	// OutcomeCount is the number of outcomes.
	OutcomeCount = iota
)

// IsFinished reports whether the outcome is that of a finished object.
func (o Outcome) IsFinished() bool { return o == Disrupted || o == Succeeded || o == Failed }

func (o Outcome) String() string {
	return [...]string{
		NotFinished: "unfinished", Pending: "pending", Disrupted: "disrupted", Succeeded: "succeeded", Failed: "failed",
	}[o]
}

// UID distinguishes an object from a later one of the same name.
type UID string

// Version identifies one version of one object. It has everything that a DELETE needs.
type Version struct {
	Kind            Kind
	Namespace, Name string
	UID             UID
	ResourceVersion string
	// Deleting is true once someone has asked for the object's deletion.
	Deleting bool
	// Orphans is true if the object has the finalizer orphan, so its dependents are not deleted with it.
	Orphans bool
	// Foreground is true if the object has the finalizer foregroundDeletion.
	Foreground bool
}

// A Record has everything that a command needs to know about a Pod or a Job.
type Record struct {
	Version
	Outcome Outcome
	// Failure is true of a failed Job, and of a pod that is in phase Failed or was OOMKilled, even if it was disrupted.
	Failure bool
	// CountsLivePods is true of a finished Job that still counts active or terminating pods.
	CountsLivePods bool
	// BasicPodGroup is true of a Job whose pods are not a gang, even if they have spec.schedulingGroup.
	BasicPodGroup bool
	// HasJobLabel is true of a pod that has its only Job's UID as a label, by which a list can select it.
	HasJobLabel           bool
	StartedAt, FinishedAt time.Time
	Owners                []Owner
	Metadata              Metadata
	// Fields has those of a pod's fields that a selector names, in lower case.
	Fields    fields.Set
	Unstarted *Unstarted // It is nil if a container has started, or may have.
	Obstacle  *Obstacle  // It is nil unless the object may be stuck.
	Evidence  Evidence
}

// IsFinished reports whether the object has finished.
func (r *Record) IsFinished() bool { return r.Outcome.IsFinished() }

// Evidence says why an object finished, or why it has not started. It is written to the log. Overrides and filters can
// match its causes, and filters also its node.
type Evidence struct {
	// Causes has the most informative cause first. A pod can have several, such as Evicted and OOMKilled.
	Causes                          []string
	Node, Message, Container, Image string
	ExitCode                        int32
	// TerminationMessage is a container's termination message.
	// Unlike Message, it is the workload's own text, or its command line.
	TerminationMessage string
	// Attempts counts the pods of a Job that have failed.
	Attempts, BackoffLimit int32
	// MadeBy has the field managers of a Job with no owner.
	MadeBy string
	// AppliedBy is an unknown program that manages such a Job by server-side apply, and so may create it again.
	AppliedBy string
}

// Cause returns the first of an object's causes. For a finished object with no cause, it returns Completed or Unknown.
func (r *Record) Cause() string {
	switch cause := cmp.Or(r.Evidence.Causes...); {
	case cause != "" || !r.IsFinished():
		return cause
	case r.Failure:
		return "Unknown" // As a filter, "Failed" would select every failure.
	}
	return "Completed"
}

// Causes lists every word by which the object can be selected: its causes and, if it has finished, its outcome.
func (r *Record) Causes() []string {
	if !r.IsFinished() {
		return r.Evidence.Causes
	}
	return slices.Compact(append([]string{r.Outcome.String(), r.Cause()}, r.Evidence.Causes...))
}

// HasCause reports whether a word, in any letter case, is among the object's Causes.
func (r *Record) HasCause(word string) bool {
	return slices.ContainsFunc(r.Causes(), func(cause string) bool { return strings.EqualFold(cause, word) })
}

// Namespace has everything that a command needs to know about a Kubernetes Namespace.
type Namespace struct {
	Name     string
	Metadata Metadata
	Quotas   []Quota
	// QuotasUnread is true if the namespace's quotas were needed, and could not be read.
	QuotasUnread bool
}
