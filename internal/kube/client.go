// Package kube is the product's only way to the API server. It pages through
// lists, deletes, and paces and retries every request.
package kube

import (
	"fmt"
	"log/slog"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// Options say how a Client talks to the server.
type Options struct {
	UserAgent string
	Rate      float64
	AutoRate  bool // Rate is then only the rate to start with
	Burst     int
	PageSize  int
	Logger    *slog.Logger // for client-go's own lines
}

// Client can read and delete. It is safe for concurrent use.
type Client struct{ *Reader }

// Reader is the read-only side of a Client, for the commands that must not delete.
type Reader struct {
	rest      *rest.RESTClient
	bucket    *bucket
	transport transport
	pageSize  int
	// failing contains the namespaces in which retries have not helped since the last success.
	failing sync.Map
}

// Connect creates a Client. It does not send any request.
func Connect(config *rest.Config, o Options) (c *Client, err error) {
	klog.SetSlogLogger(o.Logger)
	c = &Client{&Reader{bucket: newBucket(o.Rate, o.Burst), pageSize: o.PageSize}}
	if o.AutoRate {
		c.bucket.makeAutomatic()
	}
	// Lists are decoded in page.go, so the scheme needs only Status and DeleteOptions.
	scheme, v1 := runtime.NewScheme(), schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, v1)
	config.GroupVersion = &v1
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.UserAgent = o.UserAgent
	config.QPS = -1                  // The bucket is the only rate limiter.
	config.DisableCompression = true // Inside a cluster, gzip only costs the server time.
	config.Wrap(c.transport.wrap)
	c.rest, err = rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("load kubeconfig: %w", err)
	}
	return c, nil
}

// Server is the API server's host and port.
func (c *Reader) Server() string { return c.rest.Get().URL().Host }
