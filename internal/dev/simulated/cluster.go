// Package simulated joins the product's client to an API server in memory, with no socket in between.
// So a test can choose its faults and delays, and run them under the fake clock of testing/synctest.
package simulated

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"pod-cleanup/internal/config"
	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/store"
	"pod-cleanup/internal/survey"
)

// Cluster has its delays and faults by the first words of a request, such as "delete pods shop".
type Cluster struct {
	*memserver.Server
	Delays map[string]time.Duration
	Faults map[string]error
	// Before, if set, sees each request first.
	Before func(memserver.Request)

	namespaces map[string]bool
	made       int
}

// New returns a cluster that has the objects.
func New(objects ...memserver.Object) *Cluster {
	c := &Cluster{Server: memserver.New(), namespaces: map[string]bool{}}
	c.Delays, c.Faults, c.Intercept = map[string]time.Duration{}, map[string]error{}, c.intercept
	c.Add(objects...)
	return c
}

func (c *Cluster) intercept(ctx context.Context, request memserver.Request) (fault error) {
	if c.Before != nil {
		c.Before(request)
	}
	words := strings.Fields(request.String())
	for n := range words {
		beginning := strings.Join(words[:n+1], " ")
		fault = cmp.Or(c.Faults[beginning], fault)
		if delay := c.Delays[beginning]; delay > 0 {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return fault
}

// Add puts objects, and their namespaces where those are new.
func (c *Cluster) Add(objects ...memserver.Object) {
	for _, object := range objects {
		if name := cmp.Or(object.GetNamespace(), object.GetName()); !c.namespaces[name] {
			c.namespaces[name] = true
			c.Put(f.Namespace(name))
		}
		c.Put(object)
	}
}

// AddPods adds pods that crashed two days ago, with names in the order of their making.
func (c *Cluster) AddPods(namespace string, n int, edits ...f.Edit) {
	for range n {
		c.Add(f.Pod(namespace, fmt.Sprintf("p%04d", c.made), f.Crashed, f.Ago(2*f.Day), edits...))
		c.made++
	}
}

// AwaitWorkflows is the setting by which the pods of AddSteps can go.
const AwaitWorkflows = "FINISHED_OWNERS=Workflow.argoproj.io"

// AddSteps adds such pods, each of a workflow of its own that has that status.
func (c *Cluster) AddSteps(namespace string, n int, status string) {
	for range n {
		workflow := f.Argo.Owner(namespace, fmt.Sprint("flow", c.made), status, f.Ago(2*f.Day))
		c.Add(workflow)
		c.AddPods(namespace, 1, f.DependentOf(workflow))
	}
}

// Deleted lists what has had a DELETE carried out, as NAMESPACE/NAME, in order.
func (c *Cluster) Deleted() (names []string) {
	for _, d := range c.Deletions() {
		names = append(names, d.Object.GetNamespace()+"/"+d.Object.GetName())
	}
	slices.Sort(names)
	return names
}

// DeletedIn counts those of one namespace.
func (c *Cluster) DeletedIn(namespace string) int {
	elsewhere := func(name string) bool { return !strings.HasPrefix(name, namespace+"/") }
	return len(slices.DeleteFunc(c.Deleted(), elsewhere))
}

// Connection is all that a command needs.
type Connection struct {
	Reader survey.Reader
	Client *kube.Client
	Config *config.Config
	Values config.Values
	Log    *Log
}

// Connect accepts settings such as MAX_OBJECTS=50. Without those it is a real run, with no rate limit.
func (c *Cluster) Connect(t testing.TB, settings ...string) Connection {
	t.Helper()
	var values config.Values
	for _, setting := range append([]string{"DRY_RUN=false", "RATE=1e9"}, settings...) {
		name, text, _ := strings.Cut(setting, "=")
		v, err := config.Lookup(config.Prefix + name)
		if err != nil {
			t.Fatal(err)
		}
		*v.In(&values) = config.Value{Text: text, Origin: v.Name}
	}
	loaded, err := values.Load()
	if err != nil {
		t.Fatal(err)
	}
	log := &Log{}
	logger := report.NewLogger(log, report.LogOptions{JSON: true})
	options := kube.Options{Rate: loaded.Rate, AutoRate: loaded.AutoRate, Burst: loaded.Burst, PageSize: loaded.PageSize,
		Logger: slog.New(slog.DiscardHandler)}
	client, err := kube.Connect(&rest.Config{Host: "http://cluster.invalid", Transport: c.Server}, options)
	if err != nil {
		t.Fatal(err)
	}
	room := store.Room{
		Batch: store.Load{Objects: loaded.MaxObjects, Bytes: 44 << 20},
		File:  &store.File{Dir: t.TempDir(), Limit: loaded.SpoolLimit},
	}
	return Connection{survey.Reader{Reader: client.Reader, Room: room, Timeout: loaded.Timeout, Logger: logger}, client,
		loaded, values, log}
}

// Log has a command's records, as JSON.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(record []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(record)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Count says how often the log has a text.
func (l *Log) Count(text string) int { return strings.Count(l.String(), text) }
