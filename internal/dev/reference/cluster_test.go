package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"pod-cleanup/internal/dev/memserver"
)

// now is the time at which every command evaluates the objects.
var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// An object is a pod or a Job.
type object struct {
	memserver.Object
	pod *corev1.Pod
	job *batchv1.Job

	namespace          *corev1.Namespace
	owners, dependents []*object // the pods and Jobs among those

	// seenFromOwner is set on the copy that asDependent makes.
	seenFromOwner bool
}

// id is how the commands and the reading both name an object, such as "ci-1 Pod/p7".
type id string

func idOf(namespace, kind, name string) id { return id(namespace + " " + kind + "/" + name) }

func (o *object) kind() string {
	if o.pod != nil {
		return "Pod"
	}
	return "Job"
}

func (o *object) id() id { return idOf(o.GetNamespace(), o.kind(), o.GetName()) }

// A set contains pods and Jobs.
type set map[id]bool

func (s set) without(other set) set {
	rest := maps.Clone(s)
	maps.DeleteFunc(rest, func(member id, _ bool) bool { return other[member] })
	return rest
}

func (s set) members() []id { return slices.Sorted(maps.Keys(s)) }

// A cluster is all the objects on a server. It never changes, because each command gets its own server.
type cluster struct {
	all     []memserver.Object
	byUID   map[types.UID]memserver.Object
	objects []*object
	byID    map[id]*object
}

func newCluster(all []memserver.Object) *cluster {
	c := &cluster{all: all, byUID: map[types.UID]memserver.Object{}, byID: map[id]*object{}}
	namespaces, wrapped := map[string]*corev1.Namespace{}, map[types.UID]*object{}
	for _, raw := range all {
		c.byUID[raw.GetUID()] = raw
		o := &object{Object: raw, namespace: namespaces[raw.GetNamespace()]}
		switch typed := raw.(type) {
		case *corev1.Namespace:
			namespaces[typed.Name] = typed
		case *corev1.Pod:
			o.pod = typed
		case *batchv1.Job:
			o.job = typed
		}
		if o.pod != nil || o.job != nil {
			c.objects = append(c.objects, o)
			c.byID[o.id()], wrapped[o.GetUID()] = o, o
		}
	}
	for _, o := range c.objects {
		for _, reference := range o.GetOwnerReferences() {
			if owner := wrapped[reference.UID]; owner != nil {
				o.owners = append(o.owners, owner)
				owner.dependents = append(owner.dependents, o)
			}
		}
	}
	return c
}

func (c *cluster) where(match func(*object) bool) set {
	members := set{}
	for _, o := range c.objects {
		if match(o) {
			members[o.id()] = true
		}
	}
	return members
}

func (c *cluster) server() *memserver.Server {
	server := memserver.New(c.all...)
	server.Put(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "pod-cleanup-history"}})
	// A run subtracts two seconds from the API server's time (timing.md, "When a TTL begins").
	server.Clock = now.Add(2 * time.Second)
	return server
}

func setOf(objects []memserver.Object) set {
	members := set{}
	for _, raw := range objects {
		switch raw.(type) {
		case *corev1.Pod:
			members[idOf(raw.GetNamespace(), "Pod", raw.GetName())] = true
		case *batchv1.Job:
			members[idOf(raw.GetNamespace(), "Job", raw.GetName())] = true
		}
	}
	return members
}

// withCollected adds the dependents that the garbage collector deletes after those objects are deleted.
func (c *cluster) withCollected(deleted set) set {
	server := c.server()
	for member := range deleted {
		policy := metav1.DeletePropagationBackground
		if c.byID[member].orphans() {
			policy = metav1.DeletePropagationOrphan
		}
		server.Delete(c.byID[member].Object, policy)
	}
	return setOf(server.Collect())
}

// describe gives an object in full, for the message of a failure.
func (c *cluster) describe(member id) string {
	o := c.byID[member]
	if o == nil {
		return "no such object"
	}
	text, _ := yaml.Marshal(o.Object)
	var relatives []string
	for _, relative := range slices.Concat(o.owners, o.dependents) {
		relatives = append(relatives, fmt.Sprint(relative.id(), " ", relative.outcome(), " ", relative.GetAnnotations()))
	}
	const format = "%sits namespace: %v %v\nits owners and dependents: %s"
	return fmt.Sprintf(format, text, o.namespace.Labels, o.namespace.Annotations, strings.Join(relatives, "; "))
}
