package sweep

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/survey"
)

// A pin on a namespace must stop the deleting there within 15 s. So no DELETE is begun by a read of it that is older
// than brakeInterval, and there are no more workers than get their tokens within tokenWait.
const (
	brakeInterval = 10 * time.Second
	tokenWait     = 4 * time.Second
)

// A brake repeats the first read of namespaces, for as long as there is something to delete.
type brake struct {
	// judged has the namespaces by which the objects were judged.
	judged atomic.Pointer[map[string]*facts.Namespace]
	// last has a channel for each namespace that is read by itself, or else one for all.
	// That holds the last reading, unless a worker has taken it out.
	last       map[string]chan reading
	sync.Mutex // for last
}

type reading struct {
	at        time.Time
	unchanged map[string]bool // nil where the first read still holds
	err       error
}

// brakes returns ErrGone where the namespace's marks have changed, and ErrNotSent where they can't be read.
func (g *gate) brakes(ctx context.Context, namespace string) error {
	query, key := g.query(), kube.AllNamespaces
	if query.ByName() && g.Config.NamespaceSelector == nil {
		query.Where, key = []policy.Scope{{Namespaces: policy.Globs{namespace}}}, namespace
	}
	last, began := g.lastReading(key), time.Now()
	r := <-last
	kube.CountWait(ctx, began) // another worker's read may have waited for its token, which makes no namespace slow
	if time.Since(r.at) > brakeInterval {
		r = g.readAgain(ctx, query)
	}
	last <- r
	if r.err == nil && r.unchanged != nil && !r.unchanged[namespace] {
		g.journal.Changed("changed during the run", namespace)
		return kube.ErrGone
	}
	return r.err
}

func (g *gate) lastReading(key string) chan reading {
	g.brake.Lock()
	defer g.brake.Unlock()
	last := g.brake.last[key]
	if last == nil {
		last = make(chan reading, 1)
		last <- reading{at: g.began}
		g.brake.last[key] = last
	}
	return last
}

func (g *gate) readAgain(ctx context.Context, query survey.Query) reading {
	now, judged := survey.ReadNamespaces(ctx, g.Client.Reader, query), *g.brake.judged.Load()
	r := reading{at: time.Now(), unchanged: map[string]bool{}}
	for name, ns := range now.Covered {
		r.unchanged[name] = judged[name] != nil && reflect.DeepEqual(ns.Marks, judged[name].Marks)
	}
	for _, failure := range now.Failures {
		r.err = kube.ErrNotSent
		if errors.Is(failure.Err, kube.ErrUnusable) {
			r.err = failure.Err // that ends the command
		} else if !errors.Is(failure.Err, kube.ErrNoTime) {
			g.journal.Read(survey.Findings{Gaps: survey.Gaps{Failures: []survey.Failure{failure}}})
		}
	}
	return r
}
