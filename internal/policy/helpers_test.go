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

// The tests' own names for the facts.
type (
	Record = facts.Record
	Marks  = facts.Metadata
	TTL    = facts.TTL
)

const (
	unfinished = facts.NotFinished
	Disrupted  = facts.Disrupted
	Succeeded  = facts.Succeeded
	Failed     = facts.Failed
	Never      = facts.Never
)

// defaults has the default TTLs, and selectors that the edits unselected and otherFields fail.
func defaults() Settings {
	s := Settings{Retention: Retention{}.With(Retention{TTLs: map[Key]TTL{
		PodsDisruptedTTL: TTL(15 * minute), PodsSucceededTTL: TTL(hour), PodsFailedTTL: TTL(day),
	}})}
	s.LabelSelector, _ = labels.Parse("!unselected")
	s.PodFieldSelector = fields.OneTermNotEqualSelector("spec.nodeName", "elsewhere")
	return s
}

func jobsGoAtOnce(s *Settings) { s.TTLs[JobsSucceededTTL], s.TTLs[JobsFailedTTL] = 0, 0 }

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

func marked(change func(*Marks)) edit { return func(r *Record) { change(&r.Metadata) } }

func stated(d time.Duration) facts.ExplicitTTL { return facts.ExplicitTTL{Key: "a TTL", TTL: TTL(d)} }

func ttl(d time.Duration) edit       { return marked(func(m *Marks) { m.TTL = stated(d) }) }
func failedTTL(d time.Duration) edit { return marked(func(m *Marks) { m.FailedTTL = stated(d) }) }
func specTTL(d time.Duration) edit   { return marked(func(m *Marks) { m.SpecTTL = stated(d) }) }
func in(namespace string) edit       { return func(r *Record) { r.Namespace = namespace } }
func of(job string) edit             { return owned(facts.JobOwner, job, true) }

func under(pod string) edit { return owned(facts.PodOwner, pod, true) }

func owned(kind catalog.Kind, name string, controller bool) edit {
	return func(r *Record) {
		r.Owners = append(r.Owners, facts.Owner{Kind: kind, Name: name, UID: facts.UID(name), Controller: controller})
	}
}

// unstarted is for a pod that has waited so long, and for a Job that was made then and counts one pod.
func unstarted(d time.Duration) edit {
	return func(r *Record) {
		if r.Outcome == unfinished {
			r.Unstarted = &facts.Unstarted{Created: now.Add(-d), Since: now.Add(-d), Active: 1}
		}
	}
}

func labelled(key string) edit { return marked(func(m *Marks) { m.Labels = labels.Set{key: ""} }) }

func ended(ago time.Duration) facts.OwnerStatus {
	return facts.OwnerStatus{State: facts.OwnerFinished, FinishedAt: now.Add(-ago)}
}

var (
	keep        = marked(func(m *Marks) { m.Keep = true })
	unreadable  = marked(func(m *Marks) { m.Mistake = "pod-cleanup/ttl=soon" })
	finalizing  = marked(func(m *Marks) { m.Finalizers = "example.com/hold" })
	deployed    = marked(func(m *Marks) { m.DeployTools = []string{"Flux"} })
	managed     = marked(func(m *Marks) { m.ManagedBy = "kueue.x-k8s.io/multikueue" })
	forever     = ttl(time.Duration(Never))
	ofCronJob   = owned(facts.CronJobOwner, "cron", true)
	workflow    = owned("Workflow.argoproj.io", "flow", true)
	unselected  = labelled("unselected")
	otherFields = edit(func(r *Record) { r.Fields = fields.Set{"spec.nodeName": "elsewhere"} })
	leaving     = edit(func(r *Record) { r.Deleting = true })
	orphaning   = edit(func(r *Record) { r.Orphans = true })
	phaseFailed = edit(func(r *Record) { r.Failure = true })
)

// scenario is some records, and the reason that each must get.
type scenario struct {
	name      string
	namespace Marks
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
			for _, v := range s.decide().Decisions {
				got[v.Name] = v.Reason
			}
			if len(got) != len(s.want) {
				t.Fatalf("%d verdicts for %d records", len(got), len(s.want))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("reasons (-want +got):\n%s", diff)
			}
		})
	}
}

func names(verdicts []*Decision) (list []string) {
	for _, v := range verdicts {
		list = append(list, v.Name)
	}
	return list
}

// rulesOf takes keys and their values in turn. A list has commas.
func rulesOf(pairs ...string) Retention {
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
