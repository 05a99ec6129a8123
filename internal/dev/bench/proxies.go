package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// through puts a proxy between a cleaner and the server. The proxy calls before, and then forwards the request.
func through(c cleaner, before func(*http.Request)) cleaner {
	return cleaner{c.name, func(ctx context.Context, t trial) (usage, error) {
		target, err := url.Parse(t.user.Config.Host)
		if err != nil {
			return usage{}, err
		}
		server := httputil.NewSingleHostReverseProxy(target)
		if server.Transport, err = rest.TransportFor(t.user.Config); err != nil {
			return usage{}, err
		}
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			before(r)
			server.ServeHTTP(w, r)
		}))
		defer proxy.Close()
		t.user.Kubeconfig = filepath.Join(t.Dir, "proxy.kubeconfig")
		if err := writeKubeconfig(t.user.Kubeconfig, proxy.URL); err != nil {
			return usage{}, err
		}
		return c.clean(ctx, t)
	}}
}

// farAway adds the time of 30 ms each way to every request.
func farAway(c cleaner) cleaner {
	return through(c, func(*http.Request) { time.Sleep(2 * 30 * time.Millisecond) })
}

// onSlowServer lets only 60 DELETEs a second through, and notes how long they queue.
func onSlowServer(c cleaner) cleaner {
	return cleaner{c.name, func(ctx context.Context, t trial) (usage, error) {
		var mu sync.Mutex
		var free time.Time
		var queued time.Duration
		used, err := through(c, func(r *http.Request) {
			if r.Method != http.MethodDelete {
				return
			}
			mu.Lock()
			wait := max(time.Until(free), 0)
			free, queued = time.Now().Add(wait+time.Second/60), queued+wait
			mu.Unlock()
			time.Sleep(wait + time.Second/60)
		}).clean(ctx, t)
		mu.Lock()
		defer mu.Unlock()
		used.remark = fmt.Sprintf("a DELETE queued for %d ms on average", queued.Milliseconds()/int64(t.size))
		return used, err
	}}
}
