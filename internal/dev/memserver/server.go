// Package memserver is a Kubernetes API server in memory. It is for the tests that try more objects, or more faults,
// than a real one has time for. It speaks HTTP, and knows nothing of the product.
package memserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Object is a Namespace, Pod, Job, CronJob, ConfigMap or ResourceQuota, or an unstructured object of another kind.
type Object interface {
	metav1.Object
	runtime.Object
}

// ErrLostAnswer makes the server carry a request out, and then cut the connection.
var ErrLostAnswer = errors.New("the answer was lost")

// Server never changes an object that it stores. It replaces it with a changed copy.
type Server struct {
	// Clock is the time in each answer. If it is zero, the real time is.
	Clock time.Time
	// Intercept, if set, sees each request first. A StatusError from it is the answer.
	// Any other error cuts the connection.
	Intercept func(context.Context, Request) error
	// After, if set, sees each request whose answer is ready, before that is sent.
	After func(Request)

	mu      sync.Mutex
	version int
	objects map[key]Object
	// snapshots has each resource as it was at each version that a list has shown.
	snapshots map[snapshotKey][]Object
	requests  []Request
	deletes   []Deletion
	collected int // how many of the deletes the garbage collector has seen
}

type key struct{ resource, namespace, name string }

func keyOf(object Object) key {
	return key{resourceOf(object), object.GetNamespace(), object.GetName()}
}

func resourceOf(object Object) string {
	switch object.(type) {
	case *corev1.Namespace:
		return "namespaces"
	case *corev1.Pod:
		return "pods"
	case *corev1.ResourceQuota:
		return "resourcequotas"
	case *corev1.ConfigMap:
		return "configmaps"
	case *batchv1.Job:
		return "jobs"
	case *batchv1.CronJob:
		return "cronjobs"
	}
	kind := object.GetObjectKind().GroupVersionKind()
	return strings.ToLower(kind.Kind) + "s." + kind.Group
}

// New returns a server that has the objects.
func New(objects ...Object) *Server {
	s := &Server{objects: map[key]Object{}, snapshots: map[snapshotKey][]Object{}}
	s.Put(objects...)
	return s
}

// Put adds objects, or replaces those of the same names. One that has no UID is given one.
func (s *Server) Put(objects ...Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, object := range objects {
		if object.GetUID() == "" {
			object.SetUID(types.UID(fmt.Sprint("uid-", s.version)))
		}
		s.store(object.DeepCopyObject().(Object))
	}
}

func (s *Server) store(object Object) {
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	s.objects[keyOf(object)] = object
}

// Objects returns those of one resource, such as pods, by namespace and name.
func (s *Server) Objects(resource string) []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sorted(resource)
}

func (s *Server) sorted(resource string) (objects []Object) {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(s.objects)), func(k key) bool { return k.resource != resource })
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	for _, k := range keys {
		objects = append(objects, s.objects[k])
	}
	return objects
}

// Requests lists those so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count says how many requests so far begin with the text, such as "list pods".
func (s *Server) Count(prefix string) (n int) {
	for _, request := range s.Requests() {
		if strings.HasPrefix(request.String(), prefix) {
			n++
		}
	}
	return n
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, raw *http.Request) {
	if !s.serve(w, raw) {
		panic(http.ErrAbortHandler)
	}
}

// serve reports whether there is an answer.
func (s *Server) serve(w http.ResponseWriter, raw *http.Request) bool {
	request := parse(raw)
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	w.Header().Set("Date", cmp.Or(s.Clock, time.Now()).UTC().Format(http.TimeFormat))

	var err error
	if s.Intercept != nil {
		err = s.Intercept(raw.Context(), request)
	}
	if errors.Is(err, ErrLostAnswer) {
		_, _ = s.answer(request)
		return false
	}
	if err != nil {
		return writeError(w, err)
	}
	body, err := s.answer(request)
	if s.After != nil {
		s.After(request)
	}
	if err != nil {
		return writeError(w, err)
	}
	_, _ = w.Write(body) // the client may have gone
	return true
}

func (s *Server) answer(request Request) ([]byte, error) {
	switch request.Verb {
	case "list":
		return s.list(request)
	case "delete":
		return s.delete(request)
	case "put":
		return s.update(request)
	}
	return s.get(request)
}

func (s *Server) get(request Request) ([]byte, error) {
	if request.Resource == "readyz" {
		return []byte("ok"), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[request.key()]
	if object == nil {
		return nil, request.notFound()
	}
	if request.wantsJSON {
		return json.Marshal(object)
	}
	return encodeObject(object)
}

// update accepts only a ConfigMap, in JSON.
func (s *Server) update(request Request) ([]byte, error) {
	object := &corev1.ConfigMap{}
	if err := json.Unmarshal(request.body, object); err != nil {
		return nil, Status(http.StatusBadRequest, err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if stored := s.objects[request.key()]; stored == nil || stored.GetResourceVersion() != object.ResourceVersion {
		return nil, Status(http.StatusConflict, "the object has been modified")
	}
	s.store(object)
	return encodeObject(object)
}
