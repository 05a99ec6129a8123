//go:build cluster

package cluster

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
	"pod-cleanup/internal/facts"
)

func TestWhichNamespacesAreCleaned(t *testing.T) {
	w := e2e.NewWorld(t)
	team := f.Labelled("team", "data")
	for _, namespace := range []string{
		w.NS, w.Namespace("b", team), w.Namespace("c", team),
		w.Namespace("pinned", team, f.Labelled("pod-cleanup/keep", "yes")),
		w.Namespace("patient", team, f.Annotated("pod-cleanup/failed-ttl", "1w")),
	} {
		w.Have(e2e.DuePod(namespace, "p"))
	}
	for settings, want := range map[string]string{
		"":                                              "a b c",
		"NAMESPACE_SELECTOR=team=data":                  "b c",
		"EXCLUDE_NAMESPACES=*-B, *-c,":                  "a",
		"NAMESPACES=@a,@b,@a,@pinned,@absent":           "a b",
		"NAMESPACES=@a,@b;EXCLUDE_NAMESPACES=@a":        "b",
		"NAMESPACES=@a,@b;NAMESPACE_SELECTOR=team=data": "b",
	} {
		variables := strings.Split(strings.Trim("DRY_RUN=true;"+strings.ReplaceAll(settings, "@", w.Prefix), ";"), ";")
		log, _ := w.Run(variables...).Exits(0).Log()
		var got []string
		for _, r := range log.With("would delete") {
			got = append(got, strings.TrimPrefix(r.Namespace, w.Prefix))
		}
		e2e.SameNames(t, settings, got, strings.Fields(want)...)
		if warnings := log.With("namespace not found"); len(warnings) != strings.Count(settings, "absent") {
			t.Errorf("%s: warnings = %+v", settings, warnings)
		}
	}
}

func TestANamespaceSelectorThatMatchesNothingDeletesNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 2)
	log := w.Run("NAMESPACES=", "NAMESPACE_SELECTOR=team=nobody").Ends(0, e2e.Counts{})
	if len(log.With("no namespace is covered")) != 1 {
		t.Errorf("no warning in %+v", log)
	}
	w.WantNoWrites()
}

func TestAPodOutsideTheLabelSelectorProtectsItsJob(t *testing.T) {
	w := e2e.NewWorld(t)
	ours := f.Labelled("team", "data")
	job := f.Job(w.NS, "j", f.WithTTL(f.GaveUp, 0), f.Ago(f.Day), ours)
	w.Have(job)
	w.Have(e2e.DuePod(w.NS, "j-1", f.OwnedBy(job)), e2e.DuePod(w.NS, "ours", ours), e2e.DuePod(w.NS, "theirs"))
	w.Run("LABEL_SELECTOR=team = data,").Ends(0, e2e.Counts{Deleted: 1})
	w.WantLeft(w.NS, "Job/j", "Pod/j-1", "Pod/theirs")
}

func TestFieldSelectorsMatchAsOnTheServer(t *testing.T) {
	w := e2e.NewWorld(t)
	odd := f.Pod(w.NS, "odd", f.Completed, f.Ago(2*f.Day))
	odd.Spec.HostNetwork, odd.Spec.NodeName, odd.Spec.RestartPolicy = true, "n2", corev1.RestartPolicyOnFailure
	odd.Spec.SchedulerName, odd.Spec.ServiceAccountName, odd.Status.PodIP = "other", "robot", "127.0.0.9"
	nominated := f.Pod(w.NS, "nominated", f.Crashed, f.Ago(2*f.Day))
	nominated.Spec.NodeName, nominated.Status.NominatedNodeName = "", "n3"
	w.Have(odd, nominated, e2e.DuePod(w.NS, "plain"))
	values := map[string]string{
		"metadata.name": "odd", "metadata.namespace": w.NS, "spec.hostNetwork": "true", "spec.nodeName": "n2",
		"spec.restartPolicy": "OnFailure", "spec.schedulerName": "other", "spec.serviceAccountName": "robot",
		"status.nominatedNodeName": "n3", "status.phase": "Failed", "status.podIP": "127.0.0.9",
	}
	for field := range facts.PodFields {
		selector := field + "=" + values[field]
		var pods corev1.PodList
		matching := client.MatchingFieldsSelector{Selector: fields.ParseSelectorOrDie(selector)}
		e2e.Check(t, w.List(t.Context(), &pods, client.InNamespace(w.NS), matching))
		var want []string
		for _, pod := range pods.Items {
			want = append(want, "Pod/"+pod.Name+" expired")
		}
		log, _ := w.Run("DRY_RUN=true", "NAMESPACES="+w.NS, "POD_FIELD_SELECTOR="+selector).Exits(0).Log()
		e2e.SameNames(t, selector, log.With("would delete").Decisions(), want...)
		if len(want) == 0 {
			t.Errorf("%s matches nothing, so shows nothing", selector)
		}
	}
}

// grant gives the world's user a Role. Each permission is a verb and a resource, such as "list jobs".
func grant(w *e2e.World, namespace string, permissions ...string) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: w.User.Name}
	role := &rbacv1.Role{ObjectMeta: meta}
	for _, permission := range permissions {
		verb, resource, _ := strings.Cut(permission, " ")
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{"", "batch"}, Verbs: []string{verb}, Resources: []string{resource},
		})
	}
	w.Have(role, &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: w.User.Name}},
	})
	user, err := client.New(w.User.Config, client.Options{Mapper: w.RESTMapper()})
	e2e.Check(w.T, err)
	e2e.Await(w.T, "the Role is in force", func() bool {
		return user.Get(w.T.Context(), client.ObjectKey{Name: namespace}, &corev1.Namespace{}) == nil
	})
}

func TestRolesAreEnoughAndAMissingPermissionIsNamed(t *testing.T) {
	w := e2e.NewWorld(t)
	noJobs, noPods, noDelete := w.Namespace("no-jobs"), w.Namespace("no-pods"), w.Namespace("no-delete")
	w.Become("team")
	grant(w, w.NS, "get namespaces", "list pods", "list jobs", "delete pods", "delete jobs")
	grant(w, noJobs, "get namespaces", "list pods", "delete pods", "delete jobs")
	grant(w, noPods, "get namespaces", "list jobs", "delete pods", "delete jobs")
	grant(w, noDelete, "get namespaces", "list pods", "list jobs", "delete jobs")
	all := []string{w.NS, noJobs, noPods, noDelete}
	for _, namespace := range all {
		running := f.Job(namespace, "running", f.Retrying, f.Ago(3*f.Day))
		w.Have(running, f.Job(namespace, "j", f.WithTTL(f.Complete, 0), f.Ago(time.Hour)), e2e.DuePod(namespace, "p"))
		w.Have(e2e.DuePod(namespace, "attempt", f.OwnedBy(running)))
	}

	log := w.Run("NAMESPACES="+strings.Join(all, ",")).Ends(1, e2e.Counts{Deleted: 3, Failed: 1})
	w.WantLeft(w.NS, "Job/running", "Pod/attempt")
	w.WantLeft(noDelete, "Job/running", "Pod/attempt", "Pod/p")
	for namespace, resource := range map[string]string{noJobs: "jobs", noPods: "pods"} {
		w.WantLeft(namespace, "Job/running", "Pod/attempt", "Job/j", "Pod/p")
		e2e.Contains(t, log.With("read failed").In(namespace).Errors(), `cannot list resource "`+resource+`"`)
	}
	e2e.Contains(t, log.With("delete failed").Errors(), `cannot delete resource "pods"`)

	// A glob needs the list of namespaces, which no Role can allow.
	e2e.Contains(t, w.Run().Ends(1, e2e.Counts{}).With("read failed").Errors(), `cannot list resource "namespaces"`)
}
