//go:build cluster

package cluster

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd/api"

	"pod-cleanup/internal/e2e"
)

const printToken = `echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential",` +
	`"status":{"token":"token-'$n'"}}'`

// usePlugin makes later runs take their token from a script, and returns how often that has run.
// It puts a door before the server, with TLS because client-go sends no credentials without.
func usePlugin(w *e2e.World, script string, door fault) (runs func() int) {
	counter := e2e.WriteFile(w.T, "runs", "")
	server := httptest.NewTLSServer(forward(w, door))
	w.T.Cleanup(server.Close)
	w.UseKubeconfig(&api.Cluster{Server: server.URL, InsecureSkipTLSVerify: true}, &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", fmt.Sprintf("echo >>%q; n=$(wc -l <%[1]q); %s", counter, script)},
	}})
	return func() int {
		lines, err := os.ReadFile(counter)
		e2e.Check(w.T, err)
		return len(lines)
	}
}

func TestATokenThatExpiresDuringTheRunIsReplaced(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 60)
	var requests atomic.Int32
	runs := usePlugin(w, printToken,
		func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
			if requests.Add(1) > 20 && strings.HasSuffix(r.Header.Get("Authorization"), "token-1") {
				writeStatus(rw, metav1.Status{Code: http.StatusUnauthorized})
				return
			}
			r.Header.Del("Authorization")
			server.ServeHTTP(rw, r)
		})
	w.Run("NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 60})
	if runs() != 2 {
		t.Errorf("the plugin ran %d times", runs())
	}
}

func TestAPluginThatFailsIsRunOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	runs := usePlugin(w, "exit 7", hang)
	e2e.Contains(t, w.Run("NAMESPACES=a,b").Ends(1, e2e.Counts{}).With("read failed").Errors(), "exit code 7")
	if runs() != 1 {
		t.Errorf("it ran %d times", runs())
	}
}

func TestAPluginThatFailsDuringTheRunIsRunOnceMore(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 60)
	runs := usePlugin(w, "[ $n = 1 ] && "+printToken, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("Authorization")
		if r.Method == http.MethodDelete {
			writeStatus(rw, metav1.Status{Code: http.StatusUnauthorized})
			return
		}
		server.ServeHTTP(rw, r)
	})
	log, _ := w.Run("NAMESPACES=" + w.NS).Exits(1).Log()
	e2e.Contains(t, log.With("stopped").Errors(), "rejects our credentials")
	if runs() != 2 {
		t.Errorf("it ran %d times", runs())
	}
}

func TestAnOIDCAuthProvider(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 1)
	claims := fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(time.Hour).Unix())
	token := "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".e30"
	server := httptest.NewTLSServer(forward(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			writeStatus(rw, metav1.Status{Code: http.StatusUnauthorized})
			return
		}
		r.Header.Del("Authorization")
		server.ServeHTTP(rw, r)
	}))
	defer server.Close()
	endpoint := &api.Cluster{Server: server.URL, InsecureSkipTLSVerify: true}
	w.UseKubeconfig(endpoint, &api.AuthInfo{AuthProvider: &api.AuthProviderConfig{
		Name: "oidc", Config: map[string]string{"idp-issuer-url": server.URL, "client-id": "test", "id-token": token},
	}})
	w.Run("NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 1})
}
