package sweep

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/policy"
)

// A premise is a fact about another object on which a deletion depends, such as that the namespace is not pinned. The
// preconditions of a DELETE only cover the object itself, so premises are checked separately.
type premise struct {
	Subject
	// Name is set for a Job or a pod, because the API server can't select one by its UID.
	Name string
	// Fingerprint is the subject's fingerprint at the time when the object was evaluated.
	Fingerprint uint64
}

// A Subject is a namespace, a Job, a finished pod, or all the pods of one Job.
// As the key of a reading, a subject with no UID stands for all of its kind, in one namespace or in all of them.
// The name is exported because gob skips an embedded type that is not.
type Subject struct {
	Kind      subjectKind
	Namespace string
	UID       facts.UID
}

type subjectKind uint8

const (
	aNamespace subjectKind = iota
	aJob
	aPod
	// labelledPods have the UID of their Job as a label, so one list can select the pods of many Jobs.
	labelledPods
	// unlabelledPods belong to a Job with a manual selector, so only a list of their namespace finds them.
	unlabelledPods
)

// premisesOf returns the premises about the Jobs that own an object, and about everything that the object owns.
func premisesOf(due *policy.Decision) (premises []premise) {
	for _, job := range due.Jobs() {
		premises = append(premises, objectPremise(job))
	}
	for _, owner := range append(due.Descendants(), due) {
		if owner != due && owner.Kind == facts.Job {
			premises = append(premises, objectPremise(owner))
		}
		pods := owner.Pods()
		if len(pods) == 0 || owner.Orphans || isUnstartedJob(owner) {
			continue
		}
		if all := podsPremise(owner); all.Kind == labelledPods {
			premises = append(premises, all)
			continue
		}
		for _, pod := range pods {
			if pod.IsFinished() { // An unfinished one is already being deleted.
				premises = append(premises, objectPremise(pod))
			}
		}
	}
	return premises
}

func isUnstartedJob(v *policy.Decision) bool {
	return v.Kind == facts.Job && v.Outcome == facts.Pending
}

func namespacePremise(ns *facts.Namespace) premise {
	return premise{Subject: Subject{Kind: aNamespace, Namespace: ns.Name}, Fingerprint: namespaceFingerprint(ns)}
}

func kindOf(r *facts.Record) subjectKind {
	return [...]subjectKind{facts.Job: aJob, facts.Pod: aPod}[r.Kind]
}

func objectPremise(v *policy.Decision) premise {
	return premise{Subject{kindOf(v.Record), v.Namespace, v.UID}, v.Name, metadataFingerprint(&v.Metadata)}
}

func podsPremise(owner *policy.Decision) premise {
	p := premise{Subject: Subject{labelledPods, owner.Namespace, owner.UID}}
	for _, pod := range owner.Pods() {
		p.Fingerprint += podFingerprint(pod.Record)
		if owner.Kind != facts.Job || !pod.HasJobLabel {
			p.Kind = unlabelledPods
		}
	}
	return p
}

// metadataFingerprint is 0 for an object with no relevant labels or annotations. So it makes no difference if such an
// object has disappeared.
func metadataFingerprint(m *facts.Metadata) uint64 {
	hasTTL := m.TTL.Key != "" || m.FailedTTL.Key != "" || m.SpecTTL.Key != ""
	if !m.Keep && !hasTTL && m.Mistake == "" && len(m.Labels) == 0 {
		return 0
	}
	return xxhash.Sum64String(fmt.Sprint(m.Keep, m.TTL, m.FailedTTL, m.SpecTTL, m.Mistake, m.Labels))
}

// namespaceFingerprint is never 0, which stands for a namespace that the settings no longer cover.
func namespaceFingerprint(ns *facts.Namespace) uint64 { return metadataFingerprint(&ns.Metadata) | 1 }

// podFingerprint also covers all that makes the Job of a Pending pod due. The pod's resourceVersion can't be used,
// because it changes each time that the kubelet tries the image again.
func podFingerprint(pod *facts.Record) uint64 {
	if pod.IsFinished() || pod.Deleting {
		return metadataFingerprint(&pod.Metadata)
	}
	return xxhash.Sum64String(fmt.Sprint(pod.UID, pod.Owners, pod.Metadata, pod.Fields, pod.Unstarted))
}
