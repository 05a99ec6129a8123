//go:build cluster

package chart

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pod-cleanup/internal/e2e"
)

func TestALaptopAnswersAsTheReleaseWould(t *testing.T) {
	w := e2e.NewWorld(t)
	other, release := w.Namespace("other"), w.Prefix+"pod-cleanup"
	w.Have(e2e.DuePod(w.NS, "p"), e2e.DuePod(other, "p"))
	sh := e2e.Shell{T: t, Kubeconfig: w.Kubeconfig}
	notes := sh.Do("helm", "install", release, e2e.Chart, "--namespace", w.NS,
		"--set=namespaces={"+w.NS+"},pods.failedTTL=7d,pushgateway.url=http://127.0.0.1:1,log.level=error")
	command := strings.Fields(regexp.MustCompile(`pod-cleanup (overview .*)`).FindStringSubmatch(notes)[1])
	p := w.StartWith(nil, command...).Exits(0)
	e2e.Contains(t, p.Stderr.String(), "release "+w.NS+"/"+release)
	e2e.Contains(t, p.Stdout.String(), "0 of 1 finished")

	from := command[1:]
	decision := func(namespace string, env []string, flags ...string) []string {
		args := slices.Concat(flags, []string{"explain", "p", "-n", namespace}, from)
		return e2e.Rows(w.StartWith(env, args...).Exits(0).Stdout.String())
	}
	day := []string{"CLEANUP_PODS_FAILED_TTL=1d"}
	e2e.SameNames(t, "the CronJob", decision(w.NS, nil), "Pod/p keep waiting")
	e2e.SameNames(t, "outside its namespaces", decision(other, day), "Pod/p keep out-of-scope")
	e2e.SameNames(t, "an environment variable over it", decision(w.NS, day), "Pod/p delete expired")
	e2e.SameNames(t, "a flag over that", decision(w.NS, day, "--pods-failed-ttl=3d"), "Pod/p keep waiting")
	// The release deletes, and logs only errors. Neither is taken over.
	log := w.StartWith(day, append(from, "-o", "json")...).Ends(0, e2e.Counts{Deleted: 1})
	e2e.SameNames(t, "a run", log.With("would delete").Decisions(), "Pod/p expired")

	sh.Do("kubectl", "create", "secret", "generic", "s", "--namespace", w.NS, "--from-literal=LABEL_SELECTOR=a=b")
	sh.Do("kubectl", "set", "env", "cronjob/"+release, "--namespace", w.NS, "--from=secret/s", "--prefix=CLEANUP_")
	refusal := w.StartWith(nil, command...).Exits(2).Stderr.String()
	e2e.Contains(t, refusal, "CLEANUP_LABEL_SELECTOR", "Secret", "--label-selector")
	e2e.SameNames(
		t,
		"with the flag in its place",
		decision(w.NS, nil, "--label-selector", "a=b"),
		"Pod/p keep out-of-scope",
	)
	e2e.Contains(t, w.StartWith(nil, "overview", "--from-cronjob", w.NS+"/absent").Exits(1).Stderr.String(), "not found")
	w.WantNoWrites()
}
