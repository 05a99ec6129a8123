//go:build cluster

package cluster

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"pod-cleanup/internal/e2e"
)

// fault handles a request in place of the server, and may pass it on.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// proxy puts a fault between later runs and the real API server.
func proxy(w *e2e.World, handle fault) {
	server := httptest.NewServer(forward(w, handle))
	w.T.Cleanup(server.Close)
	w.UseKubeconfig(&api.Cluster{Server: server.URL}, &api.AuthInfo{})
}

func forward(w *e2e.World, handle fault) http.HandlerFunc {
	transport, err := rest.TransportFor(w.User.Config)
	e2e.Check(w.T, err)
	target, err := url.Parse(w.User.Config.Host)
	e2e.Check(w.T, err)
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport, server.ErrorLog = transport, log.New(io.Discard, "", 0)
	return func(rw http.ResponseWriter, r *http.Request) { handle(rw, r, server) }
}

// onDeletes lets every request but a DELETE through.
func onDeletes(handle fault) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodDelete {
			handle(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}
}

func writeStatus(w http.ResponseWriter, status metav1.Status) {
	status.APIVersion, status.Kind, status.Status = "v1", "Status", metav1.StatusFailure
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

// cut drops the connection.
func cut() { panic(http.ErrAbortHandler) }

// hang answers nothing for as long as the client waits.
func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the client has left
	<-r.Context().Done()
}
