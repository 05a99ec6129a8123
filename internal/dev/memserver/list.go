package memserver

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

type snapshotKey struct {
	resource, version string
}

// Compact forgets the past, as etcd does every five minutes. A list that needs it then gets 410.
func (s *Server) Compact() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version++
	clear(s.snapshots)
}

// snapshot returns a resource as it was at a version, or else as it is.
func (s *Server) snapshot(resource, version string) (objects []Object, at string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := strconv.Itoa(s.version)
	if version == "" {
		version = latest
	}
	objects, known := s.snapshots[snapshotKey{resource, version}]
	switch {
	case known:
	case version == latest:
		objects = s.sorted(resource)
		s.snapshots[snapshotKey{resource, version}] = objects
	default:
		return nil, "", apierrors.NewResourceExpired("too old resource version")
	}
	return objects, version, nil
}

// list gives one page. A continue token is the version of a snapshot, and a place in that.
func (s *Server) list(request Request) ([]byte, error) {
	selects, err := selectorOf(request)
	if err != nil {
		return nil, Status(http.StatusBadRequest, err.Error())
	}
	version, place, _ := strings.Cut(request.Query.Get("continue"), "/")
	if request.Query.Get("resourceVersionMatch") == string(metav1.ResourceVersionMatchExact) {
		version = request.Query.Get("resourceVersion")
	}
	objects, version, err := s.snapshot(request.Resource, version)
	if err != nil {
		return nil, err
	}
	next, _ := strconv.Atoi(place)
	if place == "" {
		next, _ = slices.BinarySearchFunc(objects, request.Namespace, func(o Object, namespace string) int {
			return strings.Compare(o.GetNamespace(), namespace)
		})
	}
	limit, _ := strconv.Atoi(request.Query.Get("limit"))
	meta := metav1.ListMeta{ResourceVersion: version}
	var page []Object
	for i, object := range objects[next:] {
		if request.Namespace != "" && object.GetNamespace() != request.Namespace {
			break
		}
		if limit > 0 && len(page) == limit {
			meta.Continue = fmt.Sprint(version, "/", next+i)
			break
		}
		if selects(object) {
			page = append(page, object)
		}
	}
	return encodeList(meta, page, request.MetadataOnly)
}

// selectorOf knows the fields of a pod's phase and of any object's name.
func selectorOf(request Request) (func(Object) bool, error) {
	byField, err := fields.ParseSelector(request.Query.Get("fieldSelector"))
	if err != nil {
		return nil, err
	}
	byLabel, err := labels.Parse(request.Query.Get("labelSelector"))
	return func(object Object) bool {
		set := fields.Set{"metadata.name": object.GetName()}
		if pod, isPod := object.(*corev1.Pod); isPod {
			set["status.phase"] = string(pod.Status.Phase)
		}
		return byField.Matches(set) && byLabel.Matches(labels.Set(object.GetLabels()))
	}, err
}
