package reference

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"pod-cleanup/internal/dev/memserver"
)

func (tr trial) delete(t *testing.T, q request, flags ...string) *command {
	args := slices.Concat([]string{"delete", "--from-cronjob", releaseName}, q.flags(), flags)
	if tr.values["namespaces"] == "" {
		args = append(args, "-A")
	} else {
		args = append(args, "-n", tr.values["namespaces"])
	}
	return tr.command(t, nil, args...).with(tr.release)
}

func TestDelete(t *testing.T) {
	forSeeds(t, 6, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		all := tr.delete(t, request{}, "--yes", "--max-objects=200").succeeds()
		tr.same(t, "delete", all.went(), tr.requested(request{}))
		tr.same(t, "delete's log", all.logged("deleted", "requested"), all.deleted())
		if len(all.deleted()) == 0 {
			t.Error("nothing went, so nothing was tried")
		}
		for range 4 {
			q := drawRequest(tr.dice)
			dry := tr.delete(t, q, "--dry-run").succeeds()
			dry.wroteNothing()
			tr.same(t, "delete --dry-run "+strings.Join(q.flags(), " "), dry.logged("would delete"), tr.requested(q))
		}
	})
}

// > Only the versions that were shown go.
func TestAChangeWhileDeleteWaitsAtItsQuestion(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int) {
		tr := drawTrial(t, seed)
		changed, changes := tr.drawChanges()
		cmd := tr.delete(t, request{})
		cmd.answer("y", func() { cmd.server.Put(changes...) })
		cmd.succeeds()

		shown, went := tr.requested(request{}), cmd.went()
		after := reading{changed, tr.settings}
		stays := shown.without(after.requested(request{}))
		if len(stays) == 0 {
			t.Error("no change keeps anything, so nothing was tried")
		}
		after.forbid(t, went.without(shown.without(stays).without(setOf(changes))), "delete takes what must stay")
		after.forbid(t, shown.without(stays).without(setOf(changes)).without(went), "delete leaves what is still due")
		if summary := cmd.summary(); summary.Deleted+summary.Skipped != len(shown) {
			t.Errorf("%d were shown, and the summary is %+v", len(shown), summary)
		}
	})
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
		if pod, isPod := raw.(*corev1.Pod); isPod && tr.dice.oneIn(20) {
			b := builder{dice: tr.dice, namespace: pod.Namespace, all: &all}
			child := b.addPod(corev1.PodSucceeded, now)
			child.Annotations = map[string]string{keepKey: "true"}
			b.own(child, b.referenceTo(pod))
			changes = append(changes, child)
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

// answer starts the command on a terminal, waits for its question, lets something happen, and types a line.
func (c *command) answer(line string, meanwhile func()) {
	person, terminal, err := pty.Open()
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { person.Close() })
	c.Stdin, c.Stderr = terminal, terminal
	err = c.Start()
	terminal.Close()
	for screen := bufio.NewReader(person); err == nil && !strings.HasSuffix(c.stderr.String(), "[y/N]"); {
		var seen string
		seen, err = screen.ReadString(']')
		c.stderr.WriteString(seen)
	}
	if err != nil {
		c.t.Fatalf("it asks no question: %v\n%s", err, &c.stderr)
	}
	meanwhile()
	_, _ = person.WriteString(line + "\n")
	go func() { _, _ = io.Copy(io.Discard, person) }()
}
