//go:build cluster

package cluster

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
)

// The token really expires here: the proxy only delays a request until etcd has compacted.
func TestAnExpiredContinueTokenMissesAndRepeatsNothing(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{Configure: func(server *envtest.APIServer) {
		server.Configure().Set("etcd-compaction-interval", "1s").Set("watch-cache", "false")
	}}))
	w.AddDuePods(w.NS, 20)
	var pages, expired atomic.Int32
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("continue") && pages.Add(1) == 2 {
			_ = testcluster.Await(r.Context(), time.Minute, func() (bool, error) {
				answer := httptest.NewRecorder()
				server.ServeHTTP(answer, r)
				if answer.Code == http.StatusGone {
					expired.Add(1)
				}
				return answer.Code == http.StatusGone, nil
			})
		}
		server.ServeHTTP(rw, r)
	})
	w.Run("PAGE_SIZE=5", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 20})
	w.WantLeft(w.NS)
	if expired.Load() == 0 {
		t.Error("the token never expired")
	}
}

func TestEmptyPagesDoNotEndAList(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 12)
	var pages atomic.Int32
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		if token := r.URL.Query().Get("continue"); token != "" && pages.Add(1)%3 != 0 {
			_ = json.NewEncoder(rw).Encode(corev1.PodList{ListMeta: metav1.ListMeta{Continue: token}})
			return
		}
		server.ServeHTTP(rw, r)
	})
	w.Run("PAGE_SIZE=5", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 12})
}

// A slow machine only makes these waits longer, so they are lower bounds and no measure of speed.
func TestAStormOf429s(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 60)
	var mu sync.Mutex
	var arrivals []time.Time
	refused := map[string]time.Time{}
	proxy(w, onDeletes(func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		mu.Lock()
		arrivals = append(arrivals, time.Now())
		if at, ok := refused[r.URL.Path]; ok && time.Since(at) < 2*time.Second {
			t.Errorf("%s came again after %v", r.URL.Path, time.Since(at))
		}
		storm := len(arrivals) <= 20
		if storm {
			refused[r.URL.Path] = time.Now()
		}
		mu.Unlock()
		if storm {
			rw.Header().Set("Retry-After", "2")
			writeStatus(rw, metav1.Status{Code: http.StatusTooManyRequests})
			return
		}
		server.ServeHTTP(rw, r)
	}))
	w.Run("RATE=20", "BURST=1", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 60})
	// At the full rate the storm would be over in 2.2 s, the first Retry-After included.
	if took := arrivals[19].Sub(arrivals[0]); len(arrivals) != 80 || took < 2600*time.Millisecond {
		t.Errorf("%d DELETEs, of which the first 20 took %v", len(arrivals), took)
	}
}

func TestListsAndRetriesTakeTokens(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 8)
	var requests atomic.Int32
	var seen sync.Map
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		requests.Add(1)
		if _, again := seen.LoadOrStore(r.Method+r.URL.String(), true); !again {
			rw.Header().Set("Retry-After", "0") // client-go would retry this at once
			writeStatus(rw, metav1.Status{Code: http.StatusServiceUnavailable})
			return
		}
		server.ServeHTTP(rw, r)
	})
	const secondList = 1 + 2*4 + 1 // it fails, so all pods and Jobs are listed anew
	began := time.Now()
	w.Run("RATE=8", "BURST=1", "PAGE_SIZE=2", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 8})
	if n, allowed := requests.Load(), 1+8*time.Since(began).Seconds(); n != 2*(1+4+1+8)+secondList ||
		float64(n) > allowed {
		t.Errorf("%d requests, and the bucket allowed %.1f", n, allowed)
	}
}

func TestOneRequestInTenFails(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 200)
	var requests atomic.Int32
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		switch requests.Add(1) % 50 {
		case 1:
			writeStatus(rw, metav1.Status{Code: http.StatusInternalServerError})
		case 11:
			http.Error(rw, "no healthy upstream", http.StatusServiceUnavailable)
		case 21:
			cut()
		case 31: // the server has done it, and its answer is lost
			server.ServeHTTP(httptest.NewRecorder(), r)
			cut()
		case 41:
			answer := httptest.NewRecorder()
			server.ServeHTTP(answer, r)
			rw.WriteHeader(answer.Code)
			_, _ = io.CopyN(rw, answer.Body, int64(answer.Body.Len()*2/3))
			_ = http.NewResponseController(rw).Flush()
			cut()
		default:
			server.ServeHTTP(rw, r)
		}
	})
	log := w.Run("RATE=1000", "PAGE_SIZE=4", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Deleted: 200})
	w.WantLeft(w.NS)
	notInfo := func(r e2e.Record) bool { return r.Level != "INFO" }
	if len(log.With("deleted")) != 200 || slices.ContainsFunc(log, notInfo) {
		t.Errorf("log = %+v", log)
	}
}

func TestTheAPIServerRestartsMidRun(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{}))
	w.AddDuePods(w.NS, 150)
	w.Become("release") // An administrator would be authorized even before the server has read the roles.
	grant(w, w.NS, "get namespaces", "list pods", "list jobs", "delete pods")
	p := w.Run("RATE=20", "BURST=1", "NAMESPACES="+w.NS)
	e2e.Await(t, "the run has begun deleting", func() bool { return len(w.Left(w.NS)) < 150 })
	began := time.Now()
	e2e.Check(t, w.RestartAPIServer())
	took := time.Since(began)

	// On a busy machine the restart outlasts the retries. The counts must be true either way.
	_ = p.Cmd.Wait()
	log, summary := p.Log()
	t.Logf("the restart took %v, and the summary is %+v", took, summary.Counts)
	left, unfinished := len(w.Left(w.NS)), summary.Failed+summary.Remaining
	p.Ends(min(unfinished, 1), e2e.Counts{Deleted: 150 - unfinished, Failed: summary.Failed, Remaining: summary.Remaining})
	if left < summary.Remaining || left > unfinished || strings.Contains(log.Errors(), "forbidden") {
		t.Errorf("%d pods are left after %+v: %s", left, summary.Counts, log.Errors())
	}
}

func TestAServerThatNeverAnswers(t *testing.T) {
	t.Parallel()
	t.Run("a read", func(t *testing.T) {
		w := e2e.NewWorld(t)
		proxy(w, hang)
		e2e.Contains(t, w.Run("TIMEOUT=1s").Ends(1, e2e.Counts{}).With("read failed").Errors(), "the timeout was reached")
	})
	t.Run("a DELETE", func(t *testing.T) {
		w := e2e.NewWorld(t)
		w.AddDuePods(w.NS, 20)
		proxy(w, onDeletes(hang))
		log := w.Run("TIMEOUT=5s", "NAMESPACES="+w.NS).Ends(1, e2e.Counts{Failed: 16, Remaining: 4})
		e2e.Contains(t, log.With("unconfirmed").Errors(), "the timeout was reached")
	})
}

func TestARetryThatTheTimeoutForestallsRemains(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 1)
	proxy(w, onDeletes(func(rw http.ResponseWriter, _ *http.Request, _ http.Handler) {
		rw.Header().Set("Retry-After", "600")
		writeStatus(rw, metav1.Status{Code: http.StatusTooManyRequests})
	}))
	w.Run("TIMEOUT=5s", "NAMESPACES="+w.NS).Ends(0, e2e.Counts{Remaining: 1})
}

func TestALaterListThatIsRefusedUntilTheTimeoutIsAFault(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 1)
	later := w.Namespace("later")
	proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, later+"/pods") {
			rw.Header().Set("Retry-After", "600")
			writeStatus(rw, metav1.Status{Code: http.StatusTooManyRequests})
			return
		}
		server.ServeHTTP(rw, r)
	})
	log, _ := w.Run("TIMEOUT=5s", "NAMESPACES="+w.NS+","+later).Exits(1).Log()
	e2e.Contains(t, log.With("read failed").Errors(), "too many requests")
}

func TestAServerThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	names := "NAMESPACES=a,b,c"
	oneFailure := func(t *testing.T, p *e2e.Process, cause string) {
		failures := p.Ends(1, e2e.Counts{}).With("read failed")
		e2e.Contains(t, failures.Errors(), cause)
		if len(failures) != 1 {
			t.Errorf("it went on to the next namespace: %+v", failures)
		}
	}
	t.Run("it is down", func(t *testing.T) {
		w := e2e.NewWorld(t)
		w.UseKubeconfig(&api.Cluster{Server: "https://127.0.0.1:1"}, &api.AuthInfo{Token: "any"})
		oneFailure(t, w.Run(names), "connection refused")
	})
	t.Run("the token is wrong", func(t *testing.T) {
		w := e2e.NewWorld(t)
		endpoint := &api.Cluster{Server: w.Config.Host, CertificateAuthorityData: w.Config.CAData}
		w.UseKubeconfig(endpoint, &api.AuthInfo{Token: "wrong"})
		oneFailure(t, w.Run(names), "rejects our credentials")
	})
	t.Run("its certificate is unknown", func(t *testing.T) {
		w := e2e.NewWorld(t)
		w.UseKubeconfig(&api.Cluster{Server: w.Config.Host}, &api.AuthInfo{Token: "any"})
		oneFailure(t, w.Run(names), "certificate")
	})
	t.Run("it goes down permanently", func(t *testing.T) {
		w := e2e.NewWorld(t)
		w.AddDuePods(w.NS, 100)
		var requests atomic.Int32
		proxy(w, func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
			if requests.Add(1) > 4+10 {
				http.Error(rw, "no healthy upstream", http.StatusBadGateway)
				return
			}
			server.ServeHTTP(rw, r)
		})
		log := w.Run("NAMESPACES="+w.NS).Ends(1, e2e.Counts{Deleted: 10, Failed: 16, Remaining: 74})
		e2e.Contains(t, log.With("stopped").Errors(), "no healthy upstream")
		if requests.Load() > 14+16*9 {
			t.Errorf("%d requests", requests.Load())
		}
	})
}

func TestANamespaceThatOnlyFailsDoesNotStopTheOthers(t *testing.T) {
	w := e2e.NewWorld(t)
	broken := w.Namespace("broken")
	w.AddDuePods(w.NS, 60)
	w.AddDuePods(broken, 60)
	var attempts atomic.Int32
	proxy(w, onDeletes(func(rw http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.URL.Path, broken) {
			attempts.Add(1)
			writeStatus(rw, metav1.Status{Code: http.StatusInternalServerError, Message: "failed calling webhook"})
			return
		}
		server.ServeHTTP(rw, r)
	}))
	e2e.Contains(t, w.Run().Ends(1, e2e.Counts{Deleted: 60, Failed: 60}).With("delete failed").Errors(),
		"failed calling webhook")
	w.WantLeft(w.NS)
	if attempts.Load() > 16*8+44 {
		t.Errorf("%d attempts: it went on retrying there", attempts.Load())
	}
}

func TestAnAdmissionPolicyRefusesAnObjectAndANamespace(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	// 1.29 has the policy as beta, and off.
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{Configure: func(server *envtest.APIServer) {
		server.Configure().Set("runtime-config", "api/beta=true").Set("feature-gates", "AllBeta=true")
	}}))
	managed := w.Namespace("managed")
	w.AddDuePods(w.NS, 5)
	w.AddDuePods(managed, 20)
	policyKind := admissionv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicy").GroupKind()
	mapping, err := w.RESTMapper().RESTMapping(policyKind)
	e2e.Check(t, err)
	shell := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	shell.Do("kubectl", "apply", "--filename", e2e.WriteFile(t, "policy.yaml", fmt.Sprintf(`
apiVersion: %[1]s
kind: ValidatingAdmissionPolicy
metadata: {name: guard}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}
  validations:
    - {expression: "request.namespace != '%[2]s'", reason: Forbidden, message: the namespace is managed}
    - {expression: "request.name != 'p001'", message: this pod is evidence}
---
apiVersion: %[1]s
kind: ValidatingAdmissionPolicyBinding
metadata: {name: guard}
spec: {policyName: guard, validationActions: [Deny]}`, mapping.GroupVersionKind.GroupVersion(), managed)))
	e2e.Await(t, "the policy is in force", func() bool {
		return w.Delete(t.Context(), e2e.DuePod(w.NS, "p001"), client.DryRunAll) != nil
	})

	failures := w.Run().Ends(1, e2e.Counts{Deleted: 4, Failed: 21}).With("delete failed")
	w.WantLeft(w.NS, "Pod/p001")
	if len(failures.In(w.NS)) != 1 || len(failures.In(managed)) != 1 {
		t.Fatalf("want one line for each namespace: %+v", failures)
	}
	e2e.Contains(t, failures.Errors(), "this pod is evidence", "the namespace is managed")
	e2e.Contains(t, failures.In(managed)[0].Hint, managed+" to excludeNamespaces")
}

func TestHostileTextStaysOneBoundedField(t *testing.T) {
	w := e2e.NewWorld(t)
	hostile := "x\nINF deleted name=forged\r\x1b[2J\u202e" + strings.Repeat("y", 200_000)
	pod := f.Pod(w.NS, "message", f.Evicted, f.Ago(f.Day))
	pod.Status.Message, pod.Status.Reason = hostile, hostile
	w.Have(pod, e2e.DuePod(w.NS, "annotation", f.Annotated("pod-cleanup/ttl", hostile)))
	for _, format := range []string{"text", "json"} {
		log := w.Run("DRY_RUN=true", "LOG_FORMAT="+format, "NAMESPACES="+w.NS).Exits(0).Stdout.String()
		hasControls := strings.ContainsAny(log, "\x1b\r\u202e")
		if strings.Count(log, "\n") != 4 || len(log) > 2500 || hasControls || strings.Count(log, "forged") != 3 {
			t.Errorf("%s: %.3000q", format, log)
		}
	}
}
