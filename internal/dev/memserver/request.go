package memserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Request is one that the server has got.
type Request struct {
	Verb string // get, list, delete or put
	// Resource has its group unless that is the core group or batch, as in workflows.argoproj.io.
	Resource        string
	Namespace, Name string
	Query           url.Values
	// MetadataOnly is true of a list that asks for no spec and no status.
	MetadataOnly bool

	wantsJSON bool
	body      []byte
}

// String gives "list pods", "list pods shop" or "delete pods shop web-1".
func (r Request) String() string {
	return strings.Join(strings.Fields(r.Verb+" "+r.Resource+" "+r.Namespace+" "+r.Name), " ")
}

func (r Request) key() key { return key{r.Resource, r.Namespace, r.Name} }

func (r Request) notFound() error {
	return apierrors.NewNotFound(schema.GroupResource{Resource: r.Resource}, r.Name)
}

func parse(raw *http.Request) Request {
	r := Request{Verb: strings.ToLower(raw.Method), Query: raw.URL.Query()}
	r.MetadataOnly = strings.Contains(raw.Header.Get("Accept"), "as=PartialObjectMetadataList")
	r.wantsJSON = raw.Header.Get("Accept") == "application/json"
	if raw.Body != nil {
		r.body, _ = io.ReadAll(raw.Body) // a part of one fails to decode
	}
	path := strings.Split(strings.Trim(raw.URL.Path, "/"), "/")
	group := ""
	switch path[0] {
	case "api":
		path = path[2:]
	case "apis":
		group = strings.TrimSuffix("."+path[1], ".batch")
		path = path[3:]
	default:
		return Request{Verb: "get", Resource: path[0]}
	}
	if len(path) > 2 {
		r.Namespace, path = path[1], path[2:]
	}
	r.Resource = path[0] + group
	if len(path) > 1 {
		r.Name = path[1]
	} else {
		r.Verb = "list"
	}
	return r
}

// Status is an error for Intercept to answer with.
func Status(code int32, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Message: message}}
}

// RoundTrip lets a client use the server with no socket, and so under the fake clock of testing/synctest.
func (s *Server) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	if !s.serve(recorder, request) {
		return nil, io.ErrUnexpectedEOF
	}
	return recorder.Result(), nil
}
