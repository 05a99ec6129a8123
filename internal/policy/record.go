package policy

import (
	"slices"
	"time"

	"pod-cleanup/internal/catalog"
)

// Kind is the kind of object that a record describes.
type Kind uint8

// The kinds, in the order in which they are deleted.
const (
	Job Kind = iota
	Pod
)

func (k Kind) String() string { return [...]string{"Job", "Pod"}[k] }

// Noun is the kind as a sentence has it.
func (k Kind) Noun() string { return [...]string{"Job", "pod"}[k] }

func (k Kind) asOwner() OwnerKind { return [...]OwnerKind{Job: JobOwner, Pod: PodOwner}[k] }

// Outcome is how an object ended.
type Outcome uint8

// The outcomes. Those of an object that has ended run from the least worth keeping to the most.
const (
	NotFinished Outcome = iota
	// Pending is for what has never started, and is judged by a pendingTTL. Only Decide gives it.
	Pending
	// Disrupted is for a pod that something outside has ended, such as an eviction or its node's shutdown.
	Disrupted
	Succeeded
	Failed
)

func (o Outcome) String() string {
	return [...]string{"unfinished", "pending", "disrupted", "succeeded", "failed"}[o]
}

// Propagation is what an object's deletion does to the objects that it owns.
type Propagation uint8

// An object asks for other than Background with the finalizer orphan or foregroundDeletion.
const (
	Background Propagation = iota
	Foreground
	Orphan
)

// UID tells an object from a later one of the same name.
type UID string

// Record is all that a run keeps of a Pod or a Job. A run holds up to
// maxObjects of them, so what is rare sits behind a pointer.
type Record struct {
	Kind    Kind
	Outcome Outcome
	// Failure is true of a failed Job, and of a pod in phase Failed even if it was disrupted.
	Failure bool
	// Deleting is true once someone has asked for the object's deletion.
	Deleting bool
	// CountsLivePods is true of a Job that has ended, and still counts active or terminating pods.
	CountsLivePods bool
	Propagation    Propagation
	// Selectors are matched while reading, so that labels need not be kept.
	FailsLabelSelector, FailsFieldSelector bool

	Namespace, Name   string
	UID               UID
	ResourceVersion   string
	Started, Finished time.Time
	Owners            []Owner
	Marks             *Marks     // nil where there are none
	Obstacle          *Obstacle  // nil where nothing holds it up
	Unstarted         *Unstarted // nil where something in it has started, or may have
	Evidence          Evidence
	// OtherCauses are those of a pod's end besides Evidence.Cause.
	OtherCauses []string
	// OtherView is the object as diff's other selectors see it, where that differs. No rule reads it.
	OtherView *Record
}

// Ended reports whether the object has finished.
func (r *Record) Ended() bool { return r.Outcome > Pending }

// Evidence says why an object ended, or why it has not started. It goes into the log.
// An override can match its Cause, and the filters of pod-cleanup delete choose by its Cause and Node.
type Evidence struct {
	Node, Cause, Message, Container, Image string
	ExitCode                               int32
	// MadeBy has the field managers of a Job with no owner.
	MadeBy string
}

// OwnerKind is an owner's type as Kind.group, or a bare Kind in the core group.
type OwnerKind = catalog.Kind

// The owner kinds that the rules know by name.
const (
	PodOwner     OwnerKind = "Pod"
	JobOwner     OwnerKind = "Job.batch"
	CronJobOwner OwnerKind = "CronJob.batch"
)

// Owner is one owner reference.
type Owner struct {
	Kind       OwnerKind
	Version    string // of its API
	Name       string
	UID        UID
	Controller bool
}

func (o Owner) String() string { return o.Kind.Short() + "/" + o.Name }

// IsFamily reports whether the owner is of a kind that a run may delete, taking the object with it.
// The garbage collector also follows a reference whose kind is in lower case.
func (o Owner) IsFamily() bool { return o.Kind.Is(PodOwner) || o.Kind.Is(JobOwner) }

// Namespace is all that a run keeps of a namespace.
type Namespace struct {
	Name string
	// Selected is whether it passes namespaceSelector. It is false in the zero
	// value, so nothing is deleted in a namespace that was never read.
	Selected bool
	Marks    Marks
	// OtherView is as in Record.
	OtherView *Namespace
}

// Snapshot is what a run has read.
type Snapshot struct {
	Namespaces map[string]Namespace
	Records    []*Record
	// Partial holds the namespaces of which Records has only some families.
	Partial   map[string]bool
	JobQuotas map[string]int // the tightest limit on count/jobs.batch, by namespace
	// QuotasUnread holds the namespaces whose quotas could not be read.
	QuotasUnread map[string]bool
	// OwnerEnds has the owners that were read to see whether they have finished.
	OwnerEnds map[OwnerRef]OwnerEnd
}

// CronJob returns the CronJob that controls the object, and so prunes it, or nil.
func (r *Record) CronJob() *Owner {
	for i, o := range r.Owners {
		if o.Kind == CronJobOwner && o.Controller {
			return &r.Owners[i]
		}
	}
	return nil
}

// HasJobOwner reports whether a Job is among the object's owners.
func (r *Record) HasJobOwner() bool {
	return slices.ContainsFunc(r.Owners, func(o Owner) bool { return o.Kind.Is(JobOwner) })
}

// MainOwner returns the controller, or else the first owner, or nil.
func (r *Record) MainOwner() (main *Owner) {
	for i, o := range r.Owners {
		if main == nil || o.Controller {
			main = &r.Owners[i]
		}
	}
	return main
}

// KubernetesTTL says when Kubernetes' own TTL controller will delete a finished Job.
func (r *Record) KubernetesTTL() (ttl TTL, due time.Time, stated bool) {
	spec := r.marks().SpecTTL
	return spec.TTL, r.Finished.Add(time.Duration(spec.TTL)), spec.Stated
}

// onlyKeepsBooks reports whether an owner has no claim on the object, because another controls it.
func (r *Record) onlyKeepsBooks(o Owner) bool {
	if o.Controller || len(r.Owners) < 2 || catalog.Find(o.Kind).Class != catalog.NoClaim {
		return false
	}
	return r.MainOwner().Controller
}

func (r *Record) isControlledBy(uid UID) bool {
	return slices.ContainsFunc(r.Owners, func(o Owner) bool { return o.UID == uid && o.Controller })
}

// isListed reports whether a run reads the object. It has no use for a pod that has started and not ended.
func (r *Record) isListed(listsPending bool) bool {
	return r.Kind == Job || r.Ended() || (listsPending && r.Unstarted != nil)
}

func (r *Record) marks() Marks {
	if r.Marks == nil {
		return Marks{}
	}
	return *r.Marks
}

// FamilyUIDs returns the object's own UID, and those of the pods and Jobs that own it.
func (r *Record) FamilyUIDs() []UID {
	uids := []UID{r.UID}
	for _, o := range r.Owners {
		if o.IsFamily() {
			uids = append(uids, o.UID)
		}
	}
	return uids
}
