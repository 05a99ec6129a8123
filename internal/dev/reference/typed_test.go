package reference

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/dev/memserver"
)

// This file has command lines that people type or paste, and that are easy to get wrong.

// smallCluster has a few objects with names that say what they are for.
func smallCluster() []memserver.Object {
	old := now.Add(-3 * day)
	var all []memserver.Object
	add := func(object memserver.Object) {
		object.SetUID(types.UID(fmt.Sprint("uid", len(all))))
		all = append(all, object)
	}
	addWithPod := func(job *batchv1.Job, status f.PodShape, edits ...f.Edit) {
		add(job)
		add(f.Pod(job.Namespace, job.Name+"-1", status, old, append(edits, f.OwnedBy(job))...))
	}
	nightly := f.CronJob("batch", "nightly")
	add(nightly)
	for _, name := range []string{"default", "batch", "ci", "db", "keda"} {
		add(f.Namespace(name))
	}
	add(f.Job("default", "migrate", f.Complete, old))
	add(f.Job("batch", "migrate", f.Complete, old))
	add(f.Job("batch", "nightly-1", f.GaveUp, old, f.OwnedBy(nightly)))
	add(f.Job("batch", "pinned", f.Complete, old, f.Annotated(keepKey, "true")))
	addWithPod(f.Job("batch", "stuck", f.Active, old), f.NoImage)
	teamA := f.Labelled("team", "a")
	addWithPod(f.Job("ci", "plain", f.Complete, old, teamA), f.Completed)
	addWithPod(f.Job("ci", "other", f.Complete, old, teamA), f.Completed, f.Labelled("team", "b"))
	add(f.Pod("ci", "crashed", f.Crashed, old, f.Labelled("app", "web")))
	add(f.Pod("db", "crashed", f.Crashed, old))
	add(f.Pod("db", "retained", f.Crashed, old, f.Labelled("retain", "")))

	ofKEDA := func(m *metav1.ObjectMeta) {
		m.OwnerReferences = []metav1.OwnerReference{{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledJob", Name: "s", UID: "s"}}
	}
	add(f.Job("keda", "a", f.Complete, old, ofKEDA))
	add(f.Job("keda", "b", f.Complete, old, ofKEDA))
	add(f.Job("keda", "c", f.WithTTL(f.Complete, 30*24*time.Hour), old, ofKEDA))
	three := corev1.ResourceList{"count/jobs.batch": resource.MustParse("3")}
	add(&corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: "keda", Name: "jobs"},
		Spec:       corev1.ResourceQuotaSpec{Hard: three},
		Status:     corev1.ResourceQuotaStatus{Used: three},
	})
	return all
}

func TestWhatPeopleType(t *testing.T) {
	t.Parallel()
	type releases map[string]values
	excludesDB := releases{releaseName: {"excludeNamespaces": "db"}}
	const failedPods = " --cause Error --yes"
	for _, c := range []struct {
		typed    string
		releases releases
		// tenant makes the servers refuse to list the CronJobs of the whole cluster.
		tenant bool
		code   int
		// deletes has what gets a DELETE, and says has texts that are on the screen. A text after ! must not be there.
		deletes, says []string
	}{
		{typed: "pod-cleanup delete job $EMPTY -n batch --yes", code: 2},
		{typed: "true | xargs pod-cleanup delete -n db --yes", code: 2,
			says: []string{"delete pods --all -n db --kubeconfig config --yes"}},
		{typed: "pod-cleanup delete batch job/migrate", code: 2},
		{typed: "CLEANUP_NAMESPACES=batch pod-cleanup delete job/migrate", deletes: []string{"batch Job/migrate"}},
		{typed: "pod-cleanup delete job/migrate", deletes: []string{"default Job/migrate"}},

		{typed: "pod-cleanup delete -A --installed --exclude-namespaces tmp" + failedPods, releases: excludesDB,
			deletes: []string{"ci Pod/crashed"}},
		{typed: "pod-cleanup delete -A --installed" + failedPods, releases: releases{releaseName: {"namespaces": "ci"}},
			deletes: []string{"ci Pod/crashed"}},
		{typed: "pod-cleanup delete -A --from-cronjob ci/own" + failedPods,
			releases: releases{releaseName: {"excludeNamespaces": "db"}, "ci/own": {}}, deletes: []string{"ci Pod/crashed"}},
		{typed: "pod-cleanup --dry-run=false", releases: excludesDB, code: 2, says: []string{"--installed", "--defaults"}},
		{typed: "pod-cleanup", releases: excludesDB, says: []string{"does not use the settings of the installed release"}},
		{typed: "pod-cleanup delete -n db", releases: releases{"db/own": {"labelSelector": "!retain"}}, tenant: true,
			deletes: []string{"db Pod/crashed"}, says: []string{"changed by -n. You may not list the CronJobs"}},
		{typed: "pod-cleanup delete -n 'd?'", releases: releases{"db/own": {"labelSelector": "!retain"}}, tenant: true,
			deletes: []string{"db Pod/crashed"}},
		{typed: "pod-cleanup delete -n db", releases: releases{"pod-cleanup/pod-cleanup": {"excludeNamespaces": "db"}},
			tenant: true},
		{typed: "pod-cleanup delete -n db", releases: releases{"ci/own": {"namespaces": "ci", "labelSelector": "app=web"}},
			deletes: []string{"db Pod/crashed", "db Pod/retained"}},
		{typed: "pod-cleanup delete -n ci" + failedPods, deletes: []string{"ci Pod/crashed"},
			releases: releases{"ops/a": {"namespaces": "[a-m]*"}, "ops/b": {"excludeNamespaces": "[a-m]*"}}},

		{typed: "pod-cleanup overview --cluster prod", releases: releases{releaseName: {"owners": listedKind}},
			says: []string{"Using the cluster prod", "!staging", "which deletes 2 Jobs: pod-cleanup delete jobs --all -n keda " +
				"--owners ScaledJob.keda.sh --cluster prod", "1 kept: It is kept for 30d", "spec.ttlSecondsAfterFinished"}},
		{typed: "pod-cleanup overview -l app=web --top 0 -o json | grep name.:", says: []string{`"ci"`, `!"db"`, `!"batch"`}},
		{typed: "pod-cleanup delete jobs -A -l team=a", deletes: []string{"ci Job/plain"}, says: []string{"1 kept:"}},

		{typed: "pod-cleanup delete job/nope", code: 1, says: []string{`there is no Job "nope" in default`}},
		{typed: "pod-cleanup delete job nope migrate", code: 1, deletes: []string{"default Job/migrate"},
			says: []string{`there is no Job "nope" in default. Delete 1 Job`}},
		{typed: "pod-cleanup delete jobs -n ci --node '<none>'"},
		{typed: "pod-cleanup delete pods --dry-run client", code: 1, says: []string{`"client"`, "--dry-run=client"}},
		{typed: "pod-cleanup delete job/nope --ignore-not-found"},
		{typed: "pod-cleanup delete 'job/nope-*'"},
		{typed: "pod-cleanup delete job/migrate --dry-run=client", says: []string{"would delete 1 Job"}},
		{typed: "pod-cleanup delete job/migrate --dry-run=none", deletes: []string{"default Job/migrate"}},
		{typed: "pod-cleanup delete job/pinned -n batch",
			says: []string{"job/pinned exists in batch, and is kept. It is pinned"}},
		{typed: "pod-cleanup delete job/stuck -n batch", says: []string{"job/stuck exists", "stuck (image)", "!No finished"}},
		{typed: "pod-cleanup delete --owner Job/stuck -n batch", says: []string{"job/stuck exists", "!Nothing matches"}},
		{typed: "pod-cleanup delete pod/crashed -n db", releases: excludesDB, says: []string{"pod/crashed exists"}},
		{typed: "pod-cleanup delete pod/crashed -n db --installed", releases: excludesDB,
			says: []string{"pod/crashed exists"}},

		{typed: "pod-cleanup explain pods -n batch -o name", says: []string{"batch pod/stuck-1", "!job/"}},
		{typed: "pod-cleanup explain 'job/mig*' -o name", says: []string{"default job/migrate", "!batch"}},
		{typed: "pod-cleanup explain jobs -o name", says: []string{"default job/migrate"}},
		{typed: "pod-cleanup delete jobs -n batch --owner Job"},
		{typed: "pod-cleanup delete jobs -n batch --owner '<none>'", deletes: []string{"batch Job/migrate"}},
		{typed: "pod-cleanup delete jobs -n batch", deletes: []string{"batch Job/migrate", "batch Job/nightly-1"},
			says: []string{"Delete 2 Jobs (1 that a CronJob keeps, 1 that failed) in the context staging?"}},
		{typed: "pod-cleanup delete -n keda --cause succeeded --yes",
			says: []string{"pod-cleanup delete jobs -n keda --cause succeeded", "!--yes"}},
	} {
		t.Run(c.typed, func(t *testing.T) {
			t.Parallel()
			sh := shell{t: t, objects: smallCluster()}
			for name, v := range c.releases {
				sh.objects = append(sh.objects, settings{values: v}.byHand(t).named(name).CronJob)
			}
			if c.tenant {
				sh.refuses = func(r memserver.Request) bool { return r.String() == "list cronjobs" }
			}
			cmd := sh.run(c.typed)
			code := cmd.exitCode()
			if strings.Contains(c.typed, "xargs") && code == 123 { // That is how xargs reports the failure of its command.
				code = 2
			}
			if got := fmt.Sprint(cmd.deleted().members()); code != c.code || got != fmt.Sprint(c.deletes) {
				t.Errorf("it exits %d and deletes %s, want %d and %s:\n%s", code, got, c.code, c.deletes, &cmd.stderr)
			}
			for _, text := range c.says {
				if text, absent := strings.CutPrefix(text, "!"); strings.Contains(cmd.screen(), text) == absent {
					t.Errorf("want %q on the screen: %v\n%s", text, !absent, cmd.screen())
				}
			}
		})
	}
}
