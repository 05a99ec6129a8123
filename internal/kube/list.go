package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// AllNamespaces in place of a namespace makes a list cluster-wide.
const AllNamespaces = ""

// maxExpiries limits how many times in a row an expired continue token is replaced.
const maxExpiries = 5

// Resource is a built-in kind.
type Resource[O any, P object[O]] struct{ path }

type path struct{ root, name string }

// The resources.
var (
	Namespaces = Resource[corev1.Namespace, *corev1.Namespace]{path{"/api/v1", "namespaces"}}
	Pods       = Resource[corev1.Pod, *corev1.Pod]{path{"/api/v1", "pods"}}
	ConfigMaps = Resource[corev1.ConfigMap, *corev1.ConfigMap]{path{"/api/v1", "configmaps"}}
	Events     = Resource[corev1.Event, *corev1.Event]{path{"/api/v1", "events"}}
	Quotas     = Resource[corev1.ResourceQuota, *corev1.ResourceQuota]{path{"/api/v1", "resourcequotas"}}
	Jobs       = Resource[batchv1.Job, *batchv1.Job]{path{"/apis/batch/v1", "jobs"}}
	CronJobs   = Resource[batchv1.CronJob, *batchv1.CronJob]{path{"/apis/batch/v1", "cronjobs"}}
)

func (p path) in(request *rest.Request, namespace string) *rest.Request {
	return request.AbsPath(p.root).NamespaceIfScoped(namespace, namespace != AllNamespaces).Resource(p.name)
}

// Get reads one object.
func (r Resource[O, P]) Get(ctx context.Context, c *Reader, namespace, name string) (item P, err error) {
	read := func(body io.Reader) (err error) {
		item, err = readObject[O, P](body)
		return err
	}
	request := r.in(c.rest.Get(), namespace).Name(name)
	if err := c.send(ctx, &call{request: request, namespace: cmp.Or(namespace, name), read: read}); err != nil {
		return nil, fmt.Errorf("get %s: %w", r.name, err)
	}
	return item, nil
}

// Where says which objects to list.
type Where struct {
	Namespace      string
	Fields, Labels string
	// Version, if set, lists the objects as they were at that resourceVersion. The server keeps old versions for about
	// five minutes. Such a list is not retried after a temporary failure.
	Version string
	// OnlyMetadata lists only metadata, which costs the server much less. Each object then has an empty
	// spec and status.
	OnlyMetadata bool
}

// acceptMetadata asks for a PartialObjectMetadataList. In protobuf, its items can be read as objects of any kind.
const acceptMetadata = runtime.ContentTypeProtobuf + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," +
	runtime.ContentTypeJSON

// page sets the parameters for one page. It sets resourceVersion only for an exact version, because with "0" the server
// may ignore the limit.
func (w Where) page(request *rest.Request, size int, token string) *rest.Request {
	params := map[string]string{
		"limit":         strconv.Itoa(size),
		"fieldSelector": w.Fields,
		"labelSelector": w.Labels,
		"continue":      token,
	}
	if w.Version != "" && token == "" {
		params["resourceVersion"], params["resourceVersionMatch"] = w.Version, "Exact"
	}
	if w.OnlyMetadata {
		request.SetHeader("Accept", acceptMetadata)
	}
	for name, value := range params {
		if value != "" {
			request.Param(name, value)
		}
	}
	return request
}

// List calls visit once for each object, even if a page fails partway and is read again. It returns the resourceVersion
// at which the list began.
func (r Resource[O, P]) List(ctx context.Context, c *Reader, w Where, visit func(P)) (version string, err error) {
	var done []types.UID            // visited in the current attempt
	repeats := map[types.UID]bool{} // visited in an attempt that failed
	once := func(item P) {
		if uid := item.GetObjectMeta().GetUID(); !repeats[uid] {
			done = append(done, uid)
			visit(item)
		}
	}
	var page metav1.ListMeta
	read := func(body io.Reader) (err error) {
		done = done[:0]
		page, err = readPage(body, once)
		if err != nil {
			for _, uid := range done {
				repeats[uid] = true
			}
		}
		return err
	}
	for token, expiries := "", 0; ; {
		request := w.page(r.in(c.rest.Get(), w.Namespace), c.pageSize, token)
		isExact := w.Version != ""
		err := c.send(ctx, &call{request: request, namespace: w.Namespace, read: read, noRetry: isExact, isList: true})
		mayContinue := expiries < maxExpiries && !isExact
		if fresh := freshToken(err); fresh != "" && mayContinue {
			token = fresh
			expiries++
			continue
		}
		if err != nil {
			return "", fmt.Errorf("list %s: %w", r.name, err)
		}
		// A page may be short or empty even if more pages follow.
		version = cmp.Or(version, page.ResourceVersion)
		token, expiries = page.Continue, 0
		if token == "" {
			return version, nil
		}
	}
}

// freshToken returns the new continue token in a "410 Expired" response. That token continues from the same key.
func freshToken(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(status) {
		return status.ErrStatus.Continue
	}
	return ""
}
