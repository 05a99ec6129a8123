package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/report"
)

type dueness string

const (
	allDue  dueness = "all due"
	noneDue dueness = "none due"
)

// largeRow is one command on the synthetic server.
type largeRow struct {
	shape
	size    int
	due     dueness
	cleaner cleaner
	// deletes says whether it may send a DELETE, and clears whether it must leave nothing that is due.
	deletes, clears bool
}

func (b bench) large(ctx context.Context, row largeRow) error {
	w := workload{name: fmt.Sprintf("%s %s, %s", report.Number(row.size), row.name, row.due), size: row.size}
	if !b.only.MatchString(w.name + ", " + row.cleaner.name) {
		return nil
	}
	s := &synthetic{
		shape:   row.shape,
		gone:    make([]atomic.Bool, row.size/row.members()),
		encoder: protobuf.NewSerializer(nil, nil),
	}
	if s.job != nil {
		s.byJobUID = map[string]int{}
		for family := range s.gone {
			s.byJobUID[string(s.job(family).UID)] = family
		}
	}
	server := httptest.NewServer(withClock(row.due, s.routes()))
	defer server.Close()
	dir, err := os.MkdirTemp("", "pod-cleanup-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var t trial
	t.user.Kubeconfig = filepath.Join(dir, "kubeconfig")
	if err := writeKubeconfig(t.user.Kubeconfig, server.URL); err != nil {
		return err
	}

	began := time.Now()
	used, err := row.cleaner.clean(ctx, t)
	r := result{usage: used, wall: time.Since(began), requests: int(s.lists.Load() + s.deletes.Load())}
	if err == nil {
		err = row.check(s)
	}
	if err != nil {
		return fmt.Errorf("%s, %s: %w", w.name, row.cleaner.name, err)
	}
	r.note = fmt.Sprintf("%d lists, %d DELETEs", s.lists.Load(), s.deletes.Load())
	if written := s.history.written.Load(); written > 0 {
		r.note += fmt.Sprintf(", a history of %d KiB", written>>10)
	}
	r.print(w, row.cleaner)
	return nil
}

// withClock makes nothing due by setting the server's clock back, because a run uses the earlier of the two times.
func withClock(due dueness, server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if due == noneDue {
			w.Header().Set("Date", f.Ago(30*f.Day).UTC().Format(http.TimeFormat))
		}
		server.ServeHTTP(w, r)
	})
}

func writeKubeconfig(path, server string) error {
	return clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"it": {Server: server}},
		Contexts:       map[string]*api.Context{"it": {Cluster: "it"}},
		CurrentContext: "it",
	}, path)
}

func (row largeRow) check(s *synthetic) error {
	left := 0
	for family := range s.gone {
		if !s.gone[family].Load() && !s.kept(family) {
			left++
		}
	}
	switch {
	case s.wrong.Load() > 0:
		return fmt.Errorf("%d wrong DELETEs", s.wrong.Load())
	case s.deletes.Load() > 0 && !row.deletes:
		return fmt.Errorf("%d DELETEs, where there should be none", s.deletes.Load())
	case s.history.written.Load() > historyLimit:
		return fmt.Errorf("the history has %d bytes", s.history.written.Load())
	case left > 0 && row.clears:
		return fmt.Errorf("%d that are due are left", left)
	}
	return nil
}
