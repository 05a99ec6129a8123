package reference

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
)

func (tr trial) delete(t *testing.T, q request, flags ...string) *command {
	args := slices.Concat([]string{"delete", "--from-cronjob", releaseName}, q.flags(), flags)
	args = append(args, "-A") // The command stays inside the release's namespaces.
	if !strings.Contains(q[objectsKey], "/") {
		args = append(args, "--all")
	}
	return tr.command(t, nil, args...).with(tr.release)
}

func TestDelete(t *testing.T) {
	forSeeds(t, 6, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		for _, q := range []request{{}, {objectsKey: "jobs"}} {
			all := tr.delete(t, q, "--yes", "--max-objects=200").succeeds()
			tr.same(t, "delete "+q[objectsKey], all.deleted(), tr.requested(q))
			tr.same(t, "delete's log", all.logged("deleted", "requested"), all.deleted())
			removed := all.removed()
			tr.forbid(t, tr.where(func(o *object) bool { return removed[o.id()] && tr.protected(o) }),
				"protected objects are deleted")
			if len(removed) == 0 {
				t.Error("nothing was deleted, so nothing was tested")
			}
		}
		for range 4 {
			q := drawRequest(tr.dice)
			dry := tr.delete(t, q, "--dry-run").succeeds()
			dry.wroteNothing()
			tr.same(t, "delete --dry-run "+strings.Join(q.flags(), " "), dry.logged("would delete", "requested"),
				tr.requested(q))
		}
	})
}

// command-line.md, "What a release protects"
func TestDeleteUnderAReleaseThatItWasNotAskedFor(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed+2)
		bounds := values{"excludeNamespaces": "pay-*", "namespaceSelector": "purpose=ci", "labelSelector": "team=a"}
		maps.Copy(tr.values, bounds)
		delete(tr.values, "podFieldSelector")
		tr.values["namespaces"] = []string{"", "team-*,pay-*"}[seed%2]
		installed, q := tr.byHand(t), request{objectsKey: []string{"pods", "jobs"}[seed%2]}
		// The release's other settings don't allow more deletions, and it has no effect outside its namespaces.
		free, bounded := reading{cluster: tr.cluster}.requested(q), reading{tr.cluster, settings{values: bounds}}.requested(q)
		protected := tr.where(func(o *object) bool {
			return values{"namespaces": tr.values["namespaces"]}.match(o) && !bounded[o.id()]
		})
		for flag, want := range map[string]set{"--dry-run": free.without(protected), "--defaults": free} {
			cmd := tr.command(t, nil, "delete", q[objectsKey], "-A", "--dry-run", flag).with(installed).succeeds()
			tr.same(t, "delete "+flag, cmd.logged("would delete", "requested"), want)
		}
	})
}

// incident.md, "Delete now": only the versions that were shown are deleted, and only if they are still due.
func TestAChangeWhileDeleteWaitsAtItsQuestion(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		changed, changes := tr.drawChanges()
		q := request{objectsKey: []string{"pods", "jobs"}[seed%2]}
		cmd := tr.delete(t, q)
		cmd.answer("y", func() { cmd.server.Put(changes...) })
		cmd.succeeds()

		shown, after := tr.requested(q), reading{changed, tr.settings}
		kept := shown.without(after.requested(q))
		if len(kept) == 0 {
			t.Error("no change protects an object, so nothing was tested")
		}
		after.same(t, "delete", cmd.deleted(), shown.without(kept).without(setOf(changes)))
		if summary := cmd.summary(); summary.Deleted+summary.Skipped != len(shown) {
			t.Errorf("%d were shown, and the summary is %+v", len(shown), summary)
		}
	})
}

func TestAReleaseThatChangesWhileDeleteWaitsAtItsQuestion(t *testing.T) {
	t.Parallel()
	c := newCluster(objects(f.Namespace("db"), f.Pod("db", "p", f.Crashed, now.Add(-day))))
	excluding := func(name string) release {
		return settings{values: values{"excludeNamespaces": name, "labelSelector": "!retain"}}.byHand(t)
	}
	for excluded, want := range map[string]struct{ exitCode, deleted int }{"tmp": {0, 1}, "db": {1, 0}} {
		cmd := c.command(t, nil, "delete", "pods", "--all", "-A").with(excluding("tmp"))
		cmd.answer("y", func() { cmd.with(excluding(excluded)) })
		if code := cmd.exitCode(); code != want.exitCode || len(cmd.deleted()) != want.deleted {
			t.Errorf("once the release excludes %s, it exits %d and deletes %v", excluded, code, cmd.deleted())
		}
	}
}

// drawChanges returns the cluster as it is later, and the objects that differ.
func (tr trial) drawChanges() (later *cluster, changes []memserver.Object) {
	all := slices.Clone(tr.all)
	for i, raw := range all {
		_, isNamespace := raw.(*corev1.Namespace)
		if owner, isOwner := raw.(*unstructured.Unstructured); isOwner && tr.dice.oneIn(3) { // a workflow is retried
			owner = owner.DeepCopy()
			_ = unstructured.SetNestedField(owner.Object, "Running", "status", "phase")
			all[i], changes = owner, append(changes, owner)
		}
		if pod, isPod := raw.(*corev1.Pod); isPod && tr.dice.oneIn(20) { // it now owns a pinned pod
			b := builder{dice: tr.dice, namespace: pod.Namespace, all: &all}
			dependent := b.addPod(corev1.PodSucceeded, now)
			dependent.Annotations = map[string]string{keepKey: "true"}
			b.own(dependent, b.referenceTo(pod))
			changes = append(changes, dependent)
		}
		if !tr.dice.oneIn(8) || (!isNamespace && len(setOf(all[i:i+1])) == 0) {
			continue
		}
		changed := raw.DeepCopyObject().(memserver.Object)
		changed.SetAnnotations(pick(tr.dice, map[string]string{keepKey: "true"}, map[string]string{ttlKey: "30d"}, nil))
		all[i], changes = changed, append(changes, changed)
	}
	return newCluster(all), changes
}
