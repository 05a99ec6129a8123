package history

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Object describes a pod or Job in a log record and in the history. After the deletion, it is the only
// information left.
type Object struct {
	// Time is when the object was deleted, and Version is the version of pod-cleanup that deleted it.
	Time      time.Time `json:"time,omitzero"`
	Version   string    `json:"version,omitempty"`
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Reason    string    `json:"reason"`
	Override  string    `json:"override,omitempty"`
	TTL       string    `json:"ttl,omitempty"`
	TTLFrom   string    `json:"ttlFrom,omitempty"`
	Outcome   string    `json:"outcome"`
	Finished  time.Time `json:"finished,omitzero"`
	Owner     string    `json:"owner,omitempty"`
	UID       string    `json:"uid"`
	Node      string    `json:"node,omitempty"`
	Cause     string    `json:"cause,omitempty"`
	Message   string    `json:"message,omitempty"`
	Container string    `json:"container,omitempty"`
	Image     string    `json:"image,omitempty"`
	// ExitCode is the exit code of a failed container. It is 0, and omitted, if no container failed.
	ExitCode int32 `json:"exitCode,omitempty"`
	// Pods counts the pods that were deleted with the object.
	Pods int `json:"pods,omitempty"`
	// Causes lists the values of --cause that match the object.
	Causes []string `json:"causes,omitempty"`

	cumulativeSize float64 // see setCumulativeSizes
}

// KindAndName returns the name in kubectl's syntax, such as pod/web-1.
func (o Object) KindAndName() string { return strings.ToLower(o.Kind) + "/" + o.Name }

// ByName orders objects by namespace, name and kind.
func ByName(a, b Object) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

func (o *Object) hasFailed() bool { return o.Outcome == "failed" }

func (o *Object) asCount() Count {
	count := Count{Day: DayOf(o.Namespace, o.Time), Deleted: 1}
	if o.hasFailed() {
		count.Failed = 1
	}
	return count
}

// These limit the size of a record. The longest valid text is an owner, which has a kind and a name.
const (
	maxTextBytes = 512
	maxCauses    = 16
)

func (o *Object) texts() []*string {
	texts := []*string{
		&o.Version, &o.Kind, &o.Namespace, &o.Name, &o.Reason, &o.Override, &o.TTL, &o.TTLFrom, &o.Outcome, &o.Owner,
		&o.UID, &o.Node, &o.Cause, &o.Message, &o.Container, &o.Image,
	}
	for i := range o.Causes {
		texts = append(texts, &o.Causes[i])
	}
	return texts
}

// clip shortens the texts that are too long. It copies them, so that the memory of the originals can be freed.
func (o *Object) clip() {
	o.Causes = slices.Clone(o.Causes[:min(len(o.Causes), maxCauses)])
	for _, text := range o.texts() {
		if len(*text) > maxTextBytes {
			*text = strings.Clone(strings.ToValidUTF8((*text)[:maxTextBytes], ""))
		}
	}
}

// size estimates the length of the record's JSON line, in bytes.
func (o *Object) size() int {
	size := 250 // for the keys and the times
	for _, text := range o.texts() {
		size += len(*text)
	}
	return size
}
