package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"pod-cleanup/internal/catalog"
	"pod-cleanup/internal/facts"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

const (
	minute = time.Minute
	hour   = time.Hour
	day    = 24 * hour
	year   = 365 * day
)

// These are short names for the types in facts.
type (
	Record   = facts.Record
	Metadata = facts.Metadata
	TTL      = facts.TTL
)

const (
	unfinished = facts.NotFinished
	Disrupted  = facts.Disrupted
	Succeeded  = facts.Succeeded
	Failed     = facts.Failed
	Never      = facts.Never
)

// defaults returns the default TTLs, and selectors that exclude records with the edits unselected and otherFields.
func defaults() Settings {
	s := Settings{Retention: Retention{}.With(Retention{TTLs: map[Key]TTL{
		PodsDisruptedTTL: TTL(15 * minute), PodsSucceededTTL: TTL(hour), PodsFailedTTL: TTL(day),
	}})}
	s.LabelSelector, _ = labels.Parse("!unselected")
	s.PodFieldSelector = fields.OneTermNotEqualSelector("spec.nodeName", "elsewhere")
	return s
}

func deleteJobsAtOnce(s *Settings) { s.TTLs[JobsSucceededTTL], s.TTLs[JobsFailedTTL] = 0, 0 }

type edit func(*Record)

func pod(name string, outcome facts.Outcome, ago time.Duration, edits ...edit) *Record {
	return record(facts.Pod, name, outcome, ago, edits)
}

func job(name string, outcome facts.Outcome, ago time.Duration, edits ...edit) *Record {
	return record(facts.Job, name, outcome, ago, edits)
}

func record(kind facts.Kind, name string, outcome facts.Outcome, ago time.Duration, edits []edit) *Record {
	r := &Record{Outcome: outcome, Failure: outcome == Failed}
	r.Version = facts.Version{Kind: kind, Namespace: "ns", Name: name, UID: facts.UID(name)}
	if outcome != unfinished {
		r.StartedAt, r.FinishedAt = now.Add(-ago-minute), now.Add(-ago)
	}
	for _, edit := range edits {
		edit(r)
	}
	return r
}

func withMetadata(change func(*Metadata)) edit { return func(r *Record) { change(&r.Metadata) } }

func explicitTTL(d time.Duration) facts.ExplicitTTL {
	return facts.ExplicitTTL{Key: "a TTL", TTL: TTL(d)}
}

func ttl(d time.Duration) edit { return withMetadata(func(m *Metadata) { m.TTL = explicitTTL(d) }) }
func failedTTL(d time.Duration) edit {
	return withMetadata(func(m *Metadata) { m.FailedTTL = explicitTTL(d) })
}
func specTTL(d time.Duration) edit {
	return withMetadata(func(m *Metadata) { m.SpecTTL = explicitTTL(d) })
}
func in(namespace string) edit { return func(r *Record) { r.Namespace = namespace } }
func of(job string) edit       { return owned(facts.JobOwner, job, true) }

func under(pod string) edit { return owned(facts.PodOwner, pod, true) }

func owned(kind catalog.Kind, name string, controller bool) edit {
	return func(r *Record) {
		r.Owners = append(r.Owners, facts.Owner{Kind: kind, Name: name, UID: facts.UID(name), Controller: controller})
	}
}

// unstarted makes a pod that has been Pending for d, or a Job that was created d ago and has one active pod.
func unstarted(d time.Duration) edit {
	return func(r *Record) {
		if r.Outcome == unfinished {
			r.Unstarted = &facts.Unstarted{Created: now.Add(-d), Since: now.Add(-d), Active: 1}
		}
	}
}

func labelled(key string) edit {
	return withMetadata(func(m *Metadata) { m.Labels = labels.Set{key: ""} })
}

func finishedAgo(ago time.Duration) facts.OwnerStatus {
	return facts.OwnerStatus{State: facts.OwnerFinished, FinishedAt: now.Add(-ago)}
}

var (
	keep        = withMetadata(func(m *Metadata) { m.Keep = true })
	unreadable  = withMetadata(func(m *Metadata) { m.Mistake = "pod-cleanup/ttl=soon" })
	finalizing  = withMetadata(func(m *Metadata) { m.Finalizers = "example.com/hold" })
	deployed    = withMetadata(func(m *Metadata) { m.DeployTools = []string{"Flux"} })
	managed     = withMetadata(func(m *Metadata) { m.ManagedBy = "kueue.x-k8s.io/multikueue" })
	forever     = ttl(time.Duration(Never))
	ofCronJob   = owned(facts.CronJobOwner, "cron", true)
	workflow    = owned("Workflow.argoproj.io", "flow", true)
	unselected  = labelled("unselected")
	otherFields = edit(func(r *Record) { r.Fields = fields.Set{"spec.nodeName": "elsewhere"} })
	leaving     = edit(func(r *Record) { r.Deleting = true })
	orphaning   = edit(func(r *Record) { r.Orphans = true })
	phaseFailed = edit(func(r *Record) { r.Failure = true })
)

// A scenario has some records, and the reason that each one must get.
type scenario struct {
	name      string
	namespace Metadata
	quota     int
	partial   bool
	owners    map[string]facts.OwnerStatus // by name
	settings  func(*Settings)
	request   *Request // nil for a run
	want      map[*Record]Reason
}

type reasons = map[*Record]Reason

func (s scenario) decide() *Plan {
	settings := defaults()
	if s.settings != nil {
		s.settings(&settings)
	}
	snapshot := Snapshot{
		Now:           now,
		Namespaces:    map[string]*facts.Namespace{},
		Partial:       map[string]bool{"ns": s.partial},
		OwnerStatuses: map[facts.OwnerRef]facts.OwnerStatus{},
	}
	for r := range s.want {
		snapshot.Records = append(snapshot.Records, r)
		for _, o := range r.Owners {
			snapshot.OwnerStatuses[facts.OwnerRef{Namespace: r.Namespace, Owner: o}] = s.owners[o.Name]
		}
		snapshot.Namespaces[r.Namespace] = &facts.Namespace{Name: r.Namespace, Metadata: s.namespace}
	}
	if s.quota > 0 {
		snapshot.Namespaces["ns"].Quotas = []facts.Quota{{Kind: facts.Job, Hard: s.quota}}
	}
	return Decide(snapshot, &settings, s.request)
}

func check(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			want, got := map[string]Reason{}, map[string]Reason{}
			for r, reason := range s.want {
				want[r.Name] = reason
			}
			for _, decision := range s.decide().Decisions {
				got[decision.Name] = decision.Reason
			}
			if len(got) != len(s.want) {
				t.Fatalf("%d decisions for %d records", len(got), len(s.want))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("reasons (-want +got):\n%s", diff)
			}
		})
	}
}

func names(decisions []*Decision) (list []string) {
	for _, decision := range decisions {
		list = append(list, decision.Name)
	}
	return list
}

// retentionOf builds a Retention from alternating keys and values. The items of a list are separated by commas.
func retentionOf(pairs ...string) Retention {
	r := Retention{}.With(Retention{})
	for i := 0; i < len(pairs); i += 2 {
		if key := Key(pairs[i]); key.IsList() {
			r.Lists[key] = strings.FieldsFunc(pairs[i+1], func(c rune) bool { return c == ',' })
		} else {
			r.TTLs[key], _ = facts.ParseTTL(pairs[i+1])
		}
	}
	return r
}
