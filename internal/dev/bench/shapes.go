package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
)

// shape makes the objects of a synthetic cluster when they are listed, a family at a time.
// The first member of a family is due, unless the family is kept. The other members are deleted with it.
type shape struct {
	name       string
	namespaces int
	json       bool
	settings   []string                     // the settings that make the objects due
	job        func(family int) batchv1.Job // nil where there are none
	pods       []func(family int) corev1.Pod
	isKept     func(family int) bool // nil if no family is kept
}

func (s shape) members() int {
	if s.job == nil {
		return len(s.pods)
	}
	return len(s.pods) + 1
}

func (s shape) with(name string, change func(*shape)) shape {
	s.name = name
	change(&s)
	return s
}

func owner(version, kind string, series, family int) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: version, Kind: kind, Name: objectName(family), UID: uid(series, family)}
}

// copies makes pods from a model. They share what they don't change.
func copies(model *corev1.Pod, series int, change func(pod *corev1.Pod, family int)) func(int) corev1.Pod {
	return func(family int) corev1.Pod {
		pod := *model
		pod.Name, pod.UID = fmt.Sprint("p", series, "-", objectName(family)), uid(series, family)
		pod.ResourceVersion = "123456789"
		change(&pod, family)
		return pod
	}
}

func giveToJob(pod *corev1.Pod, family int) {
	pod.OwnerReferences = []metav1.OwnerReference{owner("batch/v1", "Job", 2, family)}
	pod.Labels = maps.Clone(pod.Labels)
	pod.Labels[batchv1.ControllerUidLabel] = string(uid(2, family))
}

const hugeJobPods = 30_000

var (
	crashedPod = ordinaryPod(f.Crashed, 0)

	evicted = shape{name: "evicted pods", namespaces: 1, pods: []func(int) corev1.Pod{
		copies(ordinaryPod(f.Evicted, 0), 1, func(pod *corev1.Pod, i int) {
			pod.OwnerReferences = []metav1.OwnerReference{owner("apps/v1", "ReplicaSet", 0, 0)}
			evict(pod, i)
		}),
	}}

	failedJob  = f.Job("", "", f.WithTTL(f.GaveUp, time.Minute), f.Ago(f.Day))
	failedJobs = shape{
		name: "failed Jobs and their pods", namespaces: 1,
		job: func(i int) batchv1.Job {
			job := *failedJob
			job.Name, job.UID, job.ResourceVersion = objectName(i), uid(2, i), "123456789"
			return job
		},
		pods: []func(int) corev1.Pod{copies(crashedPod, 1, giveToJob)},
	}
	// Every one of these objects gets a suggestion.
	keptJobs = failedJobs.with("Jobs with a long TTL and their pods, in 5,000 namespaces", func(s *shape) {
		expired := s.job
		s.namespaces, s.job = 5000, func(i int) batchv1.Job {
			job := expired(i)
			job.Spec.TTLSecondsAfterFinished = new(int32(30 * f.Day / time.Second))
			return job
		}
	})
	hugeJob = failedJobs.with("objects in one Job and its pods", func(s *shape) {
		s.pods = nil
		for i := range hugeJobPods {
			s.pods = append(s.pods, copies(crashedPod, 10+i, giveToJob))
		}
	})

	// Each has a name of 253 characters and four owners, and one in ten has a bad annotation of its own.
	awkward = shape{name: "awkward pods", namespaces: 1, isKept: func(i int) bool { return i%10 == 0 },
		pods: []func(int) corev1.Pod{
			copies(ordinaryPod(f.Evicted, 0), 1, func(pod *corev1.Pod, i int) {
				evict(pod, i)
				pod.Name = strings.Repeat("x", 253-len(pod.Name)) + pod.Name
				for series := range 4 {
					pod.OwnerReferences = append(pod.OwnerReferences, owner("apps/v1", "ReplicaSet", 10+series, i))
				}
				if i%10 == 0 {
					pod.Annotations = map[string]string{"pod-cleanup/ttl": fmt.Sprint("until ticket ", i, " is closed")}
				}
			}),
		}}

	scattered = evicted.with("evicted pods in 10,000 namespaces", func(s *shape) { s.namespaces = 10_000 })
	alone     = evicted.with("evicted pods, each in its own namespace", func(s *shape) { s.namespaces = 30_000 })
	unlike    = evicted.with("pods whose causes all differ", func(s *shape) {
		s.pods = []func(int) corev1.Pod{copies(ordinaryPod(f.Evicted, 0), 1, func(pod *corev1.Pod, i int) {
			evict(pod, i)
			pod.Status.Reason = fmt.Sprint("OutOfexample.com/device-", i)
		})}
	})
	escaped = evicted.with("failed pods whose texts are all ampersands", func(s *shape) {
		text := strings.Repeat("&", 200)
		model := ordinaryPod(f.Crashed, 0)
		model.Spec.Containers[0].Image, model.Status.ContainerStatuses[0].Image = text, text
		s.pods = []func(int) corev1.Pod{copies(model, 1, func(pod *corev1.Pod, i int) {
			pod.OwnerReferences = []metav1.OwnerReference{owner("apps/v1", "ReplicaSet", 0, i)}
			pod.OwnerReferences[0].Name = text
		})}
	})
	inJSON = evicted.with("evicted pods in JSON", func(s *shape) { s.json = true })
	deep   = failedJobs.with("Jobs whose pods own pods", func(s *shape) {
		s.pods = slices.Clone(s.pods)
		for _, series := range []int{3, 4} {
			s.pods = append(s.pods, copies(ordinaryPod(f.Crashed, 0), series, func(pod *corev1.Pod, i int) {
				pod.OwnerReferences = []metav1.OwnerReference{owner("v1", "Pod", 1, i)}
			}))
		}
	})
	steps = evicted.with("pods with a finished workflow each", func(s *shape) {
		s.settings = []string{"CLEANUP_FINISHED_OWNERS=Workflow.argoproj.io"}
		s.pods = []func(int) corev1.Pod{copies(ordinaryPod(f.Crashed, 0), 1, func(pod *corev1.Pod, i int) {
			pod.OwnerReferences = []metav1.OwnerReference{owner("argoproj.io/v1alpha1", "Workflow", 2, i)}
		})}
	})
	pending = evicted.with("pods that never started", func(s *shape) {
		s.settings = []string{"CLEANUP_PODS_PENDING_TTL=1h"}
		s.pods = []func(int) corev1.Pod{copies(ordinaryPod(f.NoImage, 0), 1, func(pod *corev1.Pod, _ int) {
			pod.CreationTimestamp = *pod.Status.StartTime
		})}
	})
	crowded = evicted.with("pods with 2,000 owners each", func(s *shape) {
		var owners []metav1.OwnerReference
		for i := range 2000 {
			owners = append(owners, owner("apps/v1", "ReplicaSet", 0, i))
		}
		s.pods = []func(int) corev1.Pod{copies(ordinaryPod(f.Evicted, 0), 1, func(pod *corev1.Pod, _ int) {
			pod.OwnerReferences = owners
		})}
	})
)
