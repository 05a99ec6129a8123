//go:build cluster

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
	"pod-cleanup/internal/dev/shapes"
	"pod-cleanup/internal/dev/testcluster"
	"pod-cleanup/internal/e2e"
	"pod-cleanup/internal/facts"
)

// collectorCase is one family, and how some of its members are deleted.
type collectorCase struct {
	shape   shapes.Shape
	deletes []metav1.DeletionPropagation // of the first members
	// outside gives the last member a further owner, which stays.
	outside bool

	objects []client.Object
}

func collectorCases() (cases []*collectorCase) {
	const background, orphan = metav1.DeletePropagationBackground, metav1.DeletePropagationOrphan
	for _, shape := range shapes.All() {
		if len(shape.Kinds) == 1 {
			continue
		}
		ways := [][]metav1.DeletionPropagation{{background}, {orphan}}
		if len(shape.Kinds) == 3 && len(shape.Owners[1]) == 0 { // two owners
			ways = append(ways, []metav1.DeletionPropagation{background, background})
			ways = append(ways, []metav1.DeletionPropagation{orphan, background}, []metav1.DeletionPropagation{orphan, orphan})
		}
		for _, deletes := range ways {
			cases = append(cases, &collectorCase{shape: shape, deletes: deletes})
		}
		cases = append(cases, &collectorCase{shape: shape, deletes: ways[0], outside: true})
	}
	return cases
}

func (c *collectorCase) create(w *e2e.World, number int, outside metav1.OwnerReference) error {
	for i, kind := range c.shape.Kinds {
		name := fmt.Sprintf("c%d-%d", number, i)
		object := e2e.DuePod(w.NS, name)
		if kind == facts.Job {
			object = f.Job(w.NS, name, f.Complete, f.Ago(f.Day))
		}
		if err := w.Add(w.T.Context(), object); err != nil {
			return err
		}
		c.objects = append(c.objects, object)
	}
	for i, owners := range c.shape.Owners {
		var references []metav1.OwnerReference
		for _, owner := range owners {
			reference := referenceTo(c.objects[owner])
			if number%2 == 1 {
				reference.Kind = strings.ToLower(reference.Kind)
			}
			references = append(references, reference)
		}
		if c.outside && i == len(c.objects)-1 {
			references = append(references, outside)
		}
		c.objects[i].SetOwnerReferences(references)
		if err := w.Update(w.T.Context(), c.objects[i]); err != nil {
			return err
		}
	}
	return nil
}

func referenceTo(owner client.Object) metav1.OwnerReference {
	reference := metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", Name: owner.GetName(), UID: owner.GetUID()}
	switch owner.(type) {
	case *batchv1.Job:
		reference.APIVersion, reference.Kind = "batch/v1", "Job"
	case *corev1.ConfigMap:
		reference.Kind = "ConfigMap"
	}
	return reference
}

// deleteMember deletes one member, and waits until it no longer exists. So an owner has orphaned its dependents
// before the next member is deleted.
func (c *collectorCase) deleteMember(w *e2e.World, i int) error {
	ctx := w.T.Context()
	if err := w.Delete(ctx, c.objects[i], client.PropagationPolicy(c.deletes[i])); err != nil {
		return err
	}
	return testcluster.Await(ctx, e2e.Patience, func() (bool, error) {
		return w.Get(ctx, client.ObjectKeyFromObject(c.objects[i]), c.objects[i]) != nil, nil
	})
}

// leftByTheModel names the members that the model's collector leaves.
func (c *collectorCase) leftByTheModel(outside *corev1.ConfigMap) (left []string) {
	model := memserver.New(outside)
	for _, object := range c.objects {
		model.Put(object)
	}
	for i, propagation := range c.deletes {
		model.Delete(c.objects[i], propagation)
	}
	model.Collect()
	for kind, resource := range map[string]string{"Pod/": "pods", "Job/": "jobs"} {
		for _, object := range model.Objects(resource) {
			left = append(left, kind+object.GetName())
		}
	}
	return left
}

// The reference uses this model to say what is deleted, so the model must match the real controller.
func TestTheModelOfTheGarbageCollectorIsTrue(t *testing.T) {
	e2e.Slow(t)
	t.Parallel()
	w := e2e.WorldIn(t, e2e.StartCluster(t, testcluster.Options{
		Controllers: []string{"garbagecollector"}, ControllerFlags: []string{"--kube-api-qps=1000"},
	}))
	outside := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.NS, Name: "outside"}}
	w.Have(outside)
	cases := collectorCases()
	e2e.Check(t, testcluster.InParallel(t.Context(), len(cases), func(i int) error {
		return cases[i].create(w, i, referenceTo(outside))
	}))
	var want []string
	for _, c := range cases {
		want = append(want, c.leftByTheModel(outside)...)
	}
	awaitCollector(w)
	e2e.Check(t, testcluster.InParallel(t.Context(), len(cases), func(i int) error {
		for member := range cases[i].deletes {
			if err := cases[i].deleteMember(w, member); err != nil {
				return err
			}
		}
		return nil
	}))

	e2e.Await(t, "the collector has deleted as many as the model", func() bool { return len(w.Left(w.NS)) <= len(want) })
	awaitCollector(w)
	w.WantLeft(w.NS, want...)
	t.Logf("%d families", len(cases))
}

// awaitCollector waits until the collector has caught up with pods and Jobs: it has then deleted a new pair of them.
func awaitCollector(w *e2e.World) {
	owner := e2e.DuePod(w.NS, "probe")
	w.Have(owner)
	job := f.Job(w.NS, "probe", f.Complete, f.Ago(f.Day))
	job.OwnerReferences = []metav1.OwnerReference{referenceTo(owner)}
	w.Have(job)
	w.Have(e2e.DuePod(w.NS, "probe-dependent", f.OwnedBy(job)))
	e2e.Check(w.T, w.Delete(w.T.Context(), owner))
	e2e.Await(w.T, "the probe is gone", func() bool { return !slices.Contains(w.Left(w.NS), "Pod/probe-dependent") })
}
