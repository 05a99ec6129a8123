package sweep

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"pod-cleanup/internal/facts"
	"pod-cleanup/internal/kube"
	"pod-cleanup/internal/policy"
	"pod-cleanup/internal/survey"
)

const (
	// maxUIDs keeps the URL of a list under the 8 KiB that proxies commonly accept.
	maxUIDs = 150
	// maxUpcoming bounds how many of the next deletions are considered for a shared read.
	maxUpcoming = 500
	// pageCost is about how many requests for one object take the API server as long as one full page.
	pageCost = 12
	// smallFamily is how many premises of one deletion may be read one by one, only to spare the server.
	smallFamily = 5
)

// A lookup is one list request, with the subjects that it covers.
type lookup struct {
	kind   subjectKind
	where  kube.Where
	covers []Subject
}

// lookupFor chooses the cheapest way to read a premise together with those of the next deletions.
// The caller holds the lock of the readings.
func (g *gate) lookupFor(p premise) *lookup {
	switch p.Kind {
	case aNamespace:
		if g.survey.ByName() && g.Config.NamespaceSelector == nil {
			return lookupOfAll(aNamespace, p.Namespace)
		}
		return lookupOfAll(aNamespace, kube.AllNamespaces)
	case aJob, aPod:
		return g.objectsLookup(g.groupWith(p))
	default:
		return podsLookup(g.groupWith(p))
	}
}

func lookupOfAll(kind subjectKind, namespace string) *lookup {
	return &lookup{kind, kube.Where{Namespace: namespace}, []Subject{{Kind: kind, Namespace: namespace}}}
}

// groupWith returns the premise, followed by the other premises of its kind that will be needed before a new reading
// expires.
func (g *gate) groupWith(first premise) []premise {
	group, inGroup := []premise{first}, map[Subject]bool{first.Subject: true}
	deletionsPerReading := int(min(g.Config.Rate*readingLife.Seconds(), maxUpcoming))
	for _, d := range g.queue.Upcoming(deletionsPerReading) {
		for _, p := range d.Premises {
			inReach := p.Namespace == first.Namespace || !g.readings.byNamespace
			canJoin := p.Kind == first.Kind && inReach && !inGroup[p.Subject]
			if canJoin && g.readings.find(p.Subject) == nil {
				group, inGroup[p.Subject] = append(group, p), true
			}
		}
	}
	return group
}

// objectsLookup lists the whole cluster or a whole namespace, where that is cheaper than a request for each object.
func (g *gate) objectsLookup(group []premise) *lookup {
	first, cost := group[0], pageCost
	// For a large family, the first readings would expire before the last of the separate requests was done. So in that
	// case, choose whichever needs fewer requests.
	if slices.ContainsFunc(g.queue.Upcoming(0), func(d *deletion) bool { return len(d.Premises) > smallFamily }) {
		cost = 1
	}
	neighbours := slices.DeleteFunc(slices.Clone(group), func(p premise) bool { return p.Namespace != first.Namespace })
	for _, wanted := range [][]premise{group, neighbours} {
		all := Subject{Kind: first.Kind, Namespace: namespaceOf(wanted)}
		listIsCheaper := g.readings.sizes[all]*cost <= len(wanted)*g.Config.PageSize
		if listIsCheaper {
			return lookupOfAll(all.Kind, all.Namespace)
		}
	}
	// A release has permission to list, but not to get.
	where := kube.Where{Namespace: first.Namespace, Fields: "metadata.name=" + first.Name}
	return &lookup{first.Kind, where, []Subject{first.Subject}}
}

func podsLookup(group []premise) *lookup {
	if group[0].Kind == unlabelledPods {
		// This is for a Job that has never started. A pod that has left that phase changes the fingerprint too.
		return &lookup{kind: unlabelledPods, where: kube.Where{Namespace: group[0].Namespace, Fields: "status.phase=Pending"}}
	}
	group = group[:min(len(group), maxUIDs)]
	request := &lookup{kind: labelledPods, where: kube.Where{Namespace: namespaceOf(group)}}
	var uids []string
	for _, p := range group {
		request.covers = append(request.covers, p.Subject)
		uids = append(uids, string(p.UID))
	}
	request.where.Labels = batchv1.ControllerUidLabel + " in (" + strings.Join(uids, ",") + ")"
	return request
}

// namespaceOf returns the namespace that all the premises are in, or else kube.AllNamespaces.
func namespaceOf(group []premise) string {
	if slices.ContainsFunc(group, func(p premise) bool { return p.Namespace != group[0].Namespace }) {
		return kube.AllNamespaces
	}
	return group[0].Namespace
}

// fingerprints stores the fingerprints of one kind of subject. It omits the many that are 0, and its keys are hashes,
// so a list of a large namespace uses little memory.
type fingerprints map[uint64]uint64

func keyOf(namespace string, uid facts.UID) uint64 {
	return xxhash.Sum64String(namespace + "/" + string(uid))
}

func (f fingerprints) of(namespace string, uid facts.UID) uint64 { return f[keyOf(namespace, uid)] }

func (f fingerprints) add(namespace string, uid facts.UID, fingerprint uint64) {
	if fingerprint != 0 {
		f[keyOf(namespace, uid)] += fingerprint
	}
}

func (g *gate) fetch(ctx context.Context, request *lookup) (found fingerprints, err error) {
	found = fingerprints{}
	switch request.kind {
	case aNamespace:
		err = g.fetchNamespaces(ctx, request.where.Namespace, found)
	case aJob:
		_, err = kube.Jobs.List(ctx, g.Client.Reader, request.where, func(object *batchv1.Job) {
			job := g.keys.Job(object)
			found.add(job.Namespace, job.UID, metadataFingerprint(&job.Metadata))
		})
	case aPod:
		where := request.where
		where.Fields = cmp.Or(where.Fields, survey.FinishedPods)
		_, err = kube.Pods.List(ctx, g.Client.Reader, where, func(object *corev1.Pod) {
			pod := g.keys.Pod(object)
			found.add(pod.Namespace, pod.UID, metadataFingerprint(&pod.Metadata))
		})
	default:
		_, err = kube.Pods.List(ctx, g.Client.Reader, request.where, func(object *corev1.Pod) {
			pod := g.keys.Pod(object)
			for _, owner := range pod.FamilyOwners() {
				found.add(pod.Namespace, owner.UID, podFingerprint(pod))
			}
		})
	}
	return found, err
}

func (g *gate) fetchNamespaces(ctx context.Context, name string, found fingerprints) error {
	query := g.survey
	if name != kube.AllNamespaces {
		query.OtherScopes = slices.Concat(query.OtherScopes, query.Where) // so that the same labels are kept
		query.Where = []policy.Scope{{Namespaces: policy.Globs{name}}}
	}
	now := survey.ReadNamespaces(ctx, g.Client.Reader, query)
	for _, ns := range now.Covered {
		found.add(ns.Name, "", namespaceFingerprint(ns))
	}
	if len(now.Failures) > 0 {
		return now.Failures[len(now.Failures)-1].Err
	}
	return nil
}
