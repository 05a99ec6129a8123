//go:build cluster

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// Each test here is a task of someone on call, and takes at most two commands.

// typed runs a command line on the world's namespaces, with no other environment variable.
func typed(w *e2e.World, line string) *e2e.Process {
	return w.StartWith([]string{"CLEANUP_NAMESPACES=" + w.Prefix + "*"}, strings.Fields(line)...)
}

// sentences undoes the wrapping.
func sentences(text *strings.Builder) string { return strings.Join(strings.Fields(text.String()), " ") }

// addDeployment returns its one ReplicaSet.
func addDeployment(w *e2e.World, name, replicaSet string) *appsv1.ReplicaSet {
	set := f.ReplicaSet(w.NS, replicaSet)
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.NS, Name: name},
		Spec:       appsv1.DeploymentSpec{Selector: set.Spec.Selector, Template: set.Spec.Template},
	}
	w.Have(deployment)
	kind := appsv1.SchemeGroupVersion.WithKind("Deployment")
	set.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(deployment, kind)}
	w.Have(set)
	return set
}

func onNode(node string, pod *corev1.Pod) *corev1.Pod {
	pod.Spec.NodeName = node
	return pod
}

func TestTheEvictedPodsOfOneDeploymentAreDeleted(t *testing.T) {
	w := e2e.NewWorld(t)
	web, api := f.OwnedBy(addDeployment(w, "web", "web-7d9c")), f.OwnedBy(addDeployment(w, "web-api", "web-api-55"))
	other, finished := w.Namespace("b"), f.Ago(10*time.Minute)
	for i := range 30 {
		w.Have(f.Pod(w.NS, fmt.Sprint("evicted-", i), f.Evicted, finished, web))
	}
	w.Have(
		f.Pod(w.NS, "oom", f.OOMKilled, f.Ago(9*f.Day), web),
		f.Pod(w.NS, "pinned", f.Evicted, finished, web, f.Annotated("pod-cleanup/keep", "true")),
		f.Pod(w.NS, "fresh", f.Evicted, f.Ago(time.Minute), web),
		f.Pod(w.NS, "running", f.Running, finished, web),
		f.Pod(w.NS, "api", f.Evicted, finished, api),
		f.Pod(other, "evicted", f.Evicted, f.Ago(9*f.Day)),
		f.Job(w.NS, "expired", f.WithTTL(f.Complete, time.Minute), finished),
	)

	// With a small maxObjects, the command uses the temporary file.
	p := typed(w, "delete --owner deployment/WEB --cause evicted, --yes -o json --max-objects 10")
	log := p.Ends(0, e2e.Counts{Deleted: 30})

	e2e.Contains(t, sentences(&p.Stderr), w.NS+" 30 ", "Evicted, from ReplicaSet/web-7d9c",
		"1 kept:", "pinned", "--older-than 0")
	if r := log.With("deleted")[0]; r.Reason != "requested" || r.Cause != "Evicted" || r.UID == "" {
		t.Errorf("a record is %+v", r)
	}
	w.WantLeft(w.NS, "Pod/oom", "Pod/pinned", "Pod/fresh", "Pod/running", "Pod/api", "Job/expired")
	w.WantLeft(other, "Pod/evicted")
}

func TestThePodsThatOneNodeHasRejectedAreDeleted(t *testing.T) {
	w := e2e.NewWorld(t)
	const node = "ip-10-0-12-34.eu-central-1.compute.internal"
	var teams []string
	for i := range 20 {
		team := w.Namespace(fmt.Sprint("team-", i))
		teams = append(teams, team)
		w.Have(onNode(node, f.Pod(team, "rejected", f.Evicted, f.Ago(time.Hour))))
		w.Have(onNode(fmt.Sprint("good-", i), f.Pod(team, "other", f.Evicted, f.Ago(time.Hour))))
	}

	table := typed(w, "overview --by Node").Exits(0).Stdout.String()
	first := strings.Fields(strings.Split(table, "\n")[1])
	e2e.SameNames(t, "the first row", first[:2], node, "20")
	typed(w, "delete --yes -o json --node "+first[0]).Ends(0, e2e.Counts{Deleted: 20})

	for _, team := range teams {
		w.WantLeft(team, "Pod/other")
	}
}

func TestWhatWasOOMKilledIsNamedForKubectl(t *testing.T) {
	w := e2e.NewWorld(t)
	other, web, finished := w.Namespace("b"), f.OwnedBy(addDeployment(w, "web", "web-1")), f.Ago(time.Hour)
	node := w.NS // -A sees the pods of other tests too
	w.Have(onNode(node, f.Pod(w.NS, "a", f.OOMKilled, finished, web)))
	w.Have(onNode(node, f.Pod(other, "b", f.OOMKilled, finished)))
	w.Have(onNode(node, f.Pod(w.NS, "c", f.Crashed, finished, web)), onNode(node, f.Pod(w.NS, "d", f.Running, finished)))

	type group struct {
		Name          string
		Finished, Due int
		Kept          map[string]int
	}
	answer := typed(w, "overview --cause oomkilled --by owner -o json").Exits(0).Stdout.String()
	groups := e2e.ParseJSON[struct{ Groups []group }](t, answer).Groups
	if got := fmt.Sprint(groups); got != "[{<none> 1 0 map[waiting:1]} {ReplicaSet/web-1 1 0 map[waiting:1]}]" {
		t.Errorf("the groups are %s", got)
	}
	for _, g := range groups {
		e2e.Contains(t, typed(w, "overview --cause OOMKilled --owner "+g.Name).Exits(0).Stdout.String(), "0 of 1 finished")
	}

	names := typed(w, "explain -A --cause OOMKilled -o name --node "+node).Exits(0).Stdout.String()
	e2e.SameNames(t, "names", strings.Split(strings.TrimSpace(names), "\n"), w.NS+" pod/a", other+" pod/b")
	sh := e2e.Shell{T: t, Kubeconfig: w.User.Kubeconfig}
	pipe := fmt.Sprintf("xargs -L1 %s get -o name -n <%s", e2e.Need(t, "kubectl"), e2e.WriteFile(t, "names", names))
	e2e.SameNames(t, "kubectl", strings.Fields(sh.Do("sh", "-c", pipe)), "pod/a", "pod/b")

	e2e.Contains(t, typed(w, "explain -A --node "+node).Exits(0).Stdout.String(),
		other+"/pod/b", w.NS+"/pod/d", "Cause: OOMKilled, exit code 137 in app, on "+node)
	e2e.Contains(t, typed(w, "explain "+w.NS+"/a -o json").Exits(0).Stdout.String(),
		`"cause":"OOMKilled"`, `"exitCode":137`, `"node":"`+node)
}

func TestDeleteNamesAProtectionAndTheFlagThatOverridesIt(t *testing.T) {
	w := e2e.NewWorld(t)
	patient, cronJob := w.Namespace("b", f.Annotated("pod-cleanup/ttl", "30d")), f.CronJob(w.NS, "backup")
	w.Have(e2e.DuePod(patient, "a"), e2e.DuePod(patient, "b"), cronJob)
	w.Have(e2e.DuePod(patient, "pinned", f.Labelled("pod-cleanup/keep", "true")))

	protected := typed(w, "delete --all --yes -o json -n "+patient)
	protected.Ends(0, e2e.Counts{})
	e2e.Contains(t, sentences(&protected.Stderr), "2 kept:", "pod-cleanup/ttl on its namespace", "--max-ttl 0")
	typed(w, "delete --all --yes -o json --max-ttl 0 -n "+patient).Ends(0, e2e.Counts{Deleted: 2})
	w.WantLeft(patient, "Pod/pinned")

	// The pods of a finished Job are deleted, and the Job is kept.
	done := f.Job(w.NS, "done", f.GaveUp, f.Ago(f.Day), f.OwnedBy(cronJob))
	busy := f.Job(w.NS, "busy", f.Retrying, f.Ago(f.Day), f.OwnedBy(cronJob))
	w.Have(done, busy, e2e.DuePod(w.NS, "alone"))
	w.Have(e2e.DuePod(w.NS, "done-1", f.OwnedBy(done)), e2e.DuePod(w.NS, "busy-1", f.OwnedBy(busy)))
	p := typed(w, "delete --yes -o json --owner cj/back*")
	p.Ends(0, e2e.Counts{Deleted: 1})
	e2e.Contains(t, sentences(&p.Stderr), "1 pod of finished Jobs", "1 kept:", "not finished")
	w.WantLeft(w.NS, "Job/done", "Job/busy", "Pod/busy-1", "Pod/alone")
}

func TestAMistypedOrEmptyFilterNeverWidens(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Have(f.Pod(w.NS, "p", f.Evicted, f.Ago(f.Day)))
	for want, args := range map[string][]string{
		`"--node" flag: it is empty`:      {"delete", "-y", "-n", w.NS, "--node", ""},
		`"--cause" flag: it is empty`:     {"delete", "-y", "-n", w.NS, "--cause", "Evicted", "--cause", " , "},
		"expected KIND or KIND/NAME":      {"delete", "-y", "-n", w.NS, "--owner", "Deployment/"},
		"commas":                          {"delete", "-y", "--cause", "Evicted OOMKilled"},
		"no node can match":               {"delete", "-y", "--node", "spot-["},
		"whole number":                    {"delete", "-y", "-A", "--older-than", "5"},
		"say what to delete":              {"delete", "-y"},
		"add --yes":                       {"delete", "-n", w.NS},
		"expected pods or jobs":           {"delete", "p", "-y", "-n", w.NS},
		"either pods or Jobs":             {"delete", "pod/p", "job/j", "-y", "-n", w.NS},
		`"pod/": it is empty`:             {"delete", "pod/", "-y", "-n", w.NS},
		`"": it is empty`:                 {"delete", "pods", "", "-y", "-n", w.NS},
		"selects only pods":               {"delete", "jobs", "-y", "-n", w.NS, "--field-selector", "status.phase=Failed"},
		"use pod-cleanup overview":        {"--cause", "Evicted"},
		"no owner can match":              {"delete", "-y", "--owner", "Job/a-[![:digit:]]"},
		"next flag":                       {"delete", "-y", "--cause", "Evicted", "--cause", "--dry-run"},
		"already given":                   {"delete", "-y", "-A", "--context", "a", "--context", "b"},
		`"--dry-run" flag: it takes one`:  {"delete", "-y", "-A", "--dry-run", "--dry-run=false"},
		"--pods-failed-ttl has no effect": {"delete", "-y", "-A", "--pods-failed-ttl", "7d"},
		"use --older-than": {"delete", "-y", "-A", "--overrides",
			"[{name: a, causes: failed, pods: {failedTTL: 7d}}]"},
		"quote it": {"delete", "-y", "-A", "--overrides",
			"- name: a\n  causes: failed\n  labelSelector: !retain"},
		"node, cause or owner": {"overview", "--by", "team"},
	} {
		e2e.Contains(t, w.Start(nil, args...).Exits(2).Stderr.String(), want)
	}
	if requests := w.Sent(); len(requests) > 0 {
		t.Errorf("it sent %v", requests)
	}

	for _, command := range []string{"delete -y", "overview", "explain " + w.NS} {
		e2e.Contains(t, typed(w, command+" --cause Evcited").Exits(0).Stderr.String(),
			"--cause evcited", "Evicted, Error")
	}
	// A dry run needs no --yes.
	typed(w, "delete --cause Evicted --dry-run -o json").Ends(0, e2e.Counts{Deleted: 1})
	w.Start([]string{"DRY_RUN=true"}, "delete", "--cause", "Evicted", "--yes").Ends(0, e2e.Counts{Deleted: 1})
	w.WantNoWrites()
}
