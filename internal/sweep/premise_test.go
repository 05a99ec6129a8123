package sweep

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/simulated"
	"pod-cleanup/internal/facts"
)

func podOf(job *batchv1.Job) []f.Edit {
	return []f.Edit{f.OwnedBy(job), f.Labelled(batchv1.ControllerUidLabel, string(job.UID))}
}

// A family adds one object that is due and has the given name. It returns a relative whose pin protects that object.
type family func(m *simulated.Cluster, namespace, name string) memserver.Object

func added[T memserver.Object](m *simulated.Cluster, object T) T {
	m.Add(object)
	return object
}

func jobWithPod(m *simulated.Cluster, namespace, name string) memserver.Object {
	job := added(m, failedJob(namespace, name, 2*f.Day))
	return added(m, f.Pod(namespace, name+"-pod", f.Crashed, f.Ago(2*f.Day), podOf(job)...))
}

// A Job that has succeeded has no TTL in these tests, so only its pod is due.
func podOfKeptJob(m *simulated.Cluster, namespace, name string) memserver.Object {
	job := added(m, f.Job(namespace, name+"-job", f.Complete, f.Ago(2*f.Day)))
	m.Add(f.Pod(namespace, name, f.Completed, f.Ago(2*f.Day), podOf(job)...))
	return job
}

var families = map[string]family{
	"the pod of a Job": jobWithPod,
	"the Job of a pod": podOfKeptJob,
	"the pod of a Job with a manual selector": func(m *simulated.Cluster, namespace, name string) memserver.Object {
		job := added(m, failedJob(namespace, name, 2*f.Day))
		return added(m, f.Pod(namespace, name+"-pod", f.Crashed, f.Ago(2*f.Day), f.OwnedBy(job)))
	},
	"a pod that a pod owns": func(m *simulated.Cluster, namespace, name string) memserver.Object {
		driver := added(m, f.Pod(namespace, name, f.Crashed, f.Ago(3*f.Day)))
		return added(m, f.Pod(namespace, name+"-pod", f.Crashed, f.Ago(2*f.Day), f.OwnedBy(driver)))
	},
	"a Job that a pod owns": func(m *simulated.Cluster, namespace, name string) memserver.Object {
		driver := added(m, f.Pod(namespace, name, f.Crashed, f.Ago(3*f.Day)))
		return added(m, f.Job(namespace, name+"-job", f.GaveUp, f.Ago(2*f.Day), f.OwnedBy(driver)))
	},
	"the pod of a Job that a pod owns": func(m *simulated.Cluster, namespace, name string) memserver.Object {
		driver := added(m, f.Pod(namespace, name, f.Crashed, f.Ago(3*f.Day)))
		job := added(m, f.Job(namespace, name+"-job", f.GaveUp, f.Ago(2*f.Day), f.OwnedBy(driver)))
		return added(m, f.Pod(namespace, name+"-pod", f.Crashed, f.Ago(2*f.Day), podOf(job)...))
	},
}

// spreadFamilies adds n families to some namespaces. It returns the due objects as NAMESPACE/NAME, and their relatives.
func spreadFamilies(m *simulated.Cluster, add family, n, namespaces int) map[string]memserver.Object {
	relatives := map[string]memserver.Object{}
	for i := range n {
		namespace, name := fmt.Sprint("n", i%namespaces), fmt.Sprintf("due%04d", i)
		relatives[namespace+"/"+name] = add(m, namespace, name)
	}
	return relatives
}

// breakListsOfTheCluster spares those of the survey.
func breakListsOfTheCluster(m *simulated.Cluster) {
	m.Intercept = func(_ context.Context, r memserver.Request) error {
		if r.Verb == "list" && r.Resource != "namespaces" && r.Namespace == "" && len(m.Deletions()) > 0 {
			return errBroken
		}
		return nil
	}
}

func TestAnAnnotationOnARelativeStopsTheDeletionWithin15Seconds(t *testing.T) {
	annotations := []map[string]string{{facts.KeepKey: "true"}, {facts.TTLKey: "30d"}, {"pod-cleanup/kep": "true"}}
	// These settings cause a list of the cluster, a list of each namespace, and a request for each object.
	const brokenLists = "PAGE_SIZE=400"
	settings := []string{"PAGE_SIZE=500", "NAMESPACES=n0,n1,n2", "PAGE_SIZE=10", brokenLists}
	for name, add := range families {
		for i, setting := range settings {
			synctest.Test(t, func(t *testing.T) {
				m := simulated.New()
				relatives := spreadFamilies(m, add, 150, 3)
				if setting == brokenLists {
					breakListsOfTheCluster(m)
				}
				s, log := sweeper(t, m, "RATE=4", "BURST=1", setting)
				spared := func(due string) bool { return due[len(due)-1] == '7' }
				deletedEarly := make(chan []string, 1)
				time.AfterFunc(30*time.Second, func() { deletedEarly <- m.Deleted() })
				time.AfterFunc(15*time.Second, func() {
					gone := m.Deleted()
					for due, relative := range relatives {
						if spared(due) && !slices.Contains(gone, due) {
							relative.SetAnnotations(annotations[i%len(annotations)])
							m.Put(relative)
						}
					}
				})

				summary := s.Run(t.Context())

				early := <-deletedEarly
				for due := range relatives {
					deleted := slices.Contains(m.Deleted(), due)
					if deleted == spared(due) && !slices.Contains(early, due) {
						t.Errorf("%s, %s: %s deleted: %v", name, setting, due, deleted)
					}
				}
				if len(early) > 140 || summary.Skipped == 0 || !summary.Success {
					t.Errorf("%s, %s: %d were deleted early:\n%s", name, setting, len(early), log)
				}
			})
		}
	}
}

func TestRelativesAreReadInBatches(t *testing.T) {
	for name, add := range map[string]family{"Jobs": jobWithPod, "pods": podOfKeptJob} {
		for _, namespaces := range []int{1, 200} {
			synctest.Test(t, func(t *testing.T) {
				m := simulated.New()
				spreadFamilies(m, add, 1000, namespaces)
				s, _ := sweeper(t, m, "RATE=20")

				s.Run(t.Context())

				if reads := m.Count("list"); len(m.Deleted()) != 1000 || reads > 30 {
					t.Errorf("%s in %d namespaces: %d were deleted after %d lists", name, namespaces, len(m.Deleted()), reads)
				}
			})
		}
	}
}

func TestNothingIsDeletedWhoseRelativesCannotBeReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := simulated.New()
		spreadFamilies(m, jobWithPod, 200, 2)
		m.Intercept = func(_ context.Context, r memserver.Request) error {
			if r.Query.Has("labelSelector") && r.Namespace != "n1" {
				return errBroken
			}
			return nil
		}
		s, log := sweeper(t, m, "RATE=4", "BURST=1")

		summary := s.Run(t.Context())

		inTime := int(readingLife.Seconds()) * 4 / 2
		if m.DeletedIn("n0") > inTime || m.DeletedIn("n1") != 100 || summary.Success || summary.Remaining < 100-inTime {
			t.Errorf("%d and %d were deleted:\n%s", m.DeletedIn("n0"), m.DeletedIn("n1"), log)
		}
	})
}
