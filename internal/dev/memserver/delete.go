package memserver

import (
	"cmp"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Deletion is a DELETE that the server has carried out.
type Deletion struct {
	Object  Object
	Options metav1.DeleteOptions
}

func (d Deletion) orphans() bool {
	if d.Options.PropagationPolicy == nil {
		return resourceOf(d.Object) == "jobs" || slices.Contains(d.Object.GetFinalizers(), metav1.FinalizerOrphanDependents)
	}
	return *d.Options.PropagationPolicy == metav1.DeletePropagationOrphan
}

// Deletions lists those so far.
func (s *Server) Deletions() []Deletion {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.deletes)
}

func (s *Server) delete(request Request) ([]byte, error) {
	var options metav1.DeleteOptions
	if err := decode(request.body, &options); err != nil {
		return nil, Status(http.StatusBadRequest, err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[request.key()]
	switch {
	case object == nil:
		return nil, request.notFound()
	case !meets(object, cmp.Or(options.Preconditions, &metav1.Preconditions{})):
		return nil, Status(http.StatusConflict, "Operation cannot be fulfilled: the precondition failed")
	}
	s.remove(Deletion{object, options})
	return encodeObject(object)
}

func meets(object Object, wanted *metav1.Preconditions) bool {
	sameUID := wanted.UID == nil || *wanted.UID == object.GetUID()
	return sameUID && (wanted.ResourceVersion == nil || *wanted.ResourceVersion == object.GetResourceVersion())
}

// Delete is a DELETE from someone else, with no preconditions.
func (s *Server) Delete(object Object, policy metav1.DeletionPropagation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(Deletion{s.objects[keyOf(object)], metav1.DeleteOptions{PropagationPolicy: &policy}})
}

// remove leaves an object with finalizers in place, in a new version, until the next Collect.
func (s *Server) remove(d Deletion) {
	s.deletes = append(s.deletes, d)
	s.version++
	delete(s.objects, keyOf(d.Object))
	if len(d.Object.GetFinalizers()) > 0 {
		terminating := d.Object.DeepCopyObject().(Object)
		terminating.SetDeletionTimestamp(new(metav1.NewTime(s.Clock)))
		s.store(terminating)
	}
}

// Collect completes the deletions since the last call, as if their finalizers were removed. Then it acts as Kubernetes'
// garbage collector would. It returns every deleted object. A test in internal/e2e/cluster compares it with the real
// garbage collector.
//
// It uses only UIDs. An object is deleted once it has no owner left, unless its last owners all orphaned it. If only
// some of them did, the result depends on the real collector's order. This assumes the worse case, in which the object
// is deleted.
func (s *Server) Collect() (gone []Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	present, dependents := map[types.UID]bool{}, map[types.UID][]Object{}
	for _, object := range s.objects {
		present[object.GetUID()] = true
		for _, owner := range object.GetOwnerReferences() {
			dependents[owner.UID] = append(dependents[owner.UID], object)
		}
	}
	var candidates []Object
	remove := func(object Object, orphans bool) {
		gone = append(gone, object)
		s.version++
		delete(s.objects, keyOf(object))
		delete(present, object.GetUID())
		if !orphans {
			candidates = append(candidates, dependents[object.GetUID()]...)
		}
	}
	for _, d := range s.deletes[s.collected:] {
		remove(d.Object, d.orphans())
	}
	s.collected = len(s.deletes)

	isPresent := func(owner metav1.OwnerReference) bool { return present[owner.UID] }
	for before := -1; before < len(gone); {
		before = len(gone)
		for _, object := range candidates {
			if present[object.GetUID()] && !slices.ContainsFunc(object.GetOwnerReferences(), isPresent) {
				remove(object, slices.Contains(object.GetFinalizers(), metav1.FinalizerOrphanDependents))
			}
		}
	}
	return gone
}
