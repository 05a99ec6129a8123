//go:build node

package node

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"time"

	"k8s.io/client-go/rest"

	"pod-cleanup/internal/e2e"
)

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// after runs the binary as if that much time had passed since the kubelet and the controllers wrote their objects.
// A proxy moves each time in the real server's answers back, and changes nothing else.
func (n node) after(wait time.Duration, args ...string) string {
	n.T.Helper()
	target, err := url.Parse(n.Config.Host)
	e2e.Check(n.T, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("Accept", "application/json")
	}}
	proxy.Transport, err = rest.TransportFor(n.Config)
	e2e.Check(n.T, err)
	proxy.ModifyResponse = func(answer *http.Response) error {
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		answer.Body = io.NopCloser(bytes.NewReader(timestamp.ReplaceAllFunc(body, func(text []byte) []byte {
			at, _ := time.Parse(time.RFC3339, string(text))
			return []byte(at.Add(-wait).Format(time.RFC3339))
		})))
		return err
	}
	server := httptest.NewServer(proxy)
	defer server.Close()
	return n.Do(n.binary(), append(args, "--server", server.URL, "--kubeconfig", e2e.WriteFile(n.T, "empty", ""))...)
}
