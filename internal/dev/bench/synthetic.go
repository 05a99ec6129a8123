package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	f "pod-cleanup/internal/dev/fixture"
)

// synthetic is an API server that pages and honours DELETE, for sizes that etcd can't store on a small machine.
// It stores one bit for each family, and a continue token is the number of the next one.
type synthetic struct {
	shape
	gone                  []atomic.Bool
	lists, deletes, wrong atomic.Int64
	encoder               runtime.Encoder
	history               fullHistory
	// byJobUID finds the family that a label selector names.
	byJobUID map[string]int
}

func (s *synthetic) namespace(family int) string {
	return fmt.Sprint("team-", family*s.namespaces/len(s.gone))
}

// page visits the families of one page, and returns its metadata.
func (s *synthetic) page(r *http.Request, objectsEach int, visit func(family int)) (meta metav1.ListMeta) {
	s.lists.Add(1)
	meta.ResourceVersion = "123456789"
	if selected, isSelection := s.selected(r); isSelection {
		for _, family := range selected {
			visit(family)
		}
		return meta
	}
	family, _ := strconv.Atoi(r.FormValue("continue"))
	room, _ := strconv.Atoi(r.FormValue("limit"))
	room = max(room, objectsEach) // a page never splits a family
	end := len(s.gone)
	if n, err := strconv.Atoi(strings.TrimPrefix(r.PathValue("namespace"), "team-")); err == nil {
		first := func(n int) int { return (n*len(s.gone) + s.namespaces - 1) / s.namespaces }
		family, end = max(family, first(n)), first(n+1)
	}
	for ; family < end && objectsEach > 0; family++ {
		if s.gone[family].Load() {
			continue
		}
		room -= objectsEach
		if room < 0 {
			meta.Continue = strconv.Itoa(family)
			break
		}
		visit(family)
	}
	return meta
}

// selected returns the families that a list names, by the name of a member or by the UIDs of their Jobs.
func (s *synthetic) selected(r *http.Request) (families []int, isSelection bool) {
	if name, byName := strings.CutPrefix(r.FormValue("fieldSelector"), "metadata.name="); byName {
		family, _ := familyOf(name)
		return []int{family}, true
	}
	_, uids, byLabel := strings.Cut(strings.TrimSuffix(r.FormValue("labelSelector"), ")"), " in (")
	for uid := range strings.SplitSeq(uids, ",") {
		families = append(families, s.byJobUID[uid])
	}
	return families, byLabel
}

func (s *synthetic) write(w http.ResponseWriter, list runtime.Object) {
	// An error here is a client that has left.
	if s.json {
		_ = json.NewEncoder(w).Encode(list)
	} else {
		_ = s.encoder.Encode(list, w)
	}
}

func (s *synthetic) listNamespaces(w http.ResponseWriter, r *http.Request) {
	s.lists.Add(1)
	list := &corev1.NamespaceList{}
	first, _ := strconv.Atoi(r.FormValue("continue"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	for i := first; i < min(first+limit, s.namespaces); i++ {
		list.Items = append(list.Items, *f.Namespace(fmt.Sprint("team-", i)))
	}
	if first+limit < s.namespaces {
		list.Continue = strconv.Itoa(first + limit)
	}
	s.write(w, list)
}

func (s *synthetic) listPods(w http.ResponseWriter, r *http.Request) {
	list, each := &corev1.PodList{Items: make([]corev1.Pod, 0, 250)}, len(s.pods)
	if strings.Contains(r.FormValue("fieldSelector"), "status.phase!=Failed") { // no pod runs
		each = 0
	}
	list.ListMeta = s.page(r, each, func(family int) {
		for _, member := range s.pods {
			list.Items = append(list.Items, member(family))
			list.Items[len(list.Items)-1].Namespace = s.namespace(family)
		}
	})
	s.write(w, list)
}

func (s *synthetic) listJobs(w http.ResponseWriter, r *http.Request) {
	list := &batchv1.JobList{}
	list.ListMeta = s.page(r, s.members()-len(s.pods), func(family int) {
		list.Items = append(list.Items, s.job(family))
		list.Items[len(list.Items)-1].Namespace = s.namespace(family)
	})
	s.write(w, list)
}

func (s *synthetic) listNone(w http.ResponseWriter, _ *http.Request) {
	s.lists.Add(1)
	s.write(w, &corev1.ResourceQuotaList{}) // an empty list is the same for every kind
}

// getWorkflow returns a finished Workflow. One in a hundred has a megabyte of status.
func getWorkflow(w http.ResponseWriter, r *http.Request) {
	family, _ := familyOf(r.PathValue("name"))
	padding := 2000
	if family%100 == 0 {
		padding = 1 << 20
	}
	fmt.Fprintf(w,
		`{"metadata": {"uid": %q}, "status": {"message": "%s", "phase": "Failed", "finishedAt": "2020-01-01T00:00:00Z"}}`,
		uid(2, family), strings.Repeat("x", padding))
}

func familyOf(name string) (int, error) {
	return strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
}

func (s *synthetic) kept(family int) bool { return s.isKept != nil && s.isKept(family) }

// delete deletes a family, and counts as wrong any DELETE that a correct run would not send.
func (s *synthetic) delete(w http.ResponseWriter, r *http.Request) {
	s.deletes.Add(1)
	family, err := familyOf(r.PathValue("name"))
	wrongKind := (s.job != nil) != strings.HasPrefix(r.URL.Path, "/apis/batch")
	if err != nil || s.kept(family) || wrongKind || s.gone[family].Swap(true) {
		s.wrong.Add(1)
		http.NotFound(w, r)
	}
}

func (s *synthetic) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/namespaces", s.listNamespaces)
	mux.HandleFunc("GET /api/v1/resourcequotas", s.listNone)
	mux.HandleFunc("GET /apis/batch/v1/cronjobs", s.listNone)
	for _, scope := range []string{"", "/namespaces/{namespace}"} {
		mux.HandleFunc("GET /api/v1"+scope+"/pods", s.listPods)
		mux.HandleFunc("GET /apis/batch/v1"+scope+"/jobs", s.listJobs)
	}
	mux.HandleFunc("GET /apis/argoproj.io/v1alpha1/namespaces/{namespace}/workflows/{name}", getWorkflow)
	mux.HandleFunc("DELETE /api/v1/namespaces/{namespace}/pods/{name}", s.delete)
	mux.HandleFunc("DELETE /apis/batch/v1/namespaces/{namespace}/jobs/{name}", s.delete)
	mux.HandleFunc("GET /api/v1/namespaces/pod-cleanup/configmaps/history", s.history.get)
	mux.HandleFunc("PUT /api/v1/namespaces/pod-cleanup/configmaps/history", s.history.update)
	return mux
}
